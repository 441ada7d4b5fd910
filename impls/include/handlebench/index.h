/* index: the handle is the slot. A dead handle finds whichever object has that slot next. */
#ifndef HANDLEBENCH_INDEX_H
#define HANDLEBENCH_INDEX_H

#include <handlebench/support.h>

HND_BEGIN_DECLS

#define HND_INDEX_MAX_SLOTS UINT32_MAX

typedef struct {
    uint32_t slot;
} hnd_index_handle;

/* Not to be copied or moved. */
typedef struct {
    /* Live: its own slot. Free: the next free slot, or HND_NO_SLOT. */
    uint32_t *links;
    size_t first_free, used, capacity, live;
    hnd_allocator allocator;
} hnd_index;

hnd_status hnd_index_init(hnd_index *pool, const hnd_config *config);
void hnd_index_release(hnd_index *pool);
size_t hnd_index_list(const hnd_index *pool, hnd_index_handle *handles, size_t room);
void hnd_index_clear(hnd_index *pool);
HND_COLD hnd_status hnd_index_grow(hnd_index *pool);

static inline size_t hnd_index_count(const hnd_index *pool) {
    return pool->live;
}

static inline hnd_status hnd_index_create(hnd_index *pool, hnd_index_handle *out) {
    size_t slot = pool->first_free;
    if (slot != HND_NO_SLOT) {
        pool->first_free = pool->links[slot];
    } else {
        hnd_status status = pool->used < pool->capacity ? HND_OK : hnd_index_grow(pool);
        if (status != HND_OK)
            return status;
        slot = pool->used++;
    }
    out->slot = pool->links[slot] = (uint32_t)slot;
    pool->live++;
    return HND_OK;
}

static inline uint32_t hnd_index_resolve(const hnd_index *pool, hnd_index_handle handle) {
    if (handle.slot >= pool->used)
        return HND_NO_SLOT;
    return hnd_slot_if_equal(pool->links[handle.slot], handle.slot, handle.slot);
}

static inline hnd_status hnd_index_destroy(hnd_index *pool, hnd_index_handle handle) {
    if (hnd_index_resolve(pool, handle) == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    pool->links[handle.slot] = (uint32_t)pool->first_free;
    pool->first_free = handle.slot;
    pool->live--;
    return HND_OK;
}

HND_END_DECLS

#endif
