/* packed: an 8-byte handle checked against a 4-byte tag, with free slots on a stack to the side. */
#ifndef HANDLEBENCH_PACKED_H
#define HANDLEBENCH_PACKED_H

#include <handlebench/support.h>

#ifdef __cplusplus
extern "C" {
#endif

/* So that a slot, and the one past the last, is also a signed 32-bit index for a vector gather. */
#define HND_PACKED_MAX_SLOTS UINT32_C(0x7fffffff)
/* One for each odd tag. */
#define HND_PACKED_MAX_LIFETIMES UINT32_C(0x80000000)

typedef struct {
    uint32_t slot, tag;
} hnd_packed_handle;

/* Not to be copied or moved. The counts are size_t so that no store to a tag can alias them. */
typedef struct {
    /* Odd while live, and raised by create and by destroy. tags[used] is always 0. */
    uint32_t *tags;
    uint32_t *free_slots;
    size_t free_count, used, capacity, retired, last_tag;
    hnd_allocator allocator;
} hnd_packed;

hnd_status hnd_packed_init(hnd_packed *pool, const hnd_config *config);
void hnd_packed_release(hnd_packed *pool);
size_t hnd_packed_list(const hnd_packed *pool, hnd_packed_handle *handles, size_t room);
void hnd_packed_clear(hnd_packed *pool);
HND_COLD hnd_status hnd_packed_grow(hnd_packed *pool);

static inline size_t hnd_packed_count(const hnd_packed *pool) {
    return pool->used - pool->free_count - pool->retired;
}

static inline hnd_status hnd_packed_create(hnd_packed *pool, hnd_packed_handle *out) {
    uint32_t slot;
    if (pool->free_count) {
        slot = pool->free_slots[--pool->free_count];
    } else {
        hnd_status status = pool->used < pool->capacity ? HND_OK : hnd_packed_grow(pool);
        if (status != HND_OK)
            return status;
        slot = (uint32_t)pool->used++;
        pool->tags[pool->used] = 0;
    }
    out->tag = ++pool->tags[slot];
    out->slot = slot;
    return HND_OK;
}

/* A slot out of range reads the even tag past the end, so there is no branch at all. */
static inline uint32_t hnd_packed_resolve(const hnd_packed *pool, hnd_packed_handle handle) {
    uint32_t tag = pool->tags[hnd_min_size(handle.slot, pool->used)];
    return hnd_slot_if((tag == handle.tag) & tag, handle.slot);
}

static inline hnd_status hnd_packed_destroy(hnd_packed *pool, hnd_packed_handle handle) {
    if (handle.slot >= pool->used || pool->tags[handle.slot] != handle.tag || !(handle.tag & 1))
        return HND_NOT_ALIVE;
    pool->tags[handle.slot] = handle.tag + 1;
    if (handle.tag == pool->last_tag)
        pool->retired++;
    else
        pool->free_slots[pool->free_count++] = handle.slot;
    return HND_OK;
}

#ifdef __cplusplus
}
#endif

#endif
