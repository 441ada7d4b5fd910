/* Part of bitmap.c: snapshots and create_at. */
#include "spans.h"

extern const hnd_impl hnd_bitmap_impl;

hnd_status hnd_bitmap_snapshot(const hnd_bitmap *pool, const hnd_allocator *allocator,
                               hnd_snapshot **out) {
    const hnd_span block = {pool, (size_t)block_size(pool->capacity)};
    return hnd_snapshot_spans(&hnd_bitmap_impl, &block, 1, allocator, out);
}

hnd_status hnd_bitmap_restore(hnd_bitmap *pool, const hnd_snapshot *snapshot) {
    const hnd_bitmap *saved = hnd_snapshot_pool(snapshot, &hnd_bitmap_impl);
    if (!saved || saved->capacity != pool->capacity || saved->limit != pool->limit)
        return HND_BAD_CONFIG;
    hnd_allocator allocator = pool->allocator;
    hnd_read_span(pool, saved, (size_t)block_size(pool->capacity));
    pool->allocator = allocator;
    return HND_OK;
}

hnd_status hnd_bitmap_create_at(hnd_bitmap *pool, hnd_bitmap_handle handle) {
    if (handle.index >= pool->capacity || !handle.generation || handle.generation > pool->limit)
        return HND_NOT_ALIVE;
    uint32_t *generation = &hnd_bitmap_generations(pool)[handle.index];
    if (hnd_bitmap_words(pool)[handle.index / 64] >> handle.index % 64 & 1)
        return *generation ? HND_TAKEN : HND_NOT_ALIVE;
    if (handle.generation < *generation)
        return HND_NOT_ALIVE;
    *generation = handle.generation;
    pool->live++;
    uint32_t level = 0;
    for (uint32_t bit = handle.index; level < pool->levels; level++, bit /= 64)
        if ((level_words(pool, level)[bit / 64] |= UINT64_C(1) << bit % 64) != UINT64_MAX)
            break;
    if (level > 0)
        find_lowest_word(pool);
    return HND_OK;
}
