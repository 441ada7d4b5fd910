/* ids: an ID is never issued twice, and a hash table maps the live ones to recycled slots. */
#ifndef HANDLEBENCH_IDS_H
#define HANDLEBENCH_IDS_H

#include <handlebench/support.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HND_IDS_MAX_SLOTS UINT32_MAX
enum { HND_IDS_LANES = 5 };

typedef struct {
    uint64_t id;
    uint64_t owner;
} hnd_ids_handle;

/* One cache line. An empty lane holds ID 0 and HND_NO_SLOT. */
typedef struct {
    uint64_t ids[HND_IDS_LANES];
    uint32_t slots[HND_IDS_LANES];
    /* Live IDs that found this bucket full and went on. A search stops where there are none. */
    uint32_t passed;
} hnd_ids_bucket;

/* Not to be copied or moved. */
typedef struct {
    hnd_ids_bucket *buckets;
    uint32_t *free_slots;
    size_t bucket_count, free_count, used, capacity;
    uint64_t last_id, owner;
    void *block;
    hnd_allocator allocator;
} hnd_ids;

hnd_status hnd_ids_init(hnd_ids *pool, const hnd_config *config);
void hnd_ids_release(hnd_ids *pool);
size_t hnd_ids_list(const hnd_ids *pool, hnd_ids_handle *handles, size_t room);
void hnd_ids_clear(hnd_ids *pool);

/* Slow paths of the functions below. The last three are for an ID outside its home bucket. */
HND_COLD hnd_status hnd_ids_grow(hnd_ids *pool);
void hnd_ids_insert_far(hnd_ids *pool, uint64_t id, uint32_t slot);
uint32_t hnd_ids_find_far(const hnd_ids *pool, uint64_t id);
uint32_t hnd_ids_remove_far(hnd_ids *pool, uint64_t id);

static inline size_t hnd_ids_count(const hnd_ids *pool) {
    return pool->used - pool->free_count;
}

/* Multiples of the golden ratio spread a run of IDs more evenly than a random hash would. */
static inline hnd_ids_bucket *hnd_ids_home(const hnd_ids *pool, uint64_t id) {
    uint64_t hash = (id * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    return &pool->buckets[(hash * pool->bucket_count) >> 32];
}

/* The lane that holds `id`, if any does. Written to compile to conditional moves. */
static inline size_t hnd_ids_lane(const hnd_ids_bucket *bucket, uint64_t id) {
    size_t lane = bucket->ids[1] == id;
    for (size_t i = 2; i < HND_IDS_LANES; i++)
        lane = bucket->ids[i] == id ? i : lane;
    return lane;
}

/* False when the bucket is full. */
static inline bool hnd_ids_put(hnd_ids_bucket *bucket, uint64_t id, uint32_t slot) {
    size_t lane = hnd_ids_lane(bucket, 0);
    if (bucket->ids[lane] != 0)
        return false;
    bucket->ids[lane] = id;
    bucket->slots[lane] = slot;
    return true;
}

static inline uint32_t hnd_ids_get(const hnd_ids_bucket *bucket, uint64_t id) {
    size_t lane = hnd_ids_lane(bucket, id);
    return hnd_slot_if(bucket->ids[lane] == id, bucket->slots[lane]);
}

/* As hnd_ids_get, and empties the lane. */
static inline uint32_t hnd_ids_take(hnd_ids_bucket *bucket, uint64_t id) {
    size_t lane = hnd_ids_lane(bucket, id);
    if (bucket->ids[lane] != id)
        return HND_NO_SLOT;
    uint32_t slot = bucket->slots[lane];
    bucket->ids[lane] = 0;
    bucket->slots[lane] = HND_NO_SLOT;
    return slot;
}

static inline hnd_status hnd_ids_create(hnd_ids *pool, hnd_ids_handle *out) {
    if (pool->last_id == UINT64_MAX)
        return HND_FULL;
    if (!pool->free_count && pool->used == pool->capacity) {
        hnd_status status = hnd_ids_grow(pool);
        if (status != HND_OK)
            return status;
    }
    uint32_t slot =
        pool->free_count ? pool->free_slots[--pool->free_count] : (uint32_t)pool->used++;
    uint64_t id = ++pool->last_id;
    if (!hnd_ids_put(hnd_ids_home(pool, id), id, slot))
        hnd_ids_insert_far(pool, id, slot);
    out->id = id;
    out->owner = pool->owner;
    return HND_OK;
}

static inline uint32_t hnd_ids_resolve(const hnd_ids *pool, hnd_ids_handle handle) {
    if (handle.owner != pool->owner)
        return HND_NO_SLOT;
    const hnd_ids_bucket *home = hnd_ids_home(pool, handle.id);
    uint32_t slot = hnd_ids_get(home, handle.id);
    /* One rare branch for "not here, and some have passed", where two would mispredict. */
    uint32_t missing = 0 - (uint32_t)(slot == HND_NO_SLOT);
    return missing & home->passed ? hnd_ids_find_far(pool, handle.id) : slot;
}

static inline hnd_status hnd_ids_destroy(hnd_ids *pool, hnd_ids_handle handle) {
    if (handle.owner != pool->owner)
        return HND_NOT_ALIVE;
    uint32_t slot = hnd_ids_take(hnd_ids_home(pool, handle.id), handle.id);
    if (slot == HND_NO_SLOT)
        slot = hnd_ids_remove_far(pool, handle.id);
    if (slot == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    pool->free_slots[pool->free_count++] = slot;
    return HND_OK;
}

#ifdef __cplusplus
}
#endif

#endif
