/* Random programs under random schedules, until one fails or the budget is spent. */
#ifndef HND_THREADS_SEARCH_H
#define HND_THREADS_SEARCH_H

#include "threads/run/scheduled.h"

typedef struct {
    const hnd_impl *impl;
    hnd_edges edges;
    hnd_prng prng;
    /* The search ends at whichever comes first. The seconds are of CPU time. */
    uint64_t most_schedules;
    double most_seconds;
    /* If set, the one program to run. */
    const hnd_threaded_program *only;
} hnd_search;

/* Start from zero. */
typedef struct {
    uint64_t programs, schedules;
    /* The bits of `overlaps` that were put to the test. */
    uint32_t tested;
    bool synchronised;
    /* The program that failed, with its schedule, and how. */
    hnd_threaded_program program;
    hnd_result result;
    /* The first that raced on the pool's own memory without failing. */
    bool raced;
    hnd_threaded_program racy;
} hnd_findings;

double hnd_cpu_seconds(void);

/* One run, noted in `findings`. These return false at a failure. */
bool hnd_try_schedule(const hnd_threaded_program *program, const hnd_impl *impl, hnd_policy policy,
                      hnd_findings *findings);
bool hnd_search_schedules(hnd_search *search, hnd_findings *findings);

#endif
