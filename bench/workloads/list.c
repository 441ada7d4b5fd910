/* list-full and list-sparse: list the live handles and resolve each, as an update loop does. */
#include "machine/process.h"
#include "workloads/workload.h"

#include <string.h>

enum { SPARSE_SHARE = 20 };

static uint32_t survivors(const hnd_stage *stage) {
    return (stage->size + SPARSE_SHARE - 1) / SPARSE_SHARE;
}

static void begin(hnd_stage *stage) {
    hnd_stage_shuffle(stage);
    stage->script = hnd_table(stage->size, sizeof(hnd_handle));
}

static void prepare_full(hnd_stage *stage, hnd_subject *subject) {
    if (!subject->impl->list)
        hnd_subject_skip(subject, "it has no list call");
    else
        hnd_need_aged_pool(stage, subject);
}

/* Leaves the survivors in the first positions. The pool is its own: listing can cost as much as all
   the objects ever made, so it must not depend on whether churn ran before. */
static void prepare_sparse(hnd_stage *stage, hnd_subject *subject) {
    prepare_full(stage, subject);
    uint32_t live = survivors(stage);
    if (subject->stopped ||
        !hnd_subject_destroy_at(subject, stage->shuffled + live, stage->size - live, NULL))
        return;
    hnd_subject_gather(subject, stage->shuffled, stage->script, live);
    memcpy(subject->handles, stage->script, (size_t)live * subject->impl->handle_bytes);
}

static uint32_t visit_all(hnd_stage *stage, hnd_subject *subject, hnd_mode mode, uint32_t live) {
    if (hnd_subject_list(subject, stage->script, live) != live)
        return hnd_subject_wrong(subject, "it listed the wrong number of handles");
    return hnd_subject_sum(subject, mode, stage->script, live);
}

static uint64_t time_lists(hnd_stage *stage, hnd_subject *subject, hnd_mode mode, uint32_t live) {
    uint32_t repeats = (HND_SLICE + stage->size - 1) / stage->size, sum = 0;
    visit_all(stage, subject, mode, live);
    hnd_stopwatch_start(&stage->watch);
    for (uint32_t i = 0; i < repeats; i++)
        sum += visit_all(stage, subject, mode, live);
    hnd_stopwatch_stop(&stage->watch);
    if (stage->first_slice &&
        sum != repeats * hnd_subject_sum(subject, HND_MODE_BATCH, subject->handles, live))
        hnd_subject_wrong(subject, "it listed other handles than the live ones");
    if (stage->first_slice && !stage->audited_before)
        hnd_audit_live(subject, stage->script, live);
    stage->checksum = live;
    return (uint64_t)repeats * live;
}

static uint64_t run_full(hnd_stage *stage, hnd_subject *subject, hnd_mode mode) {
    return time_lists(stage, subject, mode, stage->size);
}

static uint64_t run_sparse(hnd_stage *stage, hnd_subject *subject, hnd_mode mode) {
    return time_lists(stage, subject, mode, survivors(stage));
}

#define LISTS_AGED_POOL                                             \
    .calls = HND_CALLS_RESOLVE, .whole_pool = true, .begin = begin, \
    .memory.shared_bytes = sizeof(hnd_handle)

const hnd_workload hnd_list_full = {
    .name = "list-full",
    .summary = "List the live handles and resolve each, with the pool at its peak.",
    .shares_pool = true,
    LISTS_AGED_POOL,
    .prepare = prepare_full,
    .run = run_full};
const hnd_workload hnd_list_sparse = {
    .name = "list-sparse",
    .summary = "The same with 5% of the peak alive. The size is the peak.",
    LISTS_AGED_POOL,
    .prepare = prepare_sparse,
    .run = run_sparse};
