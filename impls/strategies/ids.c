/* ids: count upwards and never issue an ID twice, so a dead handle has nothing to collide with.
 *
 * The price is a hash table from ID to slot. This one is open-addressed, in buckets of one cache
 * line, and at most half full. An ID overflows to the next bucket, and moves back as soon as there
 * is room. So there are no tombstones, long churn leaves the table as good as new, and a dead ID
 * costs one bucket like a live one.
 */
#include <handlebench/ids.h>

#include "glue.h"

enum { CACHE_LINE = 64 };
static_assert(sizeof(hnd_ids_bucket) == CACHE_LINE, "a lookup should touch one line");

static uint64_t buckets_for(uint64_t capacity) {
    return capacity * 2 / HND_IDS_LANES + 1;
}

/* Room to align, the buckets, then the stack of free slots. */
static uint64_t block_size(uint64_t capacity) {
    return (1 + buckets_for(capacity)) * CACHE_LINE + capacity * sizeof(uint32_t);
}

static void empty_table(hnd_ids *pool) {
    hnd_ids_bucket empty = {0};
    for (size_t lane = 0; lane <= HND_IDS_MISS; lane++)
        empty.slots[lane] = HND_NO_SLOT;
    for (size_t i = 0; i < pool->bucket_count; i++)
        pool->buckets[i] = empty;
}

/* Points the pool at a new, empty block. The old one is the caller's to free. */
static hnd_status allocate_table(hnd_ids *pool, size_t capacity) {
    char *block = hnd_resize_array(&pool->allocator, NULL, 0, block_size(capacity), 1);
    if (!block)
        return HND_NO_MEMORY;
    pool->block = block;
    pool->capacity = capacity;
    pool->bucket_count = (size_t)buckets_for(capacity);
    pool->buckets = (hnd_ids_bucket *)(block + (0 - (uintptr_t)block) % CACHE_LINE);
    pool->free_slots = (uint32_t *)(pool->buckets + pool->bucket_count);
    empty_table(pool);
    return HND_OK;
}

hnd_status hnd_ids_init(hnd_ids *pool, const hnd_config *config) {
    if (!config->owner)
        return HND_BAD_CONFIG;
    *pool = (hnd_ids){.owner = config->owner, .allocator = config->allocator};
    return allocate_table(pool, hnd_first_capacity(config->capacity, HND_IDS_MAX_SLOTS));
}

void hnd_ids_release(hnd_ids *pool) {
    hnd_free_array(&pool->allocator, pool->block, (size_t)block_size(pool->capacity), 1);
}

hnd_status hnd_ids_grow(hnd_ids *pool) {
    if (pool->capacity == HND_IDS_MAX_SLOTS)
        return HND_FULL;
    hnd_ids old = *pool;
    if (allocate_table(pool, hnd_next_capacity(old.capacity, HND_IDS_MAX_SLOTS)) != HND_OK)
        return HND_NO_MEMORY;
    for (size_t i = 0; i < old.bucket_count; i++)
        for (size_t lane = 0; lane < HND_IDS_LANES; lane++)
            if (old.buckets[i].ids[lane])
                hnd_ids_insert_far(pool, old.buckets[i].ids[lane], old.buckets[i].slots[lane]);
    memcpy(pool->free_slots, old.free_slots, old.free_count * sizeof *old.free_slots);
    hnd_ids_release(&old);
    return HND_OK;
}

static hnd_ids_bucket *next_bucket(const hnd_ids *pool, hnd_ids_bucket *bucket) {
    return bucket + 1 == pool->buckets + pool->bucket_count ? pool->buckets : bucket + 1;
}

static bool has_overflowed(const hnd_ids_bucket *bucket) {
    return bucket->slots[HND_IDS_MISS] != HND_NO_SLOT;
}

void hnd_ids_insert_far(hnd_ids *pool, uint64_t id, uint32_t slot) {
    hnd_ids_bucket *bucket = hnd_ids_home(pool, id);
    for (; !hnd_ids_put(bucket, id, slot); bucket = next_bucket(pool, bucket))
        bucket->slots[HND_IDS_MISS]--;
}

/* The bucket where the search for `id` stops. There is one, as the table is never full. */
static hnd_ids_bucket *last_bucket(const hnd_ids *pool, uint64_t id) {
    hnd_ids_bucket *bucket = hnd_ids_home(pool, id);
    while (hnd_ids_lane(bucket, id) == HND_IDS_MISS && has_overflowed(bucket))
        bucket = next_bucket(pool, bucket);
    return bucket;
}

uint32_t hnd_ids_find_far(const hnd_ids *pool, uint64_t id) {
    const hnd_ids_bucket *bucket = last_bucket(pool, id);
    return bucket->slots[hnd_ids_lane(bucket, id)];
}

/* Lowers the overflow count of each bucket from `first` up to `end`. */
static void uncount_overflow(hnd_ids *pool, hnd_ids_bucket *first, const hnd_ids_bucket *end) {
    for (; first != end; first = next_bucket(pool, first))
        first->slots[HND_IDS_MISS]++;
}

static size_t distance(const hnd_ids *pool, const hnd_ids_bucket *from, const hnd_ids_bucket *to) {
    return (size_t)(to - from) + (to < from ? pool->bucket_count : 0);
}

/* Moves an ID that overflowed past `hole` back into it, and returns the bucket that it left. */
static hnd_ids_bucket *refill(hnd_ids *pool, hnd_ids_bucket *hole) {
    for (hnd_ids_bucket *at = next_bucket(pool, hole);; at = next_bucket(pool, at))
        for (uint32_t lane = 0; lane < HND_IDS_LANES; lane++) {
            uint64_t id = at->ids[lane];
            if (id && distance(pool, hnd_ids_home(pool, id), at) >= distance(pool, hole, at)) {
                hnd_ids_put(hole, id, hnd_ids_take(at, lane));
                uncount_overflow(pool, hole, at);
                return at;
            }
        }
}

uint32_t hnd_ids_remove_far(hnd_ids *pool, uint64_t id) {
    hnd_ids_bucket *bucket = last_bucket(pool, id);
    uint32_t lane = hnd_ids_lane(bucket, id);
    if (bucket->slots[lane] == HND_NO_SLOT)
        return HND_NO_SLOT;
    uint32_t slot = hnd_ids_take(bucket, lane);
    uncount_overflow(pool, hnd_ids_home(pool, id), bucket);
    while (has_overflowed(bucket))
        bucket = refill(pool, bucket);
    return slot;
}

size_t hnd_ids_list(const hnd_ids *pool, hnd_ids_handle *handles, size_t room) {
    size_t wanted = hnd_min_size(room, hnd_ids_count(pool)), listed = 0;
    uint64_t owner = pool->owner;
    for (const hnd_ids_bucket *bucket = pool->buckets; listed < wanted; bucket++)
        for (size_t lane = 0; lane < HND_IDS_LANES && listed < wanted; lane++) {
            uint64_t id = bucket->ids[lane];
            handles[listed] = (hnd_ids_handle){id, owner};
            listed += id != 0;
        }
    return listed;
}

void hnd_ids_clear(hnd_ids *pool) {
    empty_table(pool);
    pool->used = pool->free_count = 0;
}

#include "ids_batch.inc"
#include "ids_saves.inc"

HND_DEFINE_GROWING(hnd_ids)
HND_DEFINE_BATCHES(hnd_ids)
HND_DEFINE_SAVES(hnd_ids)

const hnd_impl hnd_ids_impl = {
    .name = "ids",
    .summary = "64-bit IDs that are never reused, in an open-addressing hash table",
    .promises = HND_VALIDATES | HND_PREDICTABLE | HND_CHECKS_ANY_OWNER | HND_ZERO_IS_EMPTY |
                HND_REUSES_SLOTS,
    .stale_horizon = HND_FOREVER,
    .max_slots = HND_IDS_MAX_SLOTS,
    HND_SINGLE_CALLS(hnd_ids),
    HND_BATCH_CALLS,
    HND_SAVE_CALLS,
};
