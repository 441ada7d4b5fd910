/* dense: a sparse table by slot, and a packed array of the live handles. */
#ifndef HANDLEBENCH_DENSE_H
#define HANDLEBENCH_DENSE_H

#include <handlebench/support.h>

HND_BEGIN_DECLS

#define HND_DENSE_MAX_SLOTS UINT32_MAX

typedef struct {
    uint32_t slot, generation;
} hnd_dense_handle;

typedef struct {
    uint32_t position, generation;
} hnd_dense_entry;

/* Not to be copied or moved. */
typedef struct {
    hnd_dense_entry *entries;
    /* The first `live` are the live handles, which a caller may read in place. The rest, up to
       `used`, are those that will be issued next. */
    hnd_dense_handle *handles;
    size_t live, used, capacity;
    hnd_allocator allocator;
} hnd_dense;

hnd_status hnd_dense_init(hnd_dense *pool, const hnd_config *config);
void hnd_dense_release(hnd_dense *pool);
size_t hnd_dense_list(const hnd_dense *pool, hnd_dense_handle *handles, size_t room);
void hnd_dense_clear(hnd_dense *pool);
HND_COLD hnd_status hnd_dense_grow(hnd_dense *pool);

static inline size_t hnd_dense_count(const hnd_dense *pool) {
    return pool->live;
}

static inline hnd_status hnd_dense_create(hnd_dense *pool, hnd_dense_handle *out) {
    if (pool->live == pool->used) {
        hnd_status status = pool->used < pool->capacity ? HND_OK : hnd_dense_grow(pool);
        if (status != HND_OK)
            return status;
        uint32_t slot = (uint32_t)pool->used++;
        pool->entries[slot].position = pool->handles[slot].slot = slot;
        pool->entries[slot].generation = pool->handles[slot].generation = 1;
    }
    *out = pool->handles[pool->live++];
    return HND_OK;
}

static inline bool hnd_dense_is_live(const hnd_dense *pool, hnd_dense_handle handle) {
    if (handle.slot >= pool->used)
        return false;
    hnd_dense_entry entry = pool->entries[handle.slot];
    return (entry.generation == handle.generation) & (entry.position < pool->live);
}

static inline uint32_t hnd_dense_resolve(const hnd_dense *pool, hnd_dense_handle handle) {
    return hnd_slot_if(hnd_dense_is_live(pool, handle), handle.slot);
}

static inline hnd_status hnd_dense_destroy(hnd_dense *pool, hnd_dense_handle handle) {
    if (!hnd_dense_is_live(pool, handle))
        return HND_NOT_ALIVE;
    uint32_t hole = pool->entries[handle.slot].position, last = (uint32_t)--pool->live;
    hnd_dense_handle moved = pool->handles[last];
    pool->handles[hole] = moved;
    pool->entries[moved.slot].position = hole;

    handle.generation = handle.generation == UINT32_MAX ? 1 : handle.generation + 1;
    pool->handles[last] = handle;
    pool->entries[handle.slot].position = last;
    pool->entries[handle.slot].generation = handle.generation;
    return HND_OK;
}

HND_END_DECLS

#endif
