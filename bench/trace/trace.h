/* A recorded history of objects, read from any of the known formats. replay.h runs one. */
#ifndef HND_TRACE_TRACE_H
#define HND_TRACE_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HND_TRACE_MAX_EVENTS = 100000000,
    HND_TRACE_MAX_LINE = 65536,
    /* Lines that may come before the first one that shows the format. */
    HND_TRACE_MAX_PREAMBLE = 1000,
    /* All distinct IDs or addresses together, with 8 bytes of bookkeeping each. */
    HND_TRACE_MAX_NAME_BYTES = 1 << 30,
    HND_TRACE_MAX_WARNINGS = 8,
    HND_TRACE_MESSAGE = 1024
};

typedef enum {
    HND_EVENT_CREATE,
    HND_EVENT_DESTROY,
    HND_EVENT_RESOLVE,
    HND_EVENT_RESOLVE_DEAD
} hnd_event_kind;

/* A kind and a number below 2^30. */
typedef uint32_t hnd_event;

static inline hnd_event hnd_event_of(hnd_event_kind kind, uint32_t number) {
    return number << 2 | (uint32_t)kind;
}

static inline hnd_event_kind hnd_kind_of(hnd_event event) {
    return (hnd_event_kind)(event & 3);
}

static inline uint32_t hnd_number_of(hnd_event event) {
    return event >> 2;
}

/* What the file held that is no event. */
typedef struct {
    uint64_t failed_calls;
    uint64_t null_frees;
    uint64_t unknown_destroys;
    uint64_t unknown_resolves;
    uint64_t filtered_blocks;
    /* Lines that look like heap calls, and could not be made into events. */
    uint64_t unread_calls;
    uint64_t other_lines;
} hnd_trace_skipped;

typedef struct {
    const char *format;
    /* Each one's number is its object, counted from 0 in creation order. */
    hnd_event *events;
    /* Each event's seconds, or NULL when the file has none. */
    double *times;
    size_t count;
    uint32_t creates;
    uint32_t destroys;
    /* Including dead_resolves. */
    uint32_t resolves;
    uint32_t dead_resolves;
    uint32_t peak_live;
    uint64_t resizes;
    hnd_trace_skipped skipped;
    char warnings[HND_TRACE_MAX_WARNINGS][HND_TRACE_MESSAGE];
    size_t warning_count;
    char error[HND_TRACE_MESSAGE];
} hnd_trace;

/* Keeps the blocks of a heap trace whose first size is in this range, ends included. */
typedef struct {
    uint64_t min_size;
    uint64_t max_size;
} hnd_trace_filter;

/* `path` may be gzipped, or "-" for standard input; `filter` may be NULL. False on failure, with
   only trace->error to read and nothing to free. */
bool hnd_trace_load(hnd_trace *trace, const char *path, const hnd_trace_filter *filter);

/* The same for bytes in memory, not gzipped. `name` is for messages. */
bool hnd_trace_parse(hnd_trace *trace, const char *name, const void *bytes, size_t size,
                     const hnd_trace_filter *filter);

/* hnd_trace_load, exiting with HND_EXIT_BAD_INPUT on failure. Warnings are left to the caller. */
void hnd_trace_load_or_die(hnd_trace *trace, const char *path, const hnd_trace_filter *filter);

void hnd_trace_free(hnd_trace *trace);

#endif
