/* A version 1 plug-in that fills in every field. -DKEEPS_GENERATION breaks it. */
#include <handlebench/impl.h>
#include <handlebench/loops.h>

enum { MOST_SLOTS = 1 << 16 };
#define MOST_LIFETIMES 1000u

typedef struct {
    uint32_t slot, generation;
} old_handle;

typedef struct {
    uint32_t generation, next_free, alive;
} old_entry;

typedef struct {
    hnd_allocator allocator;
    uint32_t capacity, limit, first_free, live;
    old_entry entries[];
} old_pool;

static size_t bytes_for(uint32_t capacity) {
    return sizeof(old_pool) + capacity * sizeof(old_entry);
}

static hnd_status old_open(const hnd_config *config, void **out) {
    if (config->capacity > MOST_SLOTS || config->generation_limit > MOST_LIFETIMES)
        return HND_BAD_CONFIG;
    old_pool *pool =
        config->allocator.resize(config->allocator.context, NULL, 0, bytes_for(config->capacity));
    if (!pool)
        return HND_NO_MEMORY;
    pool->allocator = config->allocator;
    pool->capacity = config->capacity;
    pool->limit = config->generation_limit ? (uint32_t)config->generation_limit : MOST_LIFETIMES;
    pool->first_free = pool->live = 0;
    for (uint32_t slot = 0; slot < pool->capacity; slot++)
        pool->entries[slot] = (old_entry){1, slot + 1, 0};
    *out = pool;
    return HND_OK;
}

static void old_close(void *opaque) {
    old_pool *pool = opaque;
    pool->allocator.resize(pool->allocator.context, pool, bytes_for(pool->capacity), 0);
}

static inline hnd_status old_create(old_pool *pool, old_handle *out) {
    if (pool->first_free == pool->capacity)
        return HND_FULL;
    old_entry *entry = &pool->entries[pool->first_free];
    *out = (old_handle){pool->first_free, entry->generation};
    pool->first_free = entry->next_free;
    entry->alive = 1;
    pool->live++;
    return HND_OK;
}

static inline uint32_t old_resolve(const old_pool *pool, old_handle handle) {
    if (handle.slot >= pool->capacity)
        return HND_NO_SLOT;
    const old_entry *entry = &pool->entries[handle.slot];
    return entry->alive && entry->generation == handle.generation ? handle.slot : HND_NO_SLOT;
}

static inline hnd_status old_destroy(old_pool *pool, old_handle handle) {
    if (old_resolve(pool, handle) == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    old_entry *entry = &pool->entries[handle.slot];
    entry->alive = 0;
    pool->live--;
    if (entry->generation < pool->limit) {
#ifndef KEEPS_GENERATION
        entry->generation++;
#endif
        entry->next_free = pool->first_free;
        pool->first_free = handle.slot;
    }
    return HND_OK;
}

HND_DEFINE_LOOPS(old, old_pool, old_handle)

static size_t old_count(const void *opaque) {
    return ((const old_pool *)opaque)->live;
}

static size_t old_list(const void *opaque, void *handles, size_t room) {
    const old_pool *pool = opaque;
    size_t listed = 0;
    for (uint32_t slot = 0; slot < pool->capacity && listed < room; slot++) {
        old_handle handle = {slot, pool->entries[slot].generation};
        if (pool->entries[slot].alive)
            memcpy((char *)handles + listed++ * sizeof handle, &handle, sizeof handle);
    }
    return listed;
}

static void old_clear(void *opaque) {
    old_pool *pool = opaque;
    for (uint32_t slot = 0; pool->live; slot++)
        old_destroy(pool, (old_handle){slot, pool->entries[slot].generation});
}

/* A loader that reads past a version 1 declaration finds the ones that follow it. */
static const struct {
    hnd_impl impl;
    uint64_t beyond[8];
} declared = {
    .impl = {.abi = HND_ABI,
             .name = "old",
             .summary = "a fixed free list that retires",
             .handle_bytes = 8,
             .promises = HND_CHECKS_DESTROY | HND_REJECTS_FORGED | HND_ZERO_IS_EMPTY |
                         HND_CLEAR_KILLS | HND_TAKES_LIMIT | HND_FIXED_CAPACITY | HND_REUSES_SLOTS |
                         HND_USES_ALLOCATOR | HND_DESTROY_NEVER_ALLOCATES,
             .stale_horizon = HND_FOREVER,
             .max_lifetimes = MOST_LIFETIMES,
             .spare_slots = 0,
             .max_slots = MOST_SLOTS,
             .only_capacity = 0,
             .max_pools = 20,
             .open = old_open,
             .close = old_close,
             .create = old_create_one,
             .destroy = old_destroy_one,
             .resolve = old_resolve_one,
             .count = old_count,
             .list = old_list,
             .clear = old_clear,
             .create_many = old_create_many,
             .destroy_many = old_destroy_many,
             .resolve_many = old_resolve_many},
    .beyond = {~0ull, ~0ull, ~0ull, ~0ull, ~0ull, ~0ull, ~0ull, ~0ull},
};

const hnd_impl *hnd_plugin(size_t index) {
    return index == 0 ? &declared.impl : NULL;
}
