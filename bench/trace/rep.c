/* The malloc-lab format: four header numbers, then `a ID SIZE`, `r ID SIZE` and `f ID`. */
#include "trace/format.h"
#include "trace/scan.h"

#include <inttypes.h>

enum { HEADER_NUMBERS = 4, OPERATION_COUNT_AT = 2 };

typedef struct {
    uint64_t header[HEADER_NUMBERS];
    size_t header_count;
    bool past_header;
    uint64_t operations;
} rep_state;

static bool recognises(void *opaque, const char *line) {
    rep_state *state = opaque;
    while (state->header_count < HEADER_NUMBERS &&
           hnd_scan_number(&line, &state->header[state->header_count]))
        state->header_count++;
    if (!hnd_is_blank(line))
        state->header_count = 0;
    return state->header_count == HEADER_NUMBERS;
}

static bool read_line(void *opaque, hnd_history *history, const char *line) {
    rep_state *state = opaque;
    const char *at = hnd_past_blanks(line);
    if (!state->past_header || !*at || *at == '#') {
        state->past_header = true;
        return true;
    }
    char operation = *at++;
    at = hnd_past_blanks(at);
    bool null = operation == 'f' && hnd_scan_text(&at, "-1");
    uint64_t id = 0;
    uint64_t size = 0;
    if (!strchr("arf", operation) || !(null || hnd_scan_number(&at, &id)) || id == UINT64_MAX ||
        (operation != 'f' && !hnd_scan_number(&at, &size)) || !hnd_is_blank(at))
        return hnd_history_fail(history, "expected 'a ID SIZE', 'r ID SIZE' or 'f ID', not '%.60s'",
                                line);
    state->operations++;
    hnd_block block = {.address = null ? 0 : id + 1};
    if (operation == 'a')
        return hnd_history_allocate(history, block, size);
    if (operation == 'r')
        return hnd_history_resize(history, block, block.address, size);
    return hnd_history_release(history, block);
}

static bool finish(void *opaque, hnd_history *history) {
    const rep_state *state = opaque;
    if (state->operations != state->header[OPERATION_COUNT_AT])
        hnd_history_warn(history, "the header says %" PRIu64 " operations, but there are %" PRIu64,
                         state->header[OPERATION_COUNT_AT], state->operations);
    return true;
}

const hnd_format hnd_rep_format = {"rep", true, sizeof(rep_state), recognises, read_line, finish};
