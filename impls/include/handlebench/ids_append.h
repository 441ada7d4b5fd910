/* ids-append: an ID is never issued twice, and it is the slot. Memory only grows. */
#ifndef HANDLEBENCH_IDS_APPEND_H
#define HANDLEBENCH_IDS_APPEND_H

#include <handlebench/support.h>

HND_BEGIN_DECLS

/* With the reserved slot 0. */
#define HND_IDS_APPEND_MAX_SLOTS UINT32_MAX

typedef struct {
    uint32_t id, owner;
} hnd_ids_append_handle;

/* Not to be copied or moved. */
typedef struct {
    /* By ID - 1. */
    bool *alive;
    size_t issued, capacity, live;
    uint32_t owner;
    hnd_allocator allocator;
} hnd_ids_append;

hnd_status hnd_ids_append_init(hnd_ids_append *pool, const hnd_config *config);
void hnd_ids_append_release(hnd_ids_append *pool);
size_t hnd_ids_append_list(const hnd_ids_append *pool, hnd_ids_append_handle *handles, size_t room);
void hnd_ids_append_clear(hnd_ids_append *pool);
HND_COLD hnd_status hnd_ids_append_grow(hnd_ids_append *pool);

static inline size_t hnd_ids_append_count(const hnd_ids_append *pool) {
    return pool->live;
}

static inline hnd_status hnd_ids_append_create(hnd_ids_append *pool, hnd_ids_append_handle *out) {
    hnd_status status = pool->issued < pool->capacity ? HND_OK : hnd_ids_append_grow(pool);
    if (status != HND_OK)
        return status;
    pool->alive[pool->issued++] = true;
    pool->live++;
    out->id = (uint32_t)pool->issued;
    out->owner = pool->owner;
    return HND_OK;
}

/* ID 0 wraps round to a position past the end. */
static inline bool hnd_ids_append_is_live(const hnd_ids_append *pool,
                                          hnd_ids_append_handle handle) {
    uint32_t position = handle.id - 1;
    return handle.owner == pool->owner && position < pool->issued && pool->alive[position];
}

static inline uint32_t hnd_ids_append_resolve(const hnd_ids_append *pool,
                                              hnd_ids_append_handle handle) {
    return hnd_slot_if(hnd_ids_append_is_live(pool, handle), handle.id);
}

static inline hnd_status hnd_ids_append_destroy(hnd_ids_append *pool,
                                                hnd_ids_append_handle handle) {
    if (!hnd_ids_append_is_live(pool, handle))
        return HND_NOT_ALIVE;
    pool->alive[handle.id - 1] = false;
    pool->live--;
    return HND_OK;
}

HND_END_DECLS

#endif
