/* generational: reuse slots, and tell their occupants apart by a generation that never repeats.
 *
 * Free slots form a chain through the table, newest first, so destroy needs no memory. A live entry
 * links to itself, which no free one does. A slot that has served its last generation retires.
 */
#include <handlebench/generational.h>

#include "glue.h"

#define MAX_OBJECTS (HND_GENERATIONAL_MAX_SLOTS - 1)

/* The reserved slot 0 is extra, so that 2^n objects fit without the table doubling. */
static hnd_status reserve(hnd_generational *pool, size_t objects) {
    hnd_generational_entry *entries = hnd_resize_array(
        &pool->allocator, pool->entries, pool->capacity, objects + 1, sizeof *entries);
    if (!entries)
        return HND_NO_MEMORY;
    pool->entries = entries;
    pool->capacity = objects + 1;
    return HND_OK;
}

hnd_status hnd_generational_init(hnd_generational *pool, const hnd_config *config) {
    if (!config->owner)
        return HND_BAD_CONFIG;
    *pool = (hnd_generational){.used = 1,
                               .limit = hnd_generation_limit(config, UINT64_MAX),
                               .owner = config->owner,
                               .allocator = config->allocator};
    hnd_status status = reserve(pool, hnd_first_capacity(config->capacity, MAX_OBJECTS));
    if (status == HND_OK)
        pool->entries[0] = (hnd_generational_entry){.link = HND_NO_SLOT};
    return status;
}

void hnd_generational_release(hnd_generational *pool) {
    hnd_free_array(&pool->allocator, pool->entries, pool->capacity, sizeof *pool->entries);
}

hnd_status hnd_generational_grow(hnd_generational *pool) {
    if (pool->capacity == HND_GENERATIONAL_MAX_SLOTS)
        return HND_FULL;
    return reserve(pool, hnd_next_capacity(pool->capacity - 1, MAX_OBJECTS));
}

static hnd_generational_handle handle_at(const hnd_generational *pool, uint32_t slot) {
    return (hnd_generational_handle){pool->owner, slot, pool->entries[slot].generation};
}

size_t hnd_generational_list(const hnd_generational *pool,
                             hnd_generational_handle *restrict handles, size_t room) {
    size_t wanted = hnd_min_size(room, pool->live), listed = 0;
    for (uint32_t slot = 1; listed < wanted; slot++) {
        handles[listed] = handle_at(pool, slot);
        listed += pool->entries[slot].link == slot;
    }
    return listed;
}

/* Downwards, so that the chain hands the slots out again in rising order. */
void hnd_generational_clear(hnd_generational *pool) {
    for (uint32_t slot = (uint32_t)pool->used - 1; pool->live; slot--)
        hnd_generational_destroy(pool, handle_at(pool, slot));
}

HND_DEFINE_GROWING(hnd_generational)

const hnd_impl hnd_generational_impl = {
    .name = "generational",
    .summary = "owner, slot and 64-bit generation; free chain, newest first; retires",
    .promises =
        HND_VALIDATES | HND_CHECKS_OWNER | HND_ZERO_IS_EMPTY | HND_TAKES_LIMIT | HND_REUSES_SLOTS,
    .stale_horizon = HND_FOREVER,
    .max_lifetimes = UINT64_MAX,
    .spare_slots = 1,
    .max_slots = HND_GENERATIONAL_MAX_SLOTS,
    HND_ALL_CALLS(hnd_generational),
};
