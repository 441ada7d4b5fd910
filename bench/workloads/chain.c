/* resolve-chain: no resolve can start before the last has ended. Each body holds two handles and a
   random bit picks one, because a branch predictor would learn a small pool's single cycle. */
#include "host/cli.h"
#include "machine/process.h"
#include "workloads/workload.h"

enum { STEPS = HND_SLICE / 4, LEAD_IN = STEPS / 4 };

/* Both links are permutations, so the walk visits every object equally often. The first is one
   cycle through them all. */
static void begin(hnd_stage *stage) {
    hnd_stage_shuffle(stage);
    uint32_t *cycle = hnd_table(stage->size, sizeof *cycle);
    for (uint32_t i = 0; i < stage->size; i++)
        cycle[stage->shuffled[i]] = stage->shuffled[i + 1 < stage->size ? i + 1 : 0];
    stage->script = cycle;
}

static uint32_t linked_position(const hnd_stage *stage, uint32_t position, uint32_t link) {
    return (link ? stage->shuffled : (const uint32_t *)stage->script)[position];
}

static void prepare(hnd_stage *stage, hnd_subject *subject) {
    hnd_need_aged_pool(stage, subject);
    if (subject->stopped)
        return;
    uint32_t width = subject->impl->handle_bytes, slots[HND_BATCH];
    subject->bodies = hnd_calloc_or_die(hnd_stage_slot_limit(stage), 2 * (size_t)width);
    for (uint32_t at = 0; at < stage->size; at += HND_BATCH) {
        size_t n = hnd_next_batch(at, stage->size);
        if (!hnd_resolve_bodies(stage, subject, HND_MODE_BATCH,
                                hnd_subject_at(subject, subject->handles, at), slots, n))
            return;
        for (uint32_t i = 0; i < 2 * n; i++) {
            uint32_t position = linked_position(stage, at + i / 2, i % 2);
            hnd_array_put(subject->bodies, width, 2 * (size_t)slots[i / 2] + i % 2,
                          hnd_array_get(subject->handles, width, position));
        }
    }
}

static void plan(hnd_stage *stage) {
    stage->cursor = stage->expected;
    for (size_t i = 0; i < LEAD_IN + STEPS; i++) {
        stage->stream[i] = hnd_random(&stage->prng) & 1;
        stage->expected = linked_position(stage, (uint32_t)stage->expected, stage->stream[i]);
    }
}

static void warm_bodies(const hnd_stage *stage, const hnd_subject *subject) {
    uint32_t first = 0, count = hnd_stage_warm_range(stage, &first), slots[HND_BATCH];
    for (size_t at = 0; at < count; at += HND_BATCH) {
        size_t n = hnd_next_batch(at, count);
        hnd_subject_resolve(subject, HND_MODE_BATCH,
                            hnd_subject_at(subject, subject->handles, first + at), slots, n);
        for (size_t i = 0; i < n; i++)
            (void)*(volatile char *)hnd_subject_at(subject, subject->bodies, 2 * (size_t)slots[i]);
    }
}

static uint64_t run(hnd_stage *stage, hnd_subject *subject, hnd_mode mode) {
    uint32_t width = subject->impl->handle_bytes;
    for (int pass = 0; pass < HND_WARMING_PASSES; pass++)
        warm_bodies(stage, subject);
    hnd_handle handle = hnd_array_get(subject->handles, width, (size_t)stage->cursor);
    handle = hnd_subject_walk(subject, mode, handle, stage->stream, LEAD_IN);
    hnd_stopwatch_start(&stage->watch);
    handle = hnd_subject_walk(subject, mode, handle, stage->stream + LEAD_IN, STEPS);
    hnd_stopwatch_stop(&stage->watch);

    hnd_handle expected = hnd_array_get(subject->handles, width, (size_t)stage->expected);
    if (handle.lo != expected.lo || handle.hi != expected.hi)
        hnd_subject_wrong(subject, "the chain ended at the wrong body");
    stage->checksum = stage->expected;
    return STEPS;
}

const hnd_workload hnd_resolve_chain = {
    .name = "resolve-chain",
    .summary = "Each body holds the next handle: latency, where the others show throughput.",
    .calls = HND_CALLS_RESOLVE,
    .unbatched = true,
    .memory = {.shared_bytes = 4, .handles = 2.5},
    .shares_pool = true,
    .begin = begin,
    .prepare = prepare,
    .plans_ahead = true,
    .plan = plan,
    .run = run};
