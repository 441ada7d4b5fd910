/* Opening and closing. */
#include "check/run.h"

#include "host/cli.h"

#include <inttypes.h>
#include <stdlib.h>

/* A pool with memory of its own may refuse to open, unless it is this small and alone. */
enum { MODEST_CAPACITY = 64 };

/* The step's config, brought inside the limits that the implementation declares. */
static hnd_config config_for(const hnd_impl *impl, const hnd_step *step) {
    hnd_config config = {.capacity = step->capacity, .generation_limit = step->n};
    uint32_t most = impl->max_slots > impl->spare_slots ? impl->max_slots - impl->spare_slots : 0;
    if (impl->only_capacity && step->manner != HND_OPEN_EXACT)
        config.capacity = impl->only_capacity;
    if (!impl->only_capacity && impl->max_slots && hnd_promises(impl, HND_FIXED_CAPACITY) &&
        config.capacity > most)
        config.capacity = most;
    if (hnd_promises(impl, HND_TAKES_LIMIT) && config.generation_limit > impl->max_lifetimes)
        config.generation_limit = impl->max_lifetimes;
    return config;
}

static hnd_pool *new_pool(hnd_run *run, const hnd_step *step, const hnd_config *config) {
    const hnd_impl *impl = run->impl;
    bool limited = hnd_promises(impl, HND_TAKES_LIMIT) && config->generation_limit;
    hnd_pool *pool = hnd_calloc_or_die(1, sizeof *pool);
    pool->letter = step->pool;
    pool->account = (hnd_account){.heap = &run->heap, .dirt = step->dirt};
    pool->model = (hnd_model){.impl = impl,
                              .objects = run->objects,
                              .owner = config->owner,
                              .capacity = config->capacity,
                              .lifetimes = limited ? config->generation_limit : impl->max_lifetimes,
                              .lifetime_rule = limited ? HND_RULE_LIMIT : HND_RULE_LIFETIMES,
                              .first_object = run->named,
                              .first_uncleared = run->named};
    pool->config = hnd_guarded_new(sizeof *config, 0);
    if (!pool->config.data)
        hnd_die_of_no_memory();
    pool->earlier = run->newest;
    run->newest = pool;
    return pool;
}

static bool open_may_fail(hnd_run *run, uint32_t capacity, hnd_status status) {
    const hnd_impl *impl = run->impl;
    if (status == HND_BAD_CONFIG)
        return impl->max_slots && (uint64_t)capacity + impl->spare_slots > impl->max_slots &&
               !impl->only_capacity;
    if (status != HND_NO_MEMORY || run->heap.refusals != run->refusals)
        return status == HND_NO_MEMORY;
    bool unseen = !hnd_promises(impl, HND_USES_ALLOCATOR) &&
                  (run->open_count || (capacity > MODEST_CAPACITY && !impl->only_capacity));
    run->monitor->tally.unexplained_refusals += unseen;
    return unseen;
}

static void judge_open(hnd_run *run, uint32_t capacity, hnd_status status) {
    uint32_t only = run->impl->only_capacity;
    bool starved = run->heap.refusals != run->refusals;
    if (only && capacity != only) {
        hnd_reach(run, HND_RULE_ONLY_CAPACITY);
        if (status != HND_BAD_CONFIG && !(status == HND_NO_MEMORY && starved))
            hnd_reject(run, HND_RULE_ONLY_CAPACITY,
                       hnd_say("HND_BAD_CONFIG: only_capacity is %" PRIu32, only));
    } else if (status != HND_OK && !open_may_fail(run, capacity, status)) {
        hnd_reject(run, HND_RULE_OPEN,
                   starved ? hnd_say("HND_NO_MEMORY: an allocation failed")
                           : hnd_say("HND_OK: a capacity of %" PRIu32 " is inside the limits, with "
                                     "%" PRIu32 " other pools open",
                                     capacity, run->open_count));
    }
    hnd_reach(run, HND_RULE_OPEN);
}

void hnd_check_open(hnd_run *run, const hnd_step *step) {
    hnd_config config = config_for(run->impl, step);
    config.owner = ++run->openings;
    if (run->impl->max_pools && run->open_count >= run->impl->max_pools)
        return;
    hnd_pool *pool = new_pool(run, step, &config);
    config.allocator = hnd_heap_allocator(&pool->account);
    *(hnd_config *)pool->config.data = config;

    hnd_begin_call(run, pool, HND_STEP_OPEN, NULL, 0);
    hnd_status status = run->impl->open(pool->config.data, &pool->state);
    hnd_end_call(run, hnd_status_answer(status), true);
    /* The config was valid only during open. */
    hnd_guarded_soil(&pool->config, 0, HND_USUAL_DIRT);
    hnd_poison(pool->config.data, sizeof config);

    judge_open(run, config.capacity, status);
    if (status == HND_OK) {
        run->pools[step->pool] = pool;
        run->open_count++;
    } else {
        hnd_heap_judge_leaks(&run->heap, &pool->account, run->open_count == 0);
    }
}

void hnd_check_close(hnd_run *run, hnd_pool *pool) {
    /* After a finding the pool may be in any state. */
    if (run->monitor->finding.found)
        return;
    hnd_begin_call(run, pool, HND_STEP_CLOSE, NULL, 0);
    run->impl->close(pool->state);
    hnd_end_call(run, (hnd_answer){.form = HND_ANSWER_DONE}, false);
    /* What close frees was the pool's memory, unlike a malloc by its runtime or its logging. */
    if (hnd_promises(run->impl, HND_USES_ALLOCATOR) &&
        hnd_mallocs.frees - run->mallocs.frees > hnd_mallocs.allocations - run->mallocs.allocations)
        hnd_fail(run->monitor, HND_RULE_ALLOCATOR,
                 hnd_say("all memory from the config's allocator"),
                 hnd_say("freed memory that came from malloc"));
    run->pools[pool->letter] = NULL;
    hnd_heap_judge_leaks(&run->heap, &pool->account, --run->open_count == 0);
    hnd_model_free(&pool->model);
    pool->model = (hnd_model){0};
}

void hnd_free_pools(hnd_run *run) {
    while (run->newest) {
        hnd_pool *pool = run->newest;
        run->newest = pool->earlier;
        hnd_model_free(&pool->model);
        hnd_guarded_free(&pool->config);
        free(pool);
    }
}
