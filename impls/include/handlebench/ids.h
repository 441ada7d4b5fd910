/* ids: an ID is never issued twice, and a hash table maps the live ones to recycled slots. */
#ifndef HANDLEBENCH_IDS_H
#define HANDLEBENCH_IDS_H

#include <handlebench/snapshot.h>
#include <handlebench/support.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

HND_BEGIN_DECLS

/* Values from here up mean "not in this bucket". */
#define HND_IDS_MAX_SLOTS UINT32_C(0x80000000)
/* Lane HND_IDS_MISS holds no ID: it is where a search that matches nothing ends up. */
enum { HND_IDS_LANES = 5, HND_IDS_MISS = HND_IDS_LANES };

typedef struct {
    uint64_t id;
    uint64_t owner;
} hnd_ids_handle;

/* One cache line. An empty lane holds ID 0 and HND_NO_SLOT. */
typedef struct {
    uint64_t ids[HND_IDS_LANES];
    /* The last is HND_NO_SLOT less the number of live IDs that found this bucket full and went on,
       so one load answers a hit, a miss and "look further". */
    uint32_t slots[HND_IDS_LANES + 1];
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

/* See <handlebench/snapshot.h>. */
hnd_status hnd_ids_snapshot(const hnd_ids *pool, const hnd_allocator *allocator,
                            hnd_snapshot **out);
hnd_status hnd_ids_restore(hnd_ids *pool, const hnd_snapshot *snapshot);
hnd_status hnd_ids_create_at(hnd_ids *pool, hnd_ids_handle handle);

/* The single calls in order. The first two return how many were made, and how many were alive. */
size_t hnd_ids_create_batch(hnd_ids *pool, hnd_ids_handle *handles, size_t n);
size_t hnd_ids_destroy_batch(hnd_ids *pool, const hnd_ids_handle *handles, size_t n);
void hnd_ids_resolve_batch(const hnd_ids *pool, const hnd_ids_handle *handles, uint32_t *slots,
                           size_t n);

/* Slow paths of the functions below. The last three are for a bucket that has overflowed. */
HND_COLD hnd_status hnd_ids_grow(hnd_ids *pool);
HND_OUT_OF_LINE void hnd_ids_insert_far(hnd_ids *pool, uint64_t id, uint32_t slot);
HND_OUT_OF_LINE uint32_t hnd_ids_find_far(const hnd_ids *pool, uint64_t id);
HND_OUT_OF_LINE uint32_t hnd_ids_remove_far(hnd_ids *pool, uint64_t id);

static inline size_t hnd_ids_count(const hnd_ids *pool) {
    return pool->used - pool->free_count;
}

/* Multiples of the golden ratio spread a run of IDs more evenly than a random hash would. */
static inline hnd_ids_bucket *hnd_ids_home(const hnd_ids *pool, uint64_t id) {
    uint64_t hash = (id * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    return &pool->buckets[(hash * pool->bucket_count) >> 32];
}

/* The first lane that holds `id`, or HND_IDS_MISS. No branch: the lane cannot be predicted. */
static inline uint32_t hnd_ids_lane(const hnd_ids_bucket *bucket, uint64_t id) {
#ifdef __SSE2__
    /* SSE2 compares only halves. Each shrinks to a byte, and both bytes of a lane must be set. */
    const __m128i *pairs = (const __m128i *)bucket, wanted = _mm_set1_epi64x((long long)id);
    __m128i first =
        _mm_packs_epi32(_mm_cmpeq_epi32(pairs[0], wanted), _mm_cmpeq_epi32(pairs[1], wanted));
    __m128i last = _mm_cmpeq_epi32(pairs[2], wanted);
    __m128i both =
        _mm_cmpeq_epi16(_mm_packs_epi16(first, _mm_packs_epi32(last, last)), _mm_set1_epi16(-1));
    return hnd_lowest_bit((uint32_t)_mm_movemask_epi8(both) | 1u << 2 * HND_IDS_MISS) / 2;
#else
    uint32_t matches = 1u << HND_IDS_MISS;
    for (int lane = 0; lane < HND_IDS_LANES; lane++)
        matches |= (uint32_t)(bucket->ids[lane] == id) << lane;
    return hnd_lowest_bit(matches);
#endif
}

/* False when the bucket is full. */
static inline bool hnd_ids_put(hnd_ids_bucket *bucket, uint64_t id, uint32_t slot) {
    uint32_t lane = hnd_ids_lane(bucket, 0);
    if (lane >= HND_IDS_MISS)
        return false;
    bucket->ids[lane] = id;
    bucket->slots[lane] = slot;
    return true;
}

static inline uint32_t hnd_ids_take(hnd_ids_bucket *bucket, uint32_t lane) {
    uint32_t slot = bucket->slots[lane];
    bucket->ids[lane] = 0;
    bucket->slots[lane] = HND_NO_SLOT;
    return slot;
}

static inline uint32_t hnd_ids_take_slot(hnd_ids *pool) {
    return pool->free_count ? pool->free_slots[--pool->free_count] : (uint32_t)pool->used++;
}

static inline hnd_status hnd_ids_create(hnd_ids *pool, hnd_ids_handle *out) {
    if (pool->last_id == UINT64_MAX)
        return HND_FULL;
    if (!pool->free_count && pool->used == pool->capacity) {
        hnd_status status = hnd_ids_grow(pool);
        if (status != HND_OK)
            return status;
    }
    uint32_t slot = hnd_ids_take_slot(pool);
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
    uint32_t slot = home->slots[hnd_ids_lane(home, handle.id)];
    bool further = slot >= HND_IDS_MAX_SLOTS && slot != HND_NO_SLOT;
    return further ? hnd_ids_find_far(pool, handle.id) : slot;
}

static inline hnd_status hnd_ids_destroy(hnd_ids *pool, hnd_ids_handle handle) {
    if (handle.owner != pool->owner)
        return HND_NOT_ALIVE;
    hnd_ids_bucket *home = hnd_ids_home(pool, handle.id);
    uint32_t lane = hnd_ids_lane(home, handle.id);
    uint32_t slot = lane < HND_IDS_MISS && home->slots[HND_IDS_MISS] == HND_NO_SLOT
                        ? hnd_ids_take(home, lane)
                        : hnd_ids_remove_far(pool, handle.id);
    if (slot == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    pool->free_slots[pool->free_count++] = slot;
    return HND_OK;
}

HND_END_DECLS

#endif
