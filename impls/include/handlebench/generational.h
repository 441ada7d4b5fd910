/* generational: owner, slot and a 64-bit generation, with a free chain through the slots' tags. */
#ifndef HANDLEBENCH_GENERATIONAL_H
#define HANDLEBENCH_GENERATIONAL_H

#include <handlebench/snapshot.h>
#include <handlebench/support.h>

HND_BEGIN_DECLS

/* With the reserved slot 0. */
#define HND_GENERATIONAL_MAX_SLOTS UINT32_MAX

typedef struct {
    uint32_t owner, slot;
    uint64_t generation;
} hnd_generational_handle;

typedef struct {
    uint32_t low, high;
} hnd_generational_halves;

/* Not to be copied or moved. */
typedef struct {
    /* Live: the generation, if it is short: at most `short_limit`. Otherwise a link with its bits
       inverted, which is always more than that. A live slot links to itself, a free one to the next
       free slot, and the last free one or a retired one to 0. */
    uint32_t *tags;
    /* The generations that are not in the tags. While all are short, this is a stack with one for
       each slot on the chain. After that it is indexed `by_slot`, and the two ends below are 0,
       which sends create and destroy down their slow paths. */
    hnd_generational_halves *generations;
    size_t first_free, stacked, slot_end, generation_end;
    /* These count slot 0 too. `idle` slots are neither live nor stacked. */
    size_t used, idle, capacity, tag_capacity;
    uint64_t limit;
    uint32_t short_limit, owner;
    /* While `loading`, create_at has left free slots off the chain. */
    bool by_slot, loading;
    hnd_allocator allocator;
} hnd_generational;

hnd_status hnd_generational_init(hnd_generational *pool, const hnd_config *config);
void hnd_generational_release(hnd_generational *pool);
size_t hnd_generational_list(const hnd_generational *pool, hnd_generational_handle *handles,
                             size_t room);
void hnd_generational_clear(hnd_generational *pool);
HND_COLD hnd_status hnd_generational_grow(hnd_generational *pool);

/* See <handlebench/snapshot.h>. */
hnd_status hnd_generational_snapshot(const hnd_generational *pool, const hnd_allocator *allocator,
                                     hnd_snapshot **out);
hnd_status hnd_generational_restore(hnd_generational *pool, const hnd_snapshot *snapshot);
hnd_status hnd_generational_create_at(hnd_generational *pool, hnd_generational_handle handle);

/* The single calls in order. The first two return how many were made, and how many were alive. */
size_t hnd_generational_create_batch(hnd_generational *pool, hnd_generational_handle *handles,
                                     size_t n);
size_t hnd_generational_destroy_batch(hnd_generational *pool,
                                      const hnd_generational_handle *handles, size_t n);
void hnd_generational_resolve_batch(const hnd_generational *pool,
                                    const hnd_generational_handle *handles, uint32_t *slots,
                                    size_t n);

/* The slow paths: for growth, retirement, loading and long generations. */
HND_OUT_OF_LINE hnd_status hnd_generational_create_slowly(hnd_generational *pool,
                                                          hnd_generational_handle *out);
HND_OUT_OF_LINE hnd_status hnd_generational_destroy_slowly(hnd_generational *pool,
                                                           hnd_generational_handle handle);

static inline size_t hnd_generational_count(const hnd_generational *pool) {
    return pool->used - pool->stacked - pool->idle;
}

static inline hnd_status hnd_generational_create(hnd_generational *pool,
                                                 hnd_generational_handle *out) {
    size_t slot = pool->first_free;
    uint32_t generation = 1;
    if (pool->stacked) {
        generation += pool->generations[--pool->stacked].low;
        pool->first_free = ~pool->tags[slot];
    } else if (!HND_RARELY(pool->used >= pool->slot_end)) {
        slot = pool->used++;
    } else {
        hnd_generational_handle made; /* So that *out need not be in memory. */
        hnd_status status = hnd_generational_create_slowly(pool, &made);
        if (status == HND_OK)
            *out = made;
        return status;
    }
    pool->tags[slot] = generation;
    out->owner = pool->owner;
    out->slot = (uint32_t)slot;
    out->generation = generation;
    return HND_OK;
}

/* No tag is 0, so a handle with generation 0 needs no test of its own. */
static inline uint32_t hnd_generational_resolve(const hnd_generational *pool,
                                                hnd_generational_handle handle) {
    const uint32_t *tags = pool->tags;
    uint32_t owner = pool->owner, short_limit = pool->short_limit;
    if (HND_RARELY(handle.slot >= pool->used) || HND_RARELY(handle.owner != owner))
        return HND_NO_SLOT;
    if (!HND_RARELY(handle.generation > short_limit))
        return hnd_slot_if_equal(tags[handle.slot], handle.generation, handle.slot);
    if (!handle.slot || tags[handle.slot] != ~handle.slot)
        return HND_NO_SLOT;
    hnd_generational_halves kept = pool->generations[handle.slot];
    return hnd_slot_if_equal((uint64_t)kept.high << 32 | kept.low, handle.generation, handle.slot);
}

/* Destroy's usual case. False, with no change, for any other. */
static inline bool hnd_generational_push(hnd_generational *pool, hnd_generational_handle handle) {
    uint32_t *tags = pool->tags;
    hnd_generational_halves *stack = pool->generations;
    if (HND_RARELY(handle.slot >= pool->used) || HND_RARELY(handle.owner != pool->owner) ||
        HND_RARELY(handle.generation >= pool->generation_end) ||
        HND_RARELY(tags[handle.slot] != handle.generation))
        return false;
    stack[pool->stacked++].low = (uint32_t)handle.generation;
    tags[handle.slot] = ~(uint32_t)pool->first_free;
    pool->first_free = handle.slot;
    return true;
}

static inline hnd_status hnd_generational_destroy(hnd_generational *pool,
                                                  hnd_generational_handle handle) {
    return hnd_generational_push(pool, handle) ? HND_OK
                                               : hnd_generational_destroy_slowly(pool, handle);
}

HND_END_DECLS

#endif
