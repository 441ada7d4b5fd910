#include "host/cli.h"
#include "trace/export.h"
#include "trace/replay.h"

#include <inttypes.h>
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

/* Of the destroyed objects: in seconds, or in the number of others created meanwhile. */
static void write_lifetimes(const hnd_trace *trace, bool in_seconds, FILE *out) {
    if (!trace->destroys || (in_seconds && !trace->times)) {
        fputs("null", out);
        return;
    }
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
    for (size_t i = 0; i < HND_COUNT_OF(ranks); i++) {
        ptrdiff_t rank = (ptrdiff_t)((ranks[i].percent * count + 99) / 100);
        fprintf(out, "%s\"%s\": %.9g", i ? ", " : "{", ranks[i].name,
                select_rank(lifetimes, count, rank ? rank - 1 : 0));
    }
    fputc('}', out);
    free(births);
    free(lifetimes);
}

static void write_duration(const hnd_trace *trace, FILE *out) {
    if (!trace->times) {
        fputs("null", out);
        return;
    }
    double first = trace->times[0];
    double last = first;
    for (size_t i = 0; i < trace->count; i++) {
        first = trace->times[i] < first ? trace->times[i] : first;
        last = trace->times[i] > last ? trace->times[i] : last;
    }
    fprintf(out, "%.9g", last - first);
}

static void write_skipped(const hnd_trace_skipped *skipped, FILE *out) {
    fprintf(out,
            "{\"failed_calls\": %" PRIu64 ", \"null_frees\": %" PRIu64
            ", \"unknown_destroys\": %" PRIu64 ", \"unknown_resolves\": %" PRIu64
            ", \"filtered_blocks\": %" PRIu64 ", \"other_lines\": %" PRIu64 "}",
            skipped->failed_calls, skipped->null_frees, skipped->unknown_destroys,
            skipped->unknown_resolves, skipped->filtered_blocks, skipped->other_lines);
}

static void write_replay(const hnd_trace *trace, FILE *out) {
    hnd_replay replay = hnd_replay_plan(trace);
    fprintf(out,
            "{\"operations\": %zu, \"added_lookups\": %" PRIu64 ", \"redirected_lookups\": %" PRIu64
            ", \"added_destroys\": %" PRIu64 "}",
            replay.count, replay.added_lookups, replay.redirected_lookups, replay.added_destroys);
    hnd_replay_free(&replay);
}

void hnd_trace_write_figures(const hnd_trace *trace, FILE *out) {
    fprintf(out,
            "{\"version\": 1, \"format\": \"%s\", \"events\": %zu, \"creates\": %" PRIu32
            ", \"destroys\": %" PRIu32 ", \"resolves\": %" PRIu32 ", \"dead_resolves\": %" PRIu32
            ", \"resizes\": %" PRIu64 ", \"peak_live\": %" PRIu32 ", \"left_alive\": %" PRIu32
            ", \"seconds\": ",
            trace->format, trace->count, trace->creates, trace->destroys, trace->resolves,
            trace->dead_resolves, trace->resizes, trace->peak_live,
            trace->creates - trace->destroys);
    write_duration(trace, out);
    fputs(", \"lifetime_creates\": ", out);
    write_lifetimes(trace, false, out);
    fputs(", \"lifetime_seconds\": ", out);
    write_lifetimes(trace, true, out);
    fputs(", \"skipped\": ", out);
    write_skipped(&trace->skipped, out);
    fputs(", \"replay\": ", out);
    write_replay(trace, out);
    fputs(", \"warnings\": [", out);
    for (size_t i = 0; i < trace->warning_count; i++) {
        fputs(i ? ", " : "", out);
        hnd_print_json_string(out, trace->warnings[i]);
    }
    fputs("]}\n", out);
}
