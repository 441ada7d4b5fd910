#include "trace/history.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A name's value: one of these, with its latest object in the bits above. */
enum { NEVER_SEEN, LIVE, DEAD, FILTERED, STATE_MASK = 3, STATE_BITS = 2 };

__attribute__((format(printf, 3, 0))) static void
write_message(const hnd_history *history, char *message, const char *format, va_list arguments) {
    int length = history->line ? snprintf(message, HND_TRACE_MESSAGE, "%.600s:%" PRIu64 ": ",
                                          history->file, history->line)
                               : snprintf(message, HND_TRACE_MESSAGE, "%.600s: ", history->file);
    vsnprintf(message + length, HND_TRACE_MESSAGE - (size_t)length, format, arguments);
    /* It quotes the file, and must stay one harmless line. */
    for (char *at = message; *at; at++)
        if ((unsigned char)*at < 0x20 || *at == 0x7f)
            *at = ' ';
}

bool hnd_history_fail(hnd_history *history, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_message(history, history->trace->error, format, arguments);
    va_end(arguments);
    return false;
}

void hnd_history_warn(hnd_history *history, const char *format, ...) {
    hnd_trace *trace = history->trace;
    if (trace->warning_count == HND_TRACE_MAX_WARNINGS)
        return;
    va_list arguments;
    va_start(arguments, format);
    write_message(history, trace->warnings[trace->warning_count++], format, arguments);
    va_end(arguments);
}

static bool grow(hnd_history *history) {
    hnd_trace *trace = history->trace;
    history->exhausted = true;
    if (history->room == HND_TRACE_MAX_EVENTS)
        return hnd_history_fail(history, "more than the limit of %d events", HND_TRACE_MAX_EVENTS);
    size_t room = history->room ? 2 * history->room : 256;
    if (room > HND_TRACE_MAX_EVENTS)
        room = HND_TRACE_MAX_EVENTS;
    hnd_event *events = realloc(trace->events, room * sizeof *events);
    if (!events)
        return hnd_history_fail(history, "out of memory");
    trace->events = events;
    if (history->timed) {
        double *times = realloc(trace->times, room * sizeof *times);
        if (!times)
            return hnd_history_fail(history, "out of memory");
        trace->times = times;
    }
    history->room = room;
    history->exhausted = false;
    return true;
}

static bool record(hnd_history *history, hnd_event_kind kind, uint32_t object) {
    hnd_trace *trace = history->trace;
    if (trace->count == history->room && !grow(history))
        return false;
    if (history->timed)
        trace->times[trace->count] = history->now;
    trace->events[trace->count++] = hnd_event_of(kind, object);
    return true;
}

static uint32_t *value_of(hnd_history *history, const void *name, size_t size) {
    uint32_t *value = hnd_names_value(&history->names, name, size);
    if (!value) {
        history->exhausted = true;
        hnd_history_fail(history, "distinct IDs take more than the limit of %d MiB, or all memory",
                         HND_TRACE_MAX_NAME_BYTES >> 20);
    }
    return value;
}

static bool create(hnd_history *history, uint32_t *value) {
    hnd_trace *trace = history->trace;
    uint32_t object = trace->creates++;
    *value = object << STATE_BITS | LIVE;
    if (trace->creates - trace->destroys > trace->peak_live)
        trace->peak_live = trace->creates - trace->destroys;
    return record(history, HND_EVENT_CREATE, object);
}

static bool destroy(hnd_history *history, uint32_t *value) {
    uint32_t object = *value >> STATE_BITS;
    switch (*value & STATE_MASK) {
    case LIVE:
        *value = object << STATE_BITS | DEAD;
        history->trace->destroys++;
        return record(history, HND_EVENT_DESTROY, object);
    case FILTERED:
        *value = NEVER_SEEN;
        return true;
    default:
        history->trace->skipped.unknown_destroys++;
        return true;
    }
}

static bool resolve(hnd_history *history, uint32_t value) {
    if (value == NEVER_SEEN) {
        history->trace->skipped.unknown_resolves++;
        return true;
    }
    bool dead = (value & STATE_MASK) == DEAD;
    history->trace->resolves++;
    history->trace->dead_resolves += dead;
    return record(history, dead ? HND_EVENT_RESOLVE_DEAD : HND_EVENT_RESOLVE, value >> STATE_BITS);
}

static bool is_allocated(uint32_t value) {
    return (value & STATE_MASK) == LIVE || (value & STATE_MASK) == FILTERED;
}

/* An address that is handed out again was freed, whether or not the trace shows it. */
static uint32_t *vacate(hnd_history *history, hnd_block block) {
    uint32_t *value = value_of(history, &block, sizeof block);
    if (!value || !is_allocated(*value))
        return value;
    history->missed_frees++;
    return destroy(history, value) ? value : NULL;
}

bool hnd_history_allocate(hnd_history *history, hnd_block block, uint64_t size) {
    if (!block.address) {
        history->trace->skipped.failed_calls++;
        return true;
    }
    uint32_t *value = vacate(history, block);
    if (!value)
        return false;
    if (!history->filter ||
        (size >= history->filter->min_size && size <= history->filter->max_size))
        return create(history, value);
    history->trace->skipped.filtered_blocks++;
    *value = FILTERED;
    return true;
}

bool hnd_history_release(hnd_history *history, hnd_block block) {
    if (!block.address) {
        history->trace->skipped.null_frees++;
        return true;
    }
    uint32_t *value = value_of(history, &block, sizeof block);
    return value && destroy(history, value);
}

bool hnd_history_resize(hnd_history *history, hnd_block block, uint64_t new_address,
                        uint64_t size) {
    hnd_block moved = {block.heap, new_address};
    if (!block.address || (size && !new_address))
        return hnd_history_allocate(history, moved, size);
    if (!size)
        return hnd_history_release(history, block);
    uint32_t *value = value_of(history, &block, sizeof block);
    if (!value)
        return false;
    if (!is_allocated(*value))
        return hnd_history_allocate(history, moved, size);
    uint32_t kept = *value;
    *value = NEVER_SEEN;
    value = vacate(history, moved);
    if (!value)
        return false;
    *value = kept;
    history->trace->resizes += kept != FILTERED;
    return true;
}

bool hnd_history_named(hnd_history *history, hnd_event_kind kind, const char *id) {
    uint32_t *value = value_of(history, id, strlen(id));
    if (!value)
        return false;
    if (kind == HND_EVENT_DESTROY)
        return destroy(history, value);
    if (kind != HND_EVENT_CREATE)
        return resolve(history, *value);
    if (is_allocated(*value))
        return hnd_history_fail(history, "'%.60s' is created while it is still alive", id);
    return create(history, value);
}
