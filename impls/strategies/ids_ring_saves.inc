/* Part of ids_ring.c: snapshots and create_at. */
#include "spans.h"

extern const hnd_impl hnd_ids_ring_impl;

/* The block, up to the top of its stack. */
static size_t bytes_in_use(const hnd_ids_ring *pool) {
    return (size_t)((char *)(pool->free_slots + pool->free_count) - (char *)pool->cells);
}

hnd_status hnd_ids_ring_snapshot(const hnd_ids_ring *pool, const hnd_allocator *allocator,
                                 hnd_snapshot **out) {
    const hnd_span spans[] = {{pool, sizeof *pool}, {pool->cells, bytes_in_use(pool)}};
    return hnd_snapshot_spans(&hnd_ids_ring_impl, spans, 2, allocator, out);
}

/* Which IDs are skipped depends on the size of the table, so that is restored too. */
hnd_status hnd_ids_ring_restore(hnd_ids_ring *pool, const hnd_snapshot *snapshot) {
    const hnd_ids_ring *saved = hnd_snapshot_pool(snapshot, &hnd_ids_ring_impl);
    if (!saved || saved->owner != pool->owner)
        return HND_BAD_CONFIG;
    if (saved->mask != pool->mask) {
        hnd_ids_ring old = *pool;
        if (allocate_table(pool, (uint64_t)saved->mask + 1) != HND_OK)
            return HND_NO_MEMORY;
        hnd_ids_ring_release(&old);
    }
    pool->free_count = saved->free_count;
    pool->used = saved->used;
    pool->base = saved->base;
    pool->reserved = saved->reserved;
    hnd_read_span(pool->cells, saved + 1, bytes_in_use(pool));
    return HND_OK;
}

/* The fewest cells that have room for one more, and tell `id` from the ID that has its cell. IDs
   that were alive together in another pool never need more than that pool had. */
static uint64_t cells_to_fit(const hnd_ids_ring *pool, uint64_t id) {
    size_t cell = (size_t)(id & pool->mask);
    uint64_t cells = (uint64_t)pool->mask + 1;
    if (pool->cells[cell] == HND_IDS_RING_EMPTY)
        return hnd_ids_ring_count(pool) == pool->capacity ? 2 * cells : cells;
    uint32_t first_difference = hnd_lowest_bit(id ^ id_in(pool, cell));
    return UINT64_C(2) << hnd_min_size(first_difference, 32);
}

hnd_status hnd_ids_ring_create_at(hnd_ids_ring *pool, hnd_ids_ring_handle handle) {
    if (handle.owner != pool->owner || !handle.id)
        return HND_NOT_ALIVE;
    if (hnd_ids_ring_resolve(pool, handle) != HND_NO_SLOT)
        return HND_TAKEN;
    uint64_t cells = cells_to_fit(pool, handle.id);
    hnd_status status = cells - 1 > pool->mask ? grow(pool, cells) : HND_OK;
    if (status != HND_OK)
        return status;
    /* This pool's own IDs will start with the next 64, so it gives back those that it had reserved.
     */
    for (; pool->reserved; pool->reserved &= pool->reserved - 1)
        hnd_ids_ring_vacate(pool, (pool->base + hnd_lowest_bit(pool->reserved)) & pool->mask);
    if (handle.id > pool->base)
        pool->base = handle.id / 64 * 64;
    hnd_ids_ring_put(pool, handle.id);
    claim(pool, (size_t)(handle.id & pool->mask) / 64, UINT64_C(1) << handle.id % 64);
    return HND_OK;
}
