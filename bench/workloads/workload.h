/* A workload, written once for every implementation and every mode. */
#ifndef HND_BENCH_WORKLOAD_H
#define HND_BENCH_WORKLOAD_H

#include "workloads/stage.h"

/* The runs that have it. A cold workload starts each slice with empty caches. */
typedef enum { HND_GROUP_DEFAULT, HND_GROUP_COLD, HND_GROUP_TRACE } hnd_workload_group;

/* Any call may stop a subject, with hnd_subject_skip or hnd_subject_wrong. */
typedef struct {
    const char *name;
    const char *summary;
    hnd_workload_group group;
    /* The HND_CALLS_ that it makes on the clock. */
    unsigned calls;
    /* Each call depends on the one before, so there is no batch mode. */
    bool unbatched;
    bool needs_dead_handles;
    /* It runs on the aged pools, which stay open between such workloads. */
    bool shares_pool;
    /* Slices change the pool, so a subject without batch calls runs those slices untimed. */
    bool changes_pool;
    /* A slice handles every object, so large sizes get one slice a round. */
    bool whole_pool;
    /* For each object, beyond the stage's: bytes for all, and handles and bodies for a subject. */
    struct {
        int shared_bytes;
        double handles, bodies;
    } memory;

    /* Optional: makes and releases stage->script. Without `end`, it is given to free. */
    void (*begin)(hnd_stage *stage);
    void (*end)(hnd_stage *stage);
    /* Once for each subject, outside the clock. */
    void (*prepare)(hnd_stage *stage, hnd_subject *subject);
    /* Optional: decides the next slice's operations, for all subjects. */
    void (*plan)(hnd_stage *stage);
    /* Runs that slice, using stage->watch. Returns how many operations were on the clock. */
    uint64_t (*run)(hnd_stage *stage, hnd_subject *subject, hnd_mode mode);
} hnd_workload;

#endif
