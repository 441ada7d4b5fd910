/* threads-handover: some threads only create, and pass the handles to others that only destroy.
   Free slots then gather in the wrong threads, which is the worst case for caches of them. */
#include "host/cli.h"
#include "machine/process.h"
#include "workloads/threads_slice.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    PARCEL = 64,
    QUEUED_PARCELS = 8,
    IN_FLIGHT = PARCEL * QUEUED_PARCELS,
    LEAD_IN_PARCELS = HND_LEAD_IN / PARCEL,
    ALL_PARCELS = HND_STREAM / PARCEL
};

/* From one creator to one destroyer. The padding gives each count a cache line of its own. */
typedef struct {
    hnd_handle handles[IN_FLIGHT];
    char before[128];
    atomic_uint created;
    char between[128];
    atomic_uint destroyed;
    char after[128];
} queue;

typedef struct {
    /* Threads below this number create, each into its own queue. */
    uint32_t creators;
    queue *queues;
    /* A thread has stopped, so the others must not wait for it. */
    atomic_bool abandoned;
} handover;

static uint32_t creators_among(uint32_t threads) {
    return threads - threads / 2;
}

static bool wait_for(handover *h, atomic_uint *count, uint32_t least) {
    for (uint32_t turns = 0; atomic_load_explicit(count, memory_order_acquire) < least;
         hnd_team_spin(&turns))
        if (atomic_load(&h->abandoned))
            return false;
    return true;
}

static void *parcel_at(const hnd_subject *subject, queue *q, uint32_t parcel) {
    return hnd_subject_at(subject, q->handles, parcel % QUEUED_PARCELS * PARCEL);
}

static bool create_parcel(hnd_subject *subject, hnd_mode mode, handover *h, queue *q,
                          uint32_t parcel) {
    if (!wait_for(h, &q->destroyed, parcel < QUEUED_PARCELS ? 0 : parcel - QUEUED_PARCELS + 1) ||
        !hnd_subject_create(subject, mode, parcel_at(subject, q, parcel), PARCEL))
        return false;
    atomic_store_explicit(&q->created, parcel + 1, memory_order_release);
    return true;
}

static bool destroy_parcel(hnd_subject *subject, hnd_mode mode, handover *h, queue *q,
                           uint32_t parcel) {
    if (!wait_for(h, &q->created, parcel + 1) ||
        !hnd_subject_destroy(subject, mode, parcel_at(subject, q, parcel), PARCEL))
        return false;
    atomic_store_explicit(&q->destroyed, parcel + 1, memory_order_release);
    return true;
}

/* With an odd number of threads, the first destroyer serves two queues. */
static void pass_parcels(hnd_threads_slice *slice, uint32_t thread, uint32_t first, uint32_t end) {
    handover *h = slice->script;
    hnd_subject *subject = &slice->copies[thread].subject;
    uint32_t destroyers = slice->stage->threads - h->creators;
    bool going = !atomic_load(&h->abandoned);
    for (uint32_t parcel = first; going && parcel < end; parcel++) {
        if (thread < h->creators)
            going = create_parcel(subject, slice->mode, h, &h->queues[thread], parcel);
        else
            for (uint32_t i = thread - h->creators; going && i < h->creators; i += destroyers)
                going = destroy_parcel(subject, slice->mode, h, &h->queues[i], parcel);
    }
    if (!going)
        atomic_store(&h->abandoned, true);
}

static void run_thread(hnd_team *team, uint32_t thread, void *context) {
    pass_parcels(context, thread, 0, LEAD_IN_PARCELS);
    hnd_team_start_clock(team, thread);
    pass_parcels(context, thread, LEAD_IN_PARCELS, ALL_PARCELS);
    hnd_team_stop_clock(team, thread);
}

static void prepare(hnd_stage *stage, hnd_subject *subject) {
    uint32_t creators = creators_among(stage->threads), destroyers = stage->threads - creators;
    if (!destroyers)
        hnd_subject_skip(subject, "it takes two threads to hand an object over");
    hnd_threads_need_overlaps(stage, subject,
                              HND_CREATE_WITH_DESTROY |
                                  (creators > 1 ? HND_CREATE_WITH_CREATE : 0) |
                                  (destroyers > 1 ? HND_DESTROY_WITH_DESTROY : 0));
    stage->extra_operations = (uint64_t)HND_STREAM * stage->threads;
}

static uint64_t run(hnd_stage *stage, hnd_subject *subject, hnd_mode mode) {
    uint32_t creators = creators_among(stage->threads);
    handover h = {creators, hnd_table(creators, sizeof *h.queues), false};
    if (hnd_threads_open(stage, subject, creators * IN_FLIGHT) &&
        hnd_subject_create(subject, mode, subject->handles, stage->size) &&
        hnd_threads_run(stage, subject, mode, run_thread, &h)) {
        hnd_threads_audit(stage, subject);
        for (uint32_t i = 0; i < creators; i++)
            hnd_audit_dead(subject, h.queues[i].handles, IN_FLIGHT,
                           (uint64_t)HND_STREAM * creators);
    }
    free(h.queues);
    hnd_subject_release(subject);
    return (uint64_t)HND_SLICE * creators / stage->threads;
}

const hnd_workload hnd_threads_handover = {
    .name = "threads-handover",
    .summary = "Half of the threads create objects, and the others destroy them. An operation is "
               "one object's create and destroy.",
    .group = HND_GROUP_THREADED,
    .calls = HND_CALLS_CREATE | HND_CALLS_DESTROY,
    .unbatched = true,
    .whole_pool = true,
    .prepare = prepare,
    .run = run};
