#include "pool.h"

#include <stdlib.h>
#include <string.h>

static void *from_malloc(void *context, void *block, size_t old_size, size_t new_size) {
    (void)context;
    (void)old_size;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static void *resize(const test_pool *pool, void *block, size_t old_size, size_t new_size) {
    hnd_allocator allocator = has(pool, keeps_config) ? pool->config->allocator : pool->allocator;
    return allocator.resize(allocator.context, block, old_size, new_size);
}

void hnd_test_allocate_briefly(test_pool *pool) {
    resize(pool, resize(pool, NULL, 0, 8), 8, 0);
}

static bool reserve(test_pool *pool, uint32_t room) {
    uint32_t old_room = pool->room;
    size_t old_size = has(pool, wrong_old_size) ? old_room : old_room * sizeof(test_slot);
    if (has(pool, room_stored_before_growth))
        pool->room = room;
    test_slot *slots = resize(pool, pool->slots, old_size, room * sizeof *slots);
    if (!slots)
        return false;
    if (!has(pool, trusts_zeroed_memory) && !has(pool, range_checked_against_room))
        memset(slots + old_room, 0, (room - old_room) * sizeof *slots);
    if (has(pool, growth_loses_generations) && old_room >= 32)
        slots[old_room - 1].generation = 0;
    pool->slots = slots;
    pool->room = room;
    return true;
}

bool hnd_test_grow(test_pool *pool) {
    return reserve(pool, pool->room ? 2 * pool->room : 4);
}

static uint32_t capacity_of(const test_pool *pool, uint32_t asked) {
    if (has(pool, capacity_rounded_to_word))
        return (asked + 63) / 64 * 64;
    return asked + has(pool, capacity_one_over) - (has(pool, capacity_one_under) && asked);
}

static bool accepts(const test_design *design, const hnd_config *config) {
    if (design->set == refuses_capacity_zero)
        return config->capacity;
    return !design->only_capacity || config->capacity == design->only_capacity ||
           design->set == accepts_any_capacity;
}

hnd_status hnd_test_open(test_design design, const hnd_config *config, void **out) {
    static test_pool only_pool;
    static void *volatile lost;
    if (!accepts(&design, config))
        return HND_BAD_CONFIG;
    test_pool start = {.design = design, .allocator = config->allocator, .config = config};
    start.owner = design.set == bare_index || design.set == zero_is_issued ? 0 : config->owner;
    start.capacity = capacity_of(&start, config->capacity);
    if (design.uses_malloc)
        start.allocator.resize = from_malloc;
    if (config->generation_limit && design.lifetimes == UINT32_MAX && design.set != limit_ignored)
        start.design.lifetimes = (uint32_t)config->generation_limit;
    if (design.set == leaks_from_malloc) {
        lost = malloc(24);
        lost = NULL;
    }

    bool single = design.set == singleton || design.set == singleton_keeps_state;
    test_pool *pool = single ? &only_pool : resize(&start, NULL, 0, sizeof *pool);
    if (!pool)
        return HND_NO_MEMORY;
    start.live = design.set == singleton_keeps_state ? pool->live : 0;
    *pool = start;
    *out = pool;
    if (has(pool, owner_from_address))
        pool->owner = (uint32_t)((uintptr_t)pool / 64 % 251 + 1);
    if (design.fixed && !reserve(pool, pool->capacity + !pool->capacity)) {
        if (!has(pool, failed_open_leaks))
            resize(pool, pool, sizeof *pool, 0);
        return HND_NO_MEMORY;
    }
    if (!design.fixed && has(pool, failed_open_leaks) && !hnd_test_grow(pool))
        return HND_NO_MEMORY;
    return lost ? HND_NO_MEMORY : HND_OK;
}

void hnd_test_close(void *state) {
    test_pool *pool = state;
    if (pool->slots && !has(pool, close_leaks))
        resize(pool, pool->slots, pool->room * sizeof(test_slot), 0);
    if (!has(pool, singleton) && !has(pool, singleton_keeps_state))
        resize(pool, pool, sizeof *pool, 0);
}
