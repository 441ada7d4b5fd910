#include "workloads/threads_slice.h"

#include "host/cli.h"
#include "machine/process.h"

#include <stdlib.h>

#define UNDECLARED(calls) "it does not declare the overlap " calls

bool hnd_threads_need_overlaps(const hnd_stage *stage, hnd_subject *subject, uint32_t overlaps) {
    static const char *const reasons[] = {
        UNDECLARED("resolve-with-resolve"), UNDECLARED("resolve-with-create"),
        UNDECLARED("resolve-with-destroy"), UNDECLARED("create-with-create"),
        UNDECLARED("create-with-destroy"),  UNDECLARED("destroy-with-destroy")};
    uint32_t missing = stage->threads > 1 ? overlaps & ~subject->impl->overlaps : 0;
    return !missing || hnd_subject_skip(subject, reasons[__builtin_ctz(missing)]);
}

/* A fixed pool may refuse a create before it is quite full: other threads hold slots in their
   caches and in calls under way. So it gets room for those, and an eighth to spare. */
bool hnd_threads_open(const hnd_stage *stage, hnd_subject *subject, uint32_t in_flight) {
    const hnd_impl *impl = subject->impl;
    uint64_t needed = stage->size + in_flight + stage->threads * (impl->cached_slots + UINT64_C(1));
    uint64_t wanted = needed + stage->size / 8;
    if (wanted > UINT32_MAX)
        return hnd_subject_skip(subject, "its threads may cache more slots than a pool can have");
    if (!hnd_subject_fits(subject, (uint32_t)needed) ||
        !hnd_subject_open_exactly(subject, hnd_choose_capacity(impl, (uint32_t)wanted, false), 0))
        return false;
    subject->handles = hnd_table(stage->size, impl->handle_bytes);
    return true;
}

bool hnd_threads_run(hnd_stage *stage, hnd_subject *subject, hnd_mode mode, hnd_team_job job,
                     void *script) {
    hnd_subject *copies = hnd_calloc_or_die(stage->threads, sizeof *copies);
    for (uint32_t i = 0; i < stage->threads; i++)
        copies[i] = *subject;
    hnd_threads_slice slice = {stage, mode, copies, script};
    stage->watch.nanoseconds =
        hnd_team_run(stage->threads, stage->cpus, stage->cpu_count, job, &slice);
    /* Wrong answers first, since the first reason is the one that is kept. */
    for (uint32_t i = 0; i < stage->threads; i++)
        if (copies[i].wrong)
            hnd_subject_wrong(subject, copies[i].stopped);
    for (uint32_t i = 0; i < stage->threads; i++)
        if (copies[i].stopped)
            hnd_subject_skip(subject, copies[i].stopped);
    free(copies);
    return !subject->stopped;
}

void hnd_threads_audit(hnd_stage *stage, hnd_subject *subject) {
    hnd_verify_new_handles(stage, subject, subject->handles, stage->size);
    if (subject->impl->count && subject->impl->count(subject->pool) != stage->size)
        hnd_subject_wrong(subject, "its count was wrong after the threads had finished");
}

void hnd_threads_audit_dead(hnd_subject *subject, const void *dead, size_t n, uint64_t creates) {
    const hnd_impl *impl = subject->impl;
    if (impl->stale_horizon <= creates && impl->create_horizon <= creates)
        return;
    for (size_t i = 0; i < n; i++)
        if (hnd_subject_resolve_one(subject, hnd_array_get(dead, impl->handle_bytes, i)) !=
            HND_NO_SLOT)
            hnd_subject_wrong(subject, "a dead handle resolved");
}
