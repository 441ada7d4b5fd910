/* What the threaded workloads share. Each slice is a pool's whole life: it is opened, new threads
   fill it, warm up and are timed, and after they have exited it is audited and closed. So no
   thread outlives its pool, and no slice inherits another's caches. */
#ifndef HND_BENCH_THREADS_SLICE_H
#define HND_BENCH_THREADS_SLICE_H

#include "threads/team.h"
#include "workloads/workload.h"

/* A thread's own copy of the subject, so that it can count and stop by itself. The padding keeps
   those writes off the next thread's cache lines. */
typedef struct {
    hnd_subject subject;
    char padding[128];
} hnd_subject_copy;

typedef struct {
    hnd_stage *stage;
    hnd_mode mode;
    hnd_subject_copy *copies;
    /* The workload's own. */
    void *script;
} hnd_threads_slice;

/* Skips the subject unless it declares these overlaps. One thread needs none. */
bool hnd_threads_need_overlaps(const hnd_stage *stage, hnd_subject *subject, uint32_t overlaps);

/* Opens a pool for the stage's size and `in_flight` more, with an empty table of handles. */
bool hnd_threads_open(const hnd_stage *stage, hnd_subject *subject, uint32_t in_flight);

/* Runs `job`, whose context is an hnd_threads_slice, on every thread, and sets the stage's watch.
   False if any thread stopped. */
bool hnd_threads_run(hnd_stage *stage, hnd_subject *subject, hnd_mode mode, hnd_team_job job,
                     void *script);

/* At rest: exactly the objects of the subject's table are alive, each in a slot of its own. */
void hnd_threads_audit(const hnd_stage *stage, hnd_subject *subject);

#endif
