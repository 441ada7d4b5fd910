/* fifo: a 4-byte handle with a 24-bit slot and an 8-bit generation, reused oldest first. */
#ifndef HANDLEBENCH_FIFO_H
#define HANDLEBENCH_FIFO_H

#include <handlebench/support.h>

HND_BEGIN_DECLS

#define HND_FIFO_MAX_SLOTS (UINT32_C(1) << 24)
/* The generation is the rest, so generation 1 is HND_FIFO_MAX_SLOTS. */
#define HND_FIFO_SLOT_MASK (HND_FIFO_MAX_SLOTS - 1)
/* A slot is reused only when this many others are waiting behind it. */
enum { HND_FIFO_BACKLOG = 1024 };

typedef struct {
    uint32_t bits;
} hnd_fifo_handle;

/* Not to be copied or moved. */
typedef struct {
    /* Live: the handle. Free: its next generation, with the next in the queue as its slot. */
    uint32_t *entries;
    size_t oldest, newest, waiting, used, capacity;
    hnd_allocator allocator;
} hnd_fifo;

hnd_status hnd_fifo_init(hnd_fifo *pool, const hnd_config *config);
void hnd_fifo_release(hnd_fifo *pool);
size_t hnd_fifo_list(const hnd_fifo *pool, hnd_fifo_handle *handles, size_t room);
void hnd_fifo_clear(hnd_fifo *pool);
HND_COLD hnd_status hnd_fifo_grow(hnd_fifo *pool);

static inline size_t hnd_fifo_count(const hnd_fifo *pool) {
    return pool->used - pool->waiting;
}

static inline hnd_status hnd_fifo_create(hnd_fifo *pool, hnd_fifo_handle *out) {
    size_t slot = pool->oldest;
    uint32_t generation = HND_FIFO_MAX_SLOTS;
    if (pool->waiting > HND_FIFO_BACKLOG) {
        generation = pool->entries[slot] & ~HND_FIFO_SLOT_MASK;
        pool->oldest = pool->entries[slot] & HND_FIFO_SLOT_MASK;
        pool->waiting--;
    } else {
        hnd_status status = pool->used < pool->capacity ? HND_OK : hnd_fifo_grow(pool);
        if (status != HND_OK)
            return status;
        slot = pool->used++;
    }
    out->bits = pool->entries[slot] = generation | (uint32_t)slot;
    return HND_OK;
}

static inline uint32_t hnd_fifo_resolve(const hnd_fifo *pool, hnd_fifo_handle handle) {
    uint32_t slot = handle.bits & HND_FIFO_SLOT_MASK;
    if (slot >= pool->used)
        return HND_NO_SLOT;
    return hnd_slot_if_equal(pool->entries[slot], handle.bits, slot);
}

static inline hnd_status hnd_fifo_destroy(hnd_fifo *pool, hnd_fifo_handle handle) {
    if (hnd_fifo_resolve(pool, handle) == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    uint32_t slot = handle.bits & HND_FIFO_SLOT_MASK;
    uint32_t generation = handle.bits - slot + HND_FIFO_MAX_SLOTS;
    /* The last link is never followed. It only has to differ from the slot itself. */
    pool->entries[slot] = (generation ? generation : HND_FIFO_MAX_SLOTS) | (slot ^ 1);
    if (pool->waiting++)
        pool->entries[pool->newest] = (pool->entries[pool->newest] & ~HND_FIFO_SLOT_MASK) | slot;
    else
        pool->oldest = slot;
    pool->newest = slot;
    return HND_OK;
}

HND_END_DECLS

#endif
