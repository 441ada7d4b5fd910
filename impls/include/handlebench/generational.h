/* generational: owner, slot and a 64-bit generation, with a free chain through the metadata. */
#ifndef HANDLEBENCH_GENERATIONAL_H
#define HANDLEBENCH_GENERATIONAL_H

#include <handlebench/support.h>

HND_BEGIN_DECLS

/* With the reserved slot 0. */
#define HND_GENERATIONAL_MAX_SLOTS UINT32_MAX

typedef struct {
    uint32_t owner, slot;
    uint64_t generation;
} hnd_generational_handle;

/* Packed, because a quarter of a padded table would be padding. */
#pragma pack(push, 4)
typedef struct {
    uint64_t generation;
    /* Live: its own slot. Free: the next free slot, or 0. Retired or reserved: HND_NO_SLOT. */
    uint32_t link;
} hnd_generational_entry;
#pragma pack(pop)

/* Not to be copied or moved. */
typedef struct {
    hnd_generational_entry *entries;
    /* `used` and `capacity` include slot 0. */
    size_t used, capacity, live;
    uint64_t limit;
    uint32_t owner, first_free;
    hnd_allocator allocator;
} hnd_generational;

hnd_status hnd_generational_init(hnd_generational *pool, const hnd_config *config);
void hnd_generational_release(hnd_generational *pool);
size_t hnd_generational_list(const hnd_generational *pool, hnd_generational_handle *handles,
                             size_t room);
void hnd_generational_clear(hnd_generational *pool);
HND_COLD hnd_status hnd_generational_grow(hnd_generational *pool);

static inline size_t hnd_generational_count(const hnd_generational *pool) {
    return pool->live;
}

static inline hnd_status hnd_generational_create(hnd_generational *pool,
                                                 hnd_generational_handle *out) {
    uint32_t slot = pool->first_free;
    if (slot) {
        pool->first_free = pool->entries[slot].link;
    } else {
        hnd_status status = pool->used < pool->capacity ? HND_OK : hnd_generational_grow(pool);
        if (status != HND_OK)
            return status;
        slot = (uint32_t)pool->used++;
        pool->entries[slot].generation = 1;
    }
    pool->entries[slot].link = slot;
    pool->live++;
    out->owner = pool->owner;
    out->slot = slot;
    out->generation = pool->entries[slot].generation;
    return HND_OK;
}

static inline uint32_t hnd_generational_resolve(const hnd_generational *pool,
                                                hnd_generational_handle handle) {
    if (handle.owner != pool->owner || handle.slot >= pool->used)
        return HND_NO_SLOT;
    const hnd_generational_entry *entry = &pool->entries[handle.slot];
    uint32_t slot = hnd_slot_if_equal(entry->link, handle.slot, handle.slot);
    return hnd_slot_if_equal(entry->generation, handle.generation, slot);
}

static inline hnd_status hnd_generational_destroy(hnd_generational *pool,
                                                  hnd_generational_handle handle) {
    if (hnd_generational_resolve(pool, handle) == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    hnd_generational_entry *entry = &pool->entries[handle.slot];
    if (handle.generation == pool->limit) {
        entry->link = HND_NO_SLOT;
    } else {
        entry->generation = handle.generation + 1;
        entry->link = pool->first_free;
        pool->first_free = handle.slot;
    }
    pool->live--;
    return HND_OK;
}

HND_END_DECLS

#endif
