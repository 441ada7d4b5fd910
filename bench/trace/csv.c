/* A user's own log: a header that names `op`, `id` and perhaps `time`, then a row for each event.
 */
#include "host/cli.h"
#include "trace/fields.h"
#include "trace/format.h"
#include "trace/scan.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

enum { OP, ID, TIME, ROLES, NO_ROLE = ROLES };

typedef struct {
    char separator;
    size_t columns;
    /* Counted from 1, so that 0 means absent. */
    size_t column_of[ROLES];
    bool repeats_a_column;
    double seconds_per_unit;
} csv_header;

typedef struct {
    csv_header header;
    bool past_header;
    char decimal_mark;
    uint64_t decimal_mark_line;
    bool has_time;
    bool warned_of_order;
    /* A row so far: a quoted field can span lines. */
    char row[HND_TRACE_MAX_LINE + 1];
    size_t row_length;
    uint64_t row_line;
    /* Copies to cut fields from. */
    char row_fields[HND_TRACE_MAX_LINE + 1];
    char titles[HND_TRACE_MAX_LINE + 1];
} csv_state;

/* By its letters and digits alone, so that "Time (ms)" and "time_ms" are the same. */
static size_t role_of(const char *title, double *seconds_per_unit) {
    static const struct {
        const char *name;
        size_t role;
        double seconds;
    } titles[] = {{"op", OP, 0},          {"id", ID, 0},          {"time", TIME, 1},
                  {"times", TIME, 1},     {"timesec", TIME, 1},   {"timeseconds", TIME, 1},
                  {"timems", TIME, 1e-3}, {"timeus", TIME, 1e-6}, {"timens", TIME, 1e-9}};
    char name[16];
    size_t length = 0;
    for (const unsigned char *at = (const unsigned char *)title; *at; at++)
        if ((isalnum(*at) || *at >= 0x80) && length + 1 < sizeof name)
            name[length++] = (char)tolower(*at);
    name[length] = '\0';
    for (size_t i = 0; i < HND_COUNT_OF(titles); i++) {
        if (strcmp(name, titles[i].name) == 0) {
            if (titles[i].role == TIME)
                *seconds_per_unit = titles[i].seconds;
            return titles[i].role;
        }
    }
    return NO_ROLE;
}

static bool parse_header(csv_state *state, const char *line, char separator, csv_header *header) {
    *header = (csv_header){.separator = separator};
    char *rest = memcpy(state->titles, line, strlen(line) + 1);
    char *title = NULL;
    while (hnd_next_field(&rest, separator, &title) == HND_FIELD_OK) {
        size_t role = role_of(title, &header->seconds_per_unit);
        header->columns++;
        if (role != NO_ROLE) {
            header->repeats_a_column |= header->column_of[role] != 0;
            header->column_of[role] = header->columns;
        } else if (separator == ' ' && *title) {
            /* More likely a sentence that mentions the columns. */
            return false;
        }
    }
    return header->column_of[OP] && header->column_of[ID];
}

static bool recognises(void *opaque, const char *line) {
    csv_state *state = opaque;
    for (const char *separator = ",;\t| "; *separator; separator++)
        if (parse_header(state, line, *separator, &state->header))
            return true;
    return false;
}

static bool read_time(csv_state *state, hnd_history *history, const char *text) {
    double time = 0;
    char mark = 0;
    if (!hnd_parse_decimal(text, &time, &mark))
        return hnd_history_fail(history, "the time '%.40s' is not a number of seconds", text);
    if (mark && !state->decimal_mark) {
        state->decimal_mark = mark;
        state->decimal_mark_line = history->line;
    }
    if (mark && mark != state->decimal_mark)
        return hnd_history_fail(history,
                                "the time '%.40s' is ambiguous, as line %" PRIu64 " has '%c' for "
                                "its decimal mark: use one mark, and no thousands separators",
                                text, state->decimal_mark_line, state->decimal_mark);
    time *= state->header.seconds_per_unit;
    if (state->has_time && time < history->now && !state->warned_of_order) {
        hnd_history_warn(history, "time goes backwards; events keep the order of their rows");
        state->warned_of_order = true;
    }
    for (size_t i = 0; !state->has_time && i < history->trace->count; i++)
        history->trace->times[i] = time;
    state->has_time = true;
    history->now = time;
    return true;
}

static bool kind_named(const char *name, hnd_event_kind *kind) {
    static const char *const names[] = {"create", "destroy", "resolve"};
    for (size_t i = 0; i < HND_COUNT_OF(names); i++) {
        if (strcasecmp(name, names[i]) == 0) {
            *kind = (hnd_event_kind)i;
            return true;
        }
    }
    return false;
}

/* A comment, or the header again where two files were joined. */
static bool is_aside(csv_state *state) {
    csv_header again;
    if (!parse_header(state, state->row, state->header.separator, &again))
        return *hnd_past_blanks(state->row) == '#';
    return memcmp(again.column_of, state->header.column_of, sizeof again.column_of) == 0;
}

typedef struct {
    const char *value[ROLES];
    /* Up to the last field that is not empty. */
    size_t columns;
    hnd_field_status end;
} csv_row;

static csv_row split_row(csv_state *state) {
    csv_row row = {.value = {"", "", ""}};
    char *rest = memcpy(state->row_fields, state->row, state->row_length + 1);
    char *field = NULL;
    for (size_t column = 1;
         (row.end = hnd_next_field(&rest, state->header.separator, &field)) == HND_FIELD_OK;
         column++) {
        if (*field)
            row.columns = column;
        for (size_t role = 0; role < ROLES; role++)
            if (state->header.column_of[role] == column)
                row.value[role] = field;
    }
    return row;
}

static bool read_row(csv_state *state, hnd_history *history, const csv_row *row) {
    if (row->end == HND_FIELD_AFTER_QUOTE)
        return hnd_history_fail(history, "text follows a closing quote; write a quote as \"\"");
    if (!row->columns)
        return true;
    hnd_event_kind kind = HND_EVENT_CREATE;
    bool known = kind_named(row->value[OP], &kind);
    if (!known && is_aside(state)) {
        history->trace->skipped.other_lines++;
        return true;
    }
    if (row->columns > state->header.columns)
        return hnd_history_fail(history,
                                "%zu fields under a header of %zu; quote a value that holds '%c'",
                                row->columns, state->header.columns, state->header.separator);
    if (!*row->value[OP])
        return hnd_history_fail(history, "the op is missing from '%.60s'", state->row);
    if (!known)
        return hnd_history_fail(history, "the op '%.40s' is not create, destroy or resolve",
                                row->value[OP]);
    if (!*row->value[ID])
        return hnd_history_fail(history, "the id is missing");
    if (*row->value[TIME] && !read_time(state, history, row->value[TIME]))
        return false;
    return hnd_history_named(history, kind, row->value[ID]);
}

static bool read_line(void *opaque, hnd_history *history, const char *line) {
    csv_state *state = opaque;
    if (!state->past_header) {
        state->past_header = true;
        history->timed = state->header.column_of[TIME] != 0;
        return !state->header.repeats_a_column ||
               hnd_history_fail(history, "the header names op, id or time more than once");
    }
    size_t length = strlen(line);
    bool continues = state->row_length > 0;
    if (!continues)
        state->row_line = history->line;
    history->line = state->row_line;
    if (state->row_length + length >= HND_TRACE_MAX_LINE)
        return hnd_history_fail(history,
                                "a row passes the limit of %d bytes: is a quote left open?",
                                HND_TRACE_MAX_LINE);
    memcpy(state->row + state->row_length, line, length + 1);
    state->row_length += length;
    csv_row row = {.end = HND_FIELD_OPEN_QUOTE};
    if (!continues || strchr(line, '"'))
        row = split_row(state);
    if (row.end == HND_FIELD_OPEN_QUOTE) {
        state->row[state->row_length++] = '\n';
        return true;
    }
    state->row_length = 0;
    return read_row(state, history, &row);
}

static bool finish(void *opaque, hnd_history *history) {
    const csv_state *state = opaque;
    const hnd_trace_skipped *skipped = &history->trace->skipped;
    if (skipped->unknown_destroys || skipped->unknown_resolves)
        hnd_history_warn(history,
                         "skipped the rows (%" PRIu64
                         ") whose ID was never created or is destroyed twice",
                         skipped->unknown_destroys + skipped->unknown_resolves);
    if (!state->row_length)
        return true;
    history->line = state->row_line;
    if (memchr(state->row, '\n', state->row_length - 1))
        return hnd_history_fail(history, "a quote is never closed");
    hnd_history_warn(history, "the last row is cut short inside a quote, and was left out");
    return true;
}

const hnd_format hnd_csv_format = {"csv", false, sizeof(csv_state), recognises, read_line, finish};
