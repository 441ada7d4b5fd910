#include "counter.h"

#include <stdlib.h>

#define NO_ID UINT64_MAX

typedef struct {
    far_counter_design design;
    uint64_t next, ids[FAR_COUNTER_SLOTS];
} id_pool;

hnd_status far_counter_open(far_counter_design design, void **pool) {
    id_pool *made = *pool = calloc(1, sizeof *made);
    if (!made)
        return HND_NO_MEMORY;
    made->design = design;
    for (size_t slot = 0; slot < FAR_COUNTER_SLOTS; slot++)
        made->ids[slot] = NO_ID;
    return HND_OK;
}

static uint32_t slot_with(const id_pool *pool, uint64_t id) {
    for (uint32_t slot = 0; slot < FAR_COUNTER_SLOTS; slot++)
        if (pool->ids[slot] == id)
            return slot;
    return HND_NO_SLOT;
}

static hnd_status create(void *opaque, hnd_handle *out) {
    id_pool *pool = opaque;
    uint32_t slot = slot_with(pool, NO_ID);
    if (slot == HND_NO_SLOT)
        return HND_FULL;
    uint64_t id = 0;
    do
        id = pool->next++ & ((UINT64_C(1) << pool->design.bits) - 1);
    while (pool->design.skips_live && slot_with(pool, id) != HND_NO_SLOT);
    *out = (hnd_handle){pool->ids[slot] = id, 0};
    return HND_OK;
}

static uint32_t resolve(const void *pool, hnd_handle handle) {
    return slot_with(pool, handle.lo);
}

static hnd_status destroy(void *opaque, hnd_handle handle) {
    id_pool *pool = opaque;
    uint32_t slot = slot_with(pool, handle.lo);
    if (slot == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    pool->ids[slot] = NO_ID;
    return HND_OK;
}

void far_counter_calls(hnd_impl *impl) {
    impl->close = free;
    impl->create = create;
    impl->destroy = destroy;
    impl->resolve = resolve;
}
