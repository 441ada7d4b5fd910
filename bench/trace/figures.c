#include "trace/figures.h"

#include "host/cli.h"
#include "trace/replay.h"

#include <stdlib.h>

/* Quickselect: puts the value of this rank in its place, with none smaller after it. */
static double select_rank(double *values, ptrdiff_t count, ptrdiff_t rank) {
    ptrdiff_t low = 0;
    ptrdiff_t high = count - 1;
    for (uint64_t round = 1; low < high; round++) {
        /* A scattered pivot, since lifetimes often rise and fall in long runs. */
        uint64_t scatter = (round * 0x9e3779b97f4a7c15u) >> 16;
        double pivot = values[low + (ptrdiff_t)(scatter % (uint64_t)(high - low + 1))];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double value = values[left];
                values[left++] = values[right];
                values[right--] = value;
            }
        }
        if (right < rank)
            low = left;
        if (rank < left)
            high = right;
    }
    return values[rank];
}

/* To nine digits, which hides the rounding error of a difference of times. */
static json_t *number(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.9g", value);
    json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);
    return json ? json : json_null();
}

/* Of the destroyed objects: in seconds, or in the number of others created meanwhile. */
static json_t *lifetimes_of(const hnd_trace *trace, bool in_seconds) {
    if (!trace->destroys || (in_seconds && !trace->times))
        return json_null();
    double *births = hnd_calloc_or_die(trace->creates, sizeof *births);
    double *lifetimes = hnd_calloc_or_die(trace->destroys, sizeof *lifetimes);
    uint32_t creates = 0;
    ptrdiff_t count = 0;
    for (size_t i = 0; i < trace->count; i++) {
        hnd_event_kind kind = hnd_kind_of(trace->events[i]);
        creates += kind == HND_EVENT_CREATE;
        double now = in_seconds ? trace->times[i] : creates;
        if (kind == HND_EVENT_CREATE)
            births[hnd_number_of(trace->events[i])] = now;
        else if (kind == HND_EVENT_DESTROY)
            lifetimes[count++] = now - births[hnd_number_of(trace->events[i])];
    }
    static const struct {
        const char *name;
        int64_t percent;
    } ranks[] = {{"min", 0}, {"median", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}};
    json_t *json = json_object();
    for (size_t i = 0; i < HND_COUNT_OF(ranks); i++) {
        ptrdiff_t rank = (ptrdiff_t)((ranks[i].percent * count + 99) / 100);
        double value = select_rank(lifetimes, count, rank ? rank - 1 : 0);
        json_object_set_new(json, ranks[i].name, number(value));
    }
    free(births);
    free(lifetimes);
    return json;
}

static json_t *duration_of(const hnd_trace *trace) {
    if (!trace->times)
        return json_null();
    double first = trace->times[0];
    double last = first;
    for (size_t i = 0; i < trace->count; i++) {
        first = trace->times[i] < first ? trace->times[i] : first;
        last = trace->times[i] > last ? trace->times[i] : last;
    }
    return number(last - first);
}

/* A key and a value for json_pack's "sI". */
#define FIELD(owner, name) #name, (json_int_t)(owner).name

json_t *hnd_trace_figures(const hnd_trace *trace) {
    hnd_replay replay = hnd_replay_plan(trace);
    json_t *added = json_pack("{sI sI sI sI}", "operations", (json_int_t)replay.count,
                              FIELD(replay, added_lookups), FIELD(replay, redirected_lookups),
                              FIELD(replay, added_destroys));
    hnd_replay_free(&replay);
    hnd_trace_skipped skips = trace->skipped;
    json_t *skipped = json_pack("{sI sI sI sI sI sI sI}", FIELD(skips, failed_calls),
                                FIELD(skips, null_frees), FIELD(skips, unknown_destroys),
                                FIELD(skips, unknown_resolves), FIELD(skips, filtered_blocks),
                                FIELD(skips, other_lines), FIELD(skips, unread_calls));
    json_t *warnings = json_array();
    for (size_t i = 0; i < trace->warning_count; i++)
        json_array_append_new(warnings, hnd_json_text(trace->warnings[i]));
    return json_pack("{si ss sI sI sI sI sI sI sI sI so so so so so so}", "version", 1, "format",
                     trace->format, "events", (json_int_t)trace->count, FIELD(*trace, creates),
                     FIELD(*trace, destroys), FIELD(*trace, resolves), FIELD(*trace, dead_resolves),
                     FIELD(*trace, resizes), FIELD(*trace, peak_live), "left_alive",
                     (json_int_t)(trace->creates - trace->destroys), "seconds", duration_of(trace),
                     "lifetime_creates", lifetimes_of(trace, false), "lifetime_seconds",
                     lifetimes_of(trace, true), "skipped", skipped, "replay", added, "warnings",
                     warnings);
}
