/* Part of ids.c: snapshots and create_at. */
#include "spans.h"

extern const hnd_impl hnd_ids_impl;

/* A run this long does not come about by chance in a table that is half full. */
enum { LONGEST_PROBE = 32 };

hnd_status hnd_ids_snapshot(const hnd_ids *pool, const hnd_allocator *allocator,
                            hnd_snapshot **out) {
    const hnd_span spans[] = {{pool, sizeof *pool},
                              {pool->buckets, pool->bucket_count * sizeof *pool->buckets},
                              {pool->free_slots, pool->free_count * sizeof *pool->free_slots}};
    return hnd_snapshot_spans(&hnd_ids_impl, spans, 3, allocator, out);
}

/* Where an ID lies depends on the size of the table, so that is restored too. */
hnd_status hnd_ids_restore(hnd_ids *pool, const hnd_snapshot *snapshot) {
    const hnd_ids *saved = hnd_snapshot_pool(snapshot, &hnd_ids_impl);
    if (!saved || saved->owner != pool->owner)
        return HND_BAD_CONFIG;
    if (saved->capacity != pool->capacity) {
        hnd_ids old = *pool;
        if (allocate_table(pool, saved->capacity) != HND_OK)
            return HND_NO_MEMORY;
        hnd_ids_release(&old);
    }
    const void *stack =
        hnd_read_span(pool->buckets, saved + 1, pool->bucket_count * sizeof *pool->buckets);
    hnd_read_span(pool->free_slots, stack, saved->free_count * sizeof *pool->free_slots);
    pool->free_count = saved->free_count;
    pool->used = saved->used;
    pool->last_id = saved->last_id;
    return HND_OK;
}

/* A save lists IDs in the order of a larger table, so they all arrive at one end of this one, and
   loading would be quadratic. A long probe shows that, and the table then grows ahead of its count.
   It need not be larger than the other pool's, which never held more objects than it had IDs. */
static bool is_crowded(const hnd_ids *pool, uint64_t id) {
    return distance(pool, hnd_ids_home(pool, id), last_bucket(pool, id)) > LONGEST_PROBE &&
           pool->capacity < pool->last_id && pool->capacity < HND_IDS_MAX_SLOTS;
}

hnd_status hnd_ids_create_at(hnd_ids *pool, hnd_ids_handle handle) {
    if (handle.owner != pool->owner || !handle.id)
        return HND_NOT_ALIVE;
    if (hnd_ids_resolve(pool, handle) != HND_NO_SLOT)
        return HND_TAKEN;
    if (hnd_ids_count(pool) == pool->capacity || is_crowded(pool, handle.id)) {
        hnd_status status = hnd_ids_grow(pool);
        if (status != HND_OK)
            return status;
    }
    hnd_ids_insert_far(pool, handle.id, hnd_ids_take_slot(pool));
    if (handle.id > pool->last_id)
        pool->last_id = handle.id;
    return HND_OK;
}
