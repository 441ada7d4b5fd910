/* glibc's mtrace(): `[@ CALLER] SIGN ADDRESS [SIZE]`, where a resize is a `<` line and a `>`. */
#include "trace/format.h"
#include "trace/scan.h"

typedef struct {
    bool resizing;
    uint64_t old_address;
} mtrace_state;

typedef struct {
    char sign;
    uint64_t address;
    uint64_t size;
} mtrace_call;

static bool parse_call(const char *at, mtrace_call *call) {
    *call = (mtrace_call){.sign = *at};
    if (!*at || !strchr("+-<>!", *at) || at[1] != ' ')
        return false;
    at = hnd_past_blanks(at + 1);
    if (!hnd_scan_text(&at, "(nil)") &&
        (strncmp(at, "0x", 2) != 0 || !hnd_scan_number(&at, &call->address)))
        return false;
    bool sized = call->sign != '-' && call->sign != '<';
    return (!sized || hnd_scan_number(&at, &call->size)) && hnd_is_blank(at);
}

/* The caller may hold anything, so the call is whichever tail of the line parses as one. */
static bool parse_line(const char *line, mtrace_call *call) {
    if (line[0] != '@')
        return parse_call(line, call);
    for (const char *at = strchr(line, ' '); at; at = strchr(at + 1, ' '))
        if (parse_call(at + 1, call))
            return true;
    return false;
}

static bool recognises(void *state, const char *line) {
    (void)state;
    mtrace_call call;
    return parse_line(line, &call) || (hnd_scan_text(&line, "= Start") && hnd_is_blank(line));
}

static bool read_line(void *opaque, hnd_history *history, const char *line) {
    mtrace_state *state = opaque;
    if (line[0] == '=' || hnd_is_blank(line))
        return true;
    mtrace_call call;
    if (!parse_line(line, &call))
        return hnd_history_fail(history, "expected '[@ CALLER] SIGN ADDRESS [SIZE]', not '%.80s'",
                                line);
    hnd_block block = {.address = call.address};
    switch (call.sign) {
    case '+':
        return hnd_history_allocate(history, block, call.size);
    case '-':
        return hnd_history_release(history, block);
    case '<':
        if (state->resizing)
            return hnd_history_fail(history, "a second '<' line before the first one's '>'");
        *state = (mtrace_state){true, call.address};
        return true;
    case '>':
        if (!state->resizing)
            return hnd_history_fail(history, "a '>' line with no '<' line before it");
        state->resizing = false;
        block.address = state->old_address;
        return hnd_history_resize(history, block, call.address, call.size);
    default:
        history->trace->skipped.failed_calls++;
        return true;
    }
}

static bool finish(void *opaque, hnd_history *history) {
    const mtrace_state *state = opaque;
    if (state->resizing)
        hnd_history_warn(history, "the file is cut short in the middle of a resize");
    return true;
}

const hnd_format hnd_mtrace_format = {"mtrace",   true,      sizeof(mtrace_state),
                                      recognises, read_line, finish};
