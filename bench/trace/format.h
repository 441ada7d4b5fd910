/* What a reader of one format provides. load.c lists them. */
#ifndef HND_TRACE_FORMAT_H
#define HND_TRACE_FORMAT_H

#include "trace/history.h"

typedef struct {
    const char *name;
    bool has_sizes;
    /* Its state starts as this many zero bytes. */
    size_t state_size;
    /* Sees each line until some format says yes. That line is then the first for `read_line`. */
    bool (*recognises)(void *state, const char *line);
    bool (*read_line)(void *state, hnd_history *history, const char *line);
    /* Optional: called after the last line. */
    bool (*finish)(void *state, hnd_history *history);
} hnd_format;

extern const hnd_format hnd_csv_format, hnd_mtrace_format, hnd_rep_format, hnd_valgrind_format;

#endif
