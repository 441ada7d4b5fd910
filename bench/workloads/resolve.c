/* The resolve workloads that measure throughput. They differ only in the stream of positions. */
#include "workloads/workload.h"

#include <math.h>

/* Set in a stream entry that is an index into the dead handles. Sizes stay below it. */
#define DEAD 0x80000000u

static void begin_sequential(hnd_stage *stage) {
    stage->script = hnd_stage_birth_order(stage);
}

static void plan_sequential(hnd_stage *stage) {
    const uint32_t *by_birth = stage->script;
    for (size_t i = 0; i < HND_STREAM; i++) {
        stage->stream[i] = by_birth[stage->cursor];
        stage->cursor = stage->cursor + 1 < stage->size ? stage->cursor + 1 : 0;
    }
}

static void plan_random(hnd_stage *stage) {
    for (size_t i = 0; i < HND_STREAM; i++)
        stage->stream[i] = hnd_random_below(&stage->prng, stage->size);
}

/* Zipf's law with exponent 1 in its continuous form: the rank's logarithm is uniform. */
static void plan_skewed(hnd_stage *stage) {
    double scale = log(stage->size + 1.0) / 0x1p53;
    for (size_t i = 0; i < HND_STREAM; i++) {
        uint32_t rank = (uint32_t)exp((double)(hnd_random(&stage->prng) >> 11) * scale) - 1;
        stage->stream[i] = stage->shuffled[rank < stage->size ? rank : stage->size - 1];
    }
}

static void plan_stale(hnd_stage *stage) {
    uint32_t dead_count = hnd_stage_dead_count(stage);
    for (size_t i = 0; i < HND_STREAM; i++) {
        bool dead = hnd_random(&stage->prng) & 1;
        stage->stream[i] =
            hnd_random_below(&stage->prng, dead ? dead_count : stage->size) | (dead ? DEAD : 0);
    }
}

static void plan_cold(hnd_stage *stage) {
    plan_random(stage);
    hnd_empty_caches(stage);
}

static void prepare_stale(hnd_stage *stage, hnd_subject *subject) {
    if (subject->is_floor || hnd_subject_rejects_dead(subject, HND_DEAD_REISSUES) ||
        subject->impl->create_horizon)
        hnd_need_aged_pool(stage, subject);
    if (!subject->is_floor && !hnd_subject_rejects_dead(subject, HND_DEAD_REISSUES))
        hnd_subject_skip(subject, "it does not promise to reject these dead handles");
}

static void gather_queries(hnd_stage *stage, const hnd_subject *subject, size_t n) {
    const void *sources[] = {subject->handles, subject->dead};
    uint32_t width = subject->impl->handle_bytes;
    const uint32_t *stream = stage->stream;
    void *queries = stage->queries;
    for (size_t i = 0; i < n; i++)
        hnd_array_put(queries, width, i,
                      hnd_array_get(sources[stream[i] >= DEAD], width, stream[i] & ~DEAD));
}

/* The untimed pass: exactly the live handles resolve, and to the slots that the timed pass saw. */
static void verify(hnd_stage *stage, hnd_subject *subject, size_t first, size_t n, uint32_t sum) {
    const hnd_impl *impl = subject->impl;
    stage->checksum = 0;
    for (size_t i = first; i < first + n; i++) {
        hnd_handle query = hnd_array_get(stage->queries, impl->handle_bytes, i);
        uint32_t slot = hnd_subject_resolve_one(subject, query);
        bool live = stage->stream[i] < DEAD;
        if (!subject->is_floor && (slot != HND_NO_SLOT) != live)
            hnd_subject_wrong(subject,
                              live ? "a live handle did not resolve" : "a dead handle resolved");
        stage->checksum += slot == HND_NO_SLOT ? 0 : stage->stream[i];
        sum -= slot;
    }
    subject->verified += n;
    if (sum != 0)
        hnd_subject_wrong(subject, "the timed and the untimed pass found different slots");
}

static uint64_t time_queries(hnd_stage *stage, hnd_subject *subject, hnd_mode mode, size_t first,
                             size_t n) {
    hnd_stopwatch_start(&stage->watch);
    uint32_t sum =
        hnd_subject_sum(subject, mode, hnd_subject_at(subject, stage->queries, first), n);
    hnd_stopwatch_stop(&stage->watch);
    if (stage->first_slice)
        verify(stage, subject, first, n, sum);
    return n;
}

static uint64_t run_warm(hnd_stage *stage, hnd_subject *subject, hnd_mode mode) {
    gather_queries(stage, subject, HND_STREAM);
    hnd_warm_pool(stage, subject);
    hnd_subject_sum(subject, mode, stage->queries, HND_LEAD_IN);
    return time_queries(stage, subject, mode, HND_LEAD_IN, HND_SLICE);
}

static uint64_t run_cold(hnd_stage *stage, hnd_subject *subject, hnd_mode mode) {
    gather_queries(stage, subject, HND_BATCH);
    return time_queries(stage, subject, mode, 0, HND_BATCH);
}

#define READS_AGED_POOL .calls = HND_CALLS_RESOLVE, .shares_pool = true

const hnd_workload hnd_resolve_sequential = {.name = "resolve-sequential",
                                             .summary = "Resolve live handles in creation order.",
                                             .memory.shared_bytes = 5,
                                             READS_AGED_POOL,
                                             .begin = begin_sequential,
                                             .prepare = hnd_need_aged_pool,
                                             .plan = plan_sequential,
                                             .plans_ahead = true,
                                             .run = run_warm};
const hnd_workload hnd_resolve_random = {.name = "resolve-random",
                                         .summary = "Resolve live handles uniformly at random.",
                                         READS_AGED_POOL,
                                         .prepare = hnd_need_aged_pool,
                                         .plan = plan_random,
                                         .plans_ahead = true,
                                         .run = run_warm};
const hnd_workload hnd_resolve_skewed = {.name = "resolve-skewed",
                                         .summary = "Resolve live handles with Zipf popularity.",
                                         .begin = hnd_stage_shuffle,
                                         READS_AGED_POOL,
                                         .prepare = hnd_need_aged_pool,
                                         .plan = plan_skewed,
                                         .plans_ahead = true,
                                         .run = run_warm};
const hnd_workload hnd_resolve_stale = {.name = "resolve-stale",
                                        .summary =
                                            "Resolve at random, with half of the handles dead.",
                                        .needs_dead_handles = true,
                                        .memory.handles = 0.5,
                                        READS_AGED_POOL,
                                        .prepare = prepare_stale,
                                        .plan = plan_stale,
                                        .plans_ahead = true,
                                        .run = run_warm};
const hnd_workload hnd_resolve_cold = {.name = "resolve-random-cold",
                                       .summary =
                                           "256 random resolves after the caches were emptied.",
                                       .group = HND_GROUP_COLD,
                                       READS_AGED_POOL,
                                       .prepare = hnd_need_aged_pool,
                                       .plan = plan_cold,
                                       .run = run_cold};
