/* compact: a 4-byte handle with a 20-bit slot and a 12-bit generation, which wraps. */
#ifndef HANDLEBENCH_COMPACT_H
#define HANDLEBENCH_COMPACT_H

#include <handlebench/support.h>

HND_BEGIN_DECLS

#define HND_COMPACT_MAX_SLOTS (UINT32_C(1) << 20)
/* The generation is the rest, so generation 1 is HND_COMPACT_MAX_SLOTS. */
#define HND_COMPACT_SLOT_MASK (HND_COMPACT_MAX_SLOTS - 1)

typedef struct {
    uint32_t bits;
} hnd_compact_handle;

/* Not to be copied or moved. */
typedef struct {
    /* Live: the handle. Free: its next generation, with the next free slot in place of its own. */
    uint32_t *entries;
    size_t first_free, free_count, used, capacity;
    hnd_allocator allocator;
} hnd_compact;

hnd_status hnd_compact_init(hnd_compact *pool, const hnd_config *config);
void hnd_compact_release(hnd_compact *pool);
size_t hnd_compact_list(const hnd_compact *pool, hnd_compact_handle *handles, size_t room);
void hnd_compact_clear(hnd_compact *pool);
HND_COLD hnd_status hnd_compact_grow(hnd_compact *pool);

static inline size_t hnd_compact_count(const hnd_compact *pool) {
    return pool->used - pool->free_count;
}

static inline hnd_status hnd_compact_create(hnd_compact *pool, hnd_compact_handle *out) {
    size_t slot = pool->first_free;
    uint32_t generation = HND_COMPACT_MAX_SLOTS;
    if (pool->free_count) {
        generation = pool->entries[slot] & ~HND_COMPACT_SLOT_MASK;
        pool->first_free = pool->entries[slot] & HND_COMPACT_SLOT_MASK;
        pool->free_count--;
    } else {
        hnd_status status = pool->used < pool->capacity ? HND_OK : hnd_compact_grow(pool);
        if (status != HND_OK)
            return status;
        slot = pool->used++;
    }
    out->bits = pool->entries[slot] = generation | (uint32_t)slot;
    return HND_OK;
}

static inline uint32_t hnd_compact_resolve(const hnd_compact *pool, hnd_compact_handle handle) {
    uint32_t slot = handle.bits & HND_COMPACT_SLOT_MASK;
    if (slot >= pool->used)
        return HND_NO_SLOT;
    return hnd_slot_if_equal(pool->entries[slot], handle.bits, slot);
}

static inline hnd_status hnd_compact_destroy(hnd_compact *pool, hnd_compact_handle handle) {
    if (hnd_compact_resolve(pool, handle) == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    uint32_t slot = handle.bits & HND_COMPACT_SLOT_MASK;
    uint32_t generation = handle.bits - slot + HND_COMPACT_MAX_SLOTS;
    /* The last link is never followed. It only has to differ from the slot itself. */
    uint32_t next = pool->free_count ? (uint32_t)pool->first_free : slot ^ 1;
    pool->entries[slot] = (generation ? generation : HND_COMPACT_MAX_SLOTS) | next;
    pool->first_free = slot;
    pool->free_count++;
    return HND_OK;
}

HND_END_DECLS

#endif
