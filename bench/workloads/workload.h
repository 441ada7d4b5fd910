/* A workload, written once for every implementation and both modes. */
#ifndef HND_BENCH_WORKLOAD_H
#define HND_BENCH_WORKLOAD_H

#include "workloads/stage.h"

/* Any call may stop a subject, with hnd_subject_skip or hnd_subject_wrong. */
typedef struct {
    const char *name;
    /* The HND_CALLS_ that batch mode needs; 0 if there is only a single mode. */
    unsigned batch_calls;
    /* It runs on the aged pools, which stay open between such workloads. */
    bool shares_pool;
    /* Slices change the pool, so a subject without batch calls runs those slices untimed. */
    bool changes_pool;
    /* A slice handles every object, so large sizes get one slice a round. */
    bool whole_pool;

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

extern const hnd_workload hnd_resolve_sequential, hnd_resolve_random, hnd_resolve_skewed,
    hnd_resolve_stale, hnd_resolve_cold, hnd_resolve_chain, hnd_list_full, hnd_list_sparse,
    hnd_churn, hnd_churn_cold, hnd_create, hnd_destroy, hnd_frame, hnd_trace_replay;

/* NULL past the last. A round runs them in this order: readers of a pool before its writers. */
const hnd_workload *hnd_workload_at(size_t index);

/* The shape that `frame` has at this size unless told otherwise. */
hnd_frame_shape hnd_default_frame(uint32_t size);

#endif
