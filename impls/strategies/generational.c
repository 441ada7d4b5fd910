/* generational: reuse slots, and tell their occupants apart by a generation that never repeats.
 *
 * A slot has a 4-byte tag, which is all that resolve reads. Free slots form a chain through the
 * tags, newest first, so destroy needs no memory. Their generations wait on a stack, so create and
 * destroy also touch just one scattered word. A slot that has served its last generation retires.
 */
#include <handlebench/generational.h>

#include "glue.h"

#define MAX_OBJECTS (HND_GENERATIONAL_MAX_SLOTS - 1)

#include "generational_by_slot.inc"

/* Two blocks, so that growing moves nothing. The first keeps its size if the second fails. */
static hnd_status reserve(hnd_generational *pool, size_t slots) {
    if (slots > pool->tag_capacity) {
        uint32_t *tags =
            hnd_resize_array(&pool->allocator, pool->tags, pool->tag_capacity, slots, sizeof *tags);
        if (!tags)
            return HND_NO_MEMORY;
        pool->tags = tags;
        pool->tag_capacity = slots;
    }
    hnd_generational_halves *generations = hnd_resize_array(
        &pool->allocator, pool->generations, pool->capacity, slots, sizeof *generations);
    if (!generations)
        return HND_NO_MEMORY;
    pool->generations = generations;
    pool->capacity = slots;
    make_room_for_links(pool);
    set_ends(pool);
    return HND_OK;
}

hnd_status hnd_generational_init(hnd_generational *pool, const hnd_config *config) {
    if (!config->owner)
        return HND_BAD_CONFIG;
    *pool = (hnd_generational){.used = 1,
                               .idle = 1,
                               .limit = hnd_generation_limit(config, UINT64_MAX),
                               .short_limit = INT32_MAX,
                               .owner = config->owner,
                               .allocator = config->allocator};
    /* The reserved slot 0 is extra, so that 2^n objects fit without the table doubling. */
    if (reserve(pool, hnd_first_capacity(config->capacity, MAX_OBJECTS) + 1) != HND_OK) {
        hnd_generational_release(pool);
        return HND_NO_MEMORY;
    }
    pool->tags[0] = ~UINT32_C(0);
    return HND_OK;
}

void hnd_generational_release(hnd_generational *pool) {
    hnd_free_array(&pool->allocator, pool->tags, pool->tag_capacity, sizeof *pool->tags);
    hnd_free_array(&pool->allocator, pool->generations, pool->capacity, sizeof *pool->generations);
}

hnd_status hnd_generational_grow(hnd_generational *pool) {
    if (pool->capacity == HND_GENERATIONAL_MAX_SLOTS)
        return HND_FULL;
    return reserve(pool, hnd_next_capacity(pool->capacity - 1, MAX_OBJECTS) + 1);
}

static bool is_live(const hnd_generational *pool, uint32_t slot) {
    return (pool->tags[slot] <= pool->short_limit) | (pool->tags[slot] == ~slot);
}

#include "generational_saves.inc"

hnd_status hnd_generational_create_slowly(hnd_generational *pool, hnd_generational_handle *out) {
    if (pool->loading)
        finish_loading(pool);
    hnd_status status =
        pool->first_free || pool->used < pool->capacity ? HND_OK : hnd_generational_grow(pool);
    if (status != HND_OK)
        return status;
    uint32_t slot = (uint32_t)pool->first_free;
    uint64_t generation = 1;
    if (slot) {
        generation +=
            pool->by_slot ? generation_of(pool, slot) : pool->generations[--pool->stacked].low;
        pool->first_free = ~pool->tags[slot];
        pool->idle -= pool->by_slot;
    } else {
        slot = (uint32_t)pool->used++;
    }
    occupy(pool, slot, generation);
    *out = (hnd_generational_handle){pool->owner, slot, generation};
    return HND_OK;
}

hnd_status hnd_generational_destroy_slowly(hnd_generational *pool, hnd_generational_handle handle) {
    if (hnd_generational_resolve(pool, handle) == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    bool retires = handle.generation == pool->limit;
    if (!retires)
        arrange_by_slot(pool);
    if (pool->by_slot)
        keep_generation(pool, handle.slot, handle.generation);
    pool->tags[handle.slot] = ~(uint32_t)(retires ? 0 : pool->first_free);
    if (!retires)
        pool->first_free = handle.slot;
    pool->idle++;
    return HND_OK;
}

static hnd_generational_handle handle_at(const hnd_generational *pool, uint32_t slot) {
    uint32_t tag = pool->tags[slot];
    uint64_t generation = HND_RARELY(tag == ~slot) ? generation_of(pool, slot) : tag;
    return (hnd_generational_handle){pool->owner, slot, generation};
}

size_t hnd_generational_list(const hnd_generational *pool,
                             hnd_generational_handle *restrict handles, size_t room) {
    size_t wanted = hnd_min_size(room, hnd_generational_count(pool)), listed = 0;
    for (uint32_t slot = 1; listed < wanted; slot++) {
        handles[listed] = handle_at(pool, slot);
        listed += is_live(pool, slot);
    }
    return listed;
}

/* Downwards, so that the chain hands the slots out again in rising order. */
void hnd_generational_clear(hnd_generational *pool) {
    for (uint32_t slot = (uint32_t)pool->used - 1; hnd_generational_count(pool); slot--)
        if (is_live(pool, slot))
            hnd_generational_destroy(pool, handle_at(pool, slot));
}

#include "generational_batch.inc"

HND_DEFINE_GROWING(hnd_generational)
HND_DEFINE_BATCHES(hnd_generational)
HND_DEFINE_SAVES(hnd_generational)

const hnd_impl hnd_generational_impl = {
    .name = "generational",
    .summary = "owner, slot and 64-bit generation; free chain, newest first; retires",
    .promises = HND_VALIDATES | HND_PREDICTABLE | HND_CHECKS_ANY_OWNER | HND_ZERO_IS_EMPTY |
                HND_TAKES_LIMIT | HND_REUSES_SLOTS,
    .stale_horizon = HND_FOREVER,
    .max_lifetimes = UINT64_MAX,
    .spare_slots = 1,
    .max_slots = HND_GENERATIONAL_MAX_SLOTS,
    HND_SINGLE_CALLS(hnd_generational),
    HND_BATCH_CALLS,
    HND_SAVE_CALLS,
};
