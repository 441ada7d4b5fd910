/* Turns what a reader finds, calls on addresses or operations on IDs, into a trace's events.
   Every function that returns bool returns false after setting the trace's error. */
#ifndef HND_TRACE_HISTORY_H
#define HND_TRACE_HISTORY_H

#include "trace/names.h"
#include "trace/trace.h"

typedef struct {
    hnd_trace *trace;
    const char *file;
    const hnd_trace_filter *filter;
    /* For messages. 0: the file as a whole. */
    uint64_t line;
    /* Whether events carry `now`. Set before the first. */
    bool timed;
    double now;
    /* The error is a limit's, so no fault of the line. */
    bool exhausted;
    uint64_t missed_frees;
    size_t room;
    hnd_names names;
} hnd_history;

typedef struct {
    uint64_t heap;
    uint64_t address;
} hnd_block;

__attribute__((format(printf, 2, 3))) bool hnd_history_fail(hnd_history *history,
                                                            const char *format, ...);
__attribute__((format(printf, 2, 3))) void hnd_history_warn(hnd_history *history,
                                                            const char *format, ...);

/* Address 0 is null: the result of a failed call, or an argument. */
bool hnd_history_allocate(hnd_history *history, hnd_block block, uint64_t size);
bool hnd_history_release(hnd_history *history, hnd_block block);
bool hnd_history_resize(hnd_history *history, hnd_block block, uint64_t new_address, uint64_t size);

/* A resolve becomes HND_EVENT_RESOLVE_DEAD by itself. */
bool hnd_history_named(hnd_history *history, hnd_event_kind kind, const char *id);

#endif
