/* hnd-measure: one implementation's memory or tail latency at one size, as a line of JSON:
   {"figures": {WORKLOAD: {METRIC: value}}}, or {"skipped": why}, or {"wrong": what}. */
#include "host/allocator.h"
#include "host/cli.h"
#include "host/roster.h"
#include "measures/latency.h"
#include "measures/memory.h"
#include "measures/process.h"
#include "workloads/stage.h"

#include <jansson.h>
#include <string.h>

static const char usage[] =
    "usage: hnd-measure footprint|memory|latency --impl SPEC --size N [--seed N]";

static json_t *memory_figures(hnd_subject *subject, uint32_t size, uint64_t seed, bool grown_only) {
    hnd_memory memory = hnd_measure_memory(subject, size, seed, grown_only);
    const struct {
        const char *name;
        double value;
        bool known;
    } rows[] = {
        {"bytes_per_object", (double)memory.grown / size, true},
        {"bytes_per_object_reserved", (double)memory.reserved / size, !grown_only},
        {"bytes_at_peak", (double)memory.peak / size, !grown_only && !memory.estimated},
        {"bytes_after_spike", (double)memory.after_spike / size, !grown_only},
        {"bytes_after_scatter", (double)memory.after_scatter / size, !grown_only},
        {"bytes_after_churn", (double)memory.after_churn / size, !grown_only},
        {"allocator_calls", 1000 * memory.steady_calls, !grown_only && !memory.estimated},
    };
    json_t *figures = json_pack("{si}", "bytes_per_handle", (int)subject->impl->handle_bytes);
    for (size_t i = 0; i < HND_COUNT_OF(rows); i++) {
        char name[64];
        snprintf(name, sizeof name, "%s%s", memory.estimated ? "estimated_" : "", rows[i].name);
        if (rows[i].known)
            json_object_set_new(figures, name, json_real(rows[i].value));
    }
    return json_pack("{so}", "memory", figures);
}

static json_t *tail_figures(hnd_tail tail, uint32_t clock) {
    return json_pack("{sI sI sI sI}", "latency_median_ns", (json_int_t)tail.median,
                     "latency_p999_ns", (json_int_t)tail.p999, "latency_worst_ns",
                     (json_int_t)tail.worst, "latency_clock_ns", (json_int_t)clock);
}

static json_t *latency_figures(hnd_subject *subject, uint32_t size, uint64_t seed) {
    hnd_latency latency = hnd_measure_latency(subject, size, seed);
    return json_pack("{so so}", "create", tail_figures(latency.create, latency.clock), "destroy",
                     tail_figures(latency.destroy, latency.clock));
}

int main(int argc, char **argv) {
    static hnd_roster roster = {.modules_only = true};
    uint32_t size = 0;
    uint64_t seed = 0;
    hnd_steady_malloc();
    for (int i = 2; i < argc; i++) {
        if (strcmp(argv[i], "--impl") == 0)
            hnd_roster_add_or_die(&roster, hnd_option_text(argc, argv, &i));
        else if (strcmp(argv[i], "--size") == 0)
            size = (uint32_t)hnd_option_integer(argc, argv, &i, 1, HND_MAX_SIZE);
        else if (strcmp(argv[i], "--seed") == 0)
            seed = hnd_option_integer(argc, argv, &i, 0, UINT64_MAX);
        else
            hnd_die(HND_EXIT_BAD_INPUT, "%s", usage);
    }
    if (roster.count != 1 || size == 0)
        hnd_die(HND_EXIT_BAD_INPUT, "%s", usage);

    hnd_subject subject = {.impl = roster.entries[0].impl, .allocator = hnd_system_allocator()};
    json_t *figures = NULL;
    if (strcmp(argv[1], "latency") == 0)
        figures = latency_figures(&subject, size, seed);
    else if (strcmp(argv[1], "memory") == 0 || strcmp(argv[1], "footprint") == 0)
        figures = memory_figures(&subject, size, seed, strcmp(argv[1], "footprint") == 0);
    else
        hnd_die(HND_EXIT_BAD_INPUT, "%s", usage);

    json_t *answer = subject.stopped
                         ? json_pack("{ss}", subject.wrong ? "wrong" : "skipped", subject.stopped)
                         : json_pack("{sO}", "figures", figures);
    /* Its own line, in case the plug-in printed something. */
    putchar('\n');
    json_dumpf(answer, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(answer);
    json_decref(figures);
    return HND_EXIT_OK;
}
