/* Part of generational.c: snapshots and create_at. */
#include "spans.h"

extern const hnd_impl hnd_generational_impl;

static size_t generation_bytes(const hnd_generational *pool) {
    return (pool->by_slot ? pool->used : pool->stacked) * sizeof *pool->generations;
}

hnd_status hnd_generational_snapshot(const hnd_generational *pool, const hnd_allocator *allocator,
                                     hnd_snapshot **out) {
    const hnd_span spans[] = {{pool, sizeof *pool},
                              {pool->tags, pool->used * sizeof *pool->tags},
                              {pool->generations, generation_bytes(pool)}};
    return hnd_snapshot_spans(&hnd_generational_impl, spans, 3, allocator, out);
}

hnd_status hnd_generational_restore(hnd_generational *pool, const hnd_snapshot *snapshot) {
    const hnd_generational *saved = hnd_snapshot_pool(snapshot, &hnd_generational_impl);
    if (!saved || saved->owner != pool->owner || saved->limit != pool->limit)
        return HND_BAD_CONFIG;
    if (saved->used > pool->capacity && reserve(pool, saved->capacity) != HND_OK)
        return HND_NO_MEMORY;
    hnd_generational restored = *saved;
    restored.tags = pool->tags;
    restored.generations = pool->generations;
    restored.capacity = pool->capacity;
    restored.tag_capacity = pool->tag_capacity;
    restored.allocator = pool->allocator;
    const void *generations =
        hnd_read_span(pool->tags, saved + 1, saved->used * sizeof *pool->tags);
    hnd_read_span(pool->generations, generations, generation_bytes(saved));
    *pool = restored;
    make_room_for_links(pool);
    set_ends(pool);
    return HND_OK;
}

/* Finding the slot on the chain would make a load quadratic. So the whole chain is dropped, and the
   next create links the free slots again. */
hnd_status hnd_generational_create_at(hnd_generational *pool, hnd_generational_handle handle) {
    if (handle.owner != pool->owner || !handle.slot || handle.slot > MAX_OBJECTS ||
        !handle.generation || handle.generation > pool->limit)
        return HND_NOT_ALIVE;
    if (handle.slot < pool->used && is_live(pool, handle.slot))
        return HND_TAKEN;
    if (handle.slot >= pool->capacity &&
        reserve(pool, hnd_capacity_for(handle.slot, pool->capacity - 1, MAX_OBJECTS) + 1) != HND_OK)
        return HND_NO_MEMORY;
    arrange_by_slot(pool);
    if (handle.slot < pool->used && handle.generation <= generation_of(pool, handle.slot))
        return HND_NOT_ALIVE;
    for (; pool->used <= handle.slot; pool->used++, pool->idle++) {
        pool->tags[pool->used] = ~UINT32_C(0);
        keep_generation(pool, pool->used, 0);
    }
    occupy(pool, handle.slot, handle.generation);
    pool->idle--;
    pool->first_free = 0;
    pool->loading = true;
    return HND_OK;
}

/* Chains the free slots with the lowest first, and goes back to a stack if all generations are
   short. */
static void finish_loading(hnd_generational *pool) {
    bool all_short = true;
    for (uint32_t slot = 1; slot < pool->used; slot++)
        all_short &=
            pool->tags[slot] <= pool->short_limit || generation_of(pool, slot) < pool->short_limit;
    for (uint32_t slot = 1; all_short && slot < pool->used; slot++)
        pool->generations[slot].high = pool->generations[slot].low;
    pool->first_free = 0;
    for (uint32_t slot = (uint32_t)pool->used - 1; slot > 0; slot--) {
        uint64_t last = all_short ? pool->generations[slot].high : generation_of(pool, slot);
        if (is_live(pool, slot) || last == pool->limit)
            continue;
        pool->tags[slot] = ~(uint32_t)pool->first_free;
        pool->first_free = slot;
        if (all_short)
            pool->generations[pool->stacked++].low = (uint32_t)last;
    }
    pool->idle -= pool->stacked;
    pool->by_slot = !all_short;
    pool->loading = false;
    set_ends(pool);
}
