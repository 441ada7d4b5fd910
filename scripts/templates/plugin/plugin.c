/* A handlebench plug-in that works as it stands. Put your own allocator behind the pool_ functions,
 * then make the declaration at the end say what it promises: `handlebench infer` finds that out,
 * and <handlebench/impl.h> has the terms. */
#include <handlebench/impl.h>
#include <handlebench/loops.h>

enum { MAX_SLOTS = 1 << 28 };

typedef struct {
    uint32_t slot;
    uint32_t generation;
} pool_handle;

typedef struct {
    /* Odd while the slot is live. */
    uint32_t generation;
    uint32_t next_free;
} pool_entry;

typedef struct {
    hnd_allocator allocator;
    pool_entry *entries;
    uint32_t used;
    uint32_t room;
    uint32_t first_free;
    size_t live;
} pool_state;

static hnd_status pool_open(const hnd_config *config, void **out) {
    hnd_allocator allocator = config->allocator;
    pool_state *pool = allocator.resize(allocator.context, NULL, 0, sizeof *pool);
    if (!pool)
        return HND_NO_MEMORY;
    *pool = (pool_state){.allocator = allocator, .first_free = HND_NO_SLOT};
    *out = pool;
    return HND_OK;
}

static void pool_close(void *opaque) {
    pool_state *pool = opaque;
    hnd_allocator allocator = pool->allocator;
    if (pool->entries)
        allocator.resize(allocator.context, pool->entries, pool->room * sizeof(pool_entry), 0);
    allocator.resize(allocator.context, pool, sizeof *pool, 0);
}

static hnd_status pool_grow(pool_state *pool) {
    if (pool->room == MAX_SLOTS)
        return HND_FULL;
    uint32_t room = pool->room ? 2 * pool->room : 16;
    pool_entry *entries =
        pool->allocator.resize(pool->allocator.context, pool->entries, pool->room * sizeof *entries,
                               room * sizeof *entries);
    if (!entries)
        return HND_NO_MEMORY;
    pool->entries = entries;
    pool->room = room;
    return HND_OK;
}

static inline hnd_status pool_create(pool_state *pool, pool_handle *out) {
    uint32_t slot = pool->first_free;
    if (slot != HND_NO_SLOT) {
        pool->first_free = pool->entries[slot].next_free;
    } else {
        hnd_status status = pool->used < pool->room ? HND_OK : pool_grow(pool);
        if (status != HND_OK)
            return status;
        slot = pool->used++;
        pool->entries[slot].generation = 0;
    }
    pool->live++;
    *out = (pool_handle){slot, ++pool->entries[slot].generation};
    return HND_OK;
}

static inline uint32_t pool_resolve(const pool_state *pool, pool_handle handle) {
    if (handle.slot >= pool->used || handle.generation % 2 == 0)
        return HND_NO_SLOT;
    return pool->entries[handle.slot].generation == handle.generation ? handle.slot : HND_NO_SLOT;
}

static inline hnd_status pool_destroy(pool_state *pool, pool_handle handle) {
    if (pool_resolve(pool, handle) == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    pool_entry *entry = &pool->entries[handle.slot];
    pool->live--;
    /* A slot whose generation has run out is never used again. */
    if (++entry->generation != 0) {
        entry->next_free = pool->first_free;
        pool->first_free = handle.slot;
    }
    return HND_OK;
}

static size_t pool_count(const void *opaque) {
    const pool_state *pool = opaque;
    return pool->live;
}

static size_t pool_list(const void *opaque, void *handles, size_t room) {
    const pool_state *pool = opaque;
    size_t written = 0;
    for (uint32_t slot = 0; slot < pool->used && written < room; slot++) {
        pool_handle handle = {slot, pool->entries[slot].generation};
        if (handle.generation % 2)
            memcpy((char *)handles + written++ * sizeof handle, &handle, sizeof handle);
    }
    return written;
}

/* A snapshot is a second pool, which lives on the snapshot's own allocator. */
static hnd_status pool_restore(void *opaque, const void *snapshot) {
    pool_state *pool = opaque;
    const pool_state *saved = snapshot;
    while (pool->room < saved->used)
        if (pool_grow(pool) != HND_OK)
            return HND_NO_MEMORY;
    if (saved->used)
        memcpy(pool->entries, saved->entries, saved->used * sizeof(pool_entry));
    pool->used = saved->used;
    pool->first_free = saved->first_free;
    pool->live = saved->live;
    return HND_OK;
}

static hnd_status pool_snapshot(const void *pool, const hnd_allocator *allocator, void **out) {
    hnd_status status = pool_open(&(hnd_config){.allocator = *allocator}, out);
    if (status == HND_OK && (status = pool_restore(*out, pool)) != HND_OK)
        pool_close(*out);
    return status;
}

/* Makes the _one and _many calls from pool_create, pool_destroy and pool_resolve. */
HND_DEFINE_LOOPS(pool, pool_state, pool_handle)

static const hnd_impl declaration = {
    .abi = HND_ABI,
    .name = "plugin-name",
    .summary = "a slot and a generation, with a chain of free slots",
    .handle_bytes = sizeof(pool_handle),
    /* The checker holds you to each of these, and asks for nothing that you leave out. */
    .promises = HND_CHECKS_DESTROY | HND_REJECTS_FORGED | HND_ZERO_IS_EMPTY | HND_REUSES_SLOTS |
                HND_USES_ALLOCATOR | HND_DESTROY_NEVER_ALLOCATES | HND_DETERMINISTIC |
                HND_BOUNDED_MEMORY | HND_CONSTANT_WORK,
    .stale_horizon = HND_FOREVER,
    .max_lifetimes = UINT64_C(1) << 31,
    .max_slots = MAX_SLOTS,
    .open = pool_open,
    .close = pool_close,
    .create = pool_create_one,
    .destroy = pool_destroy_one,
    .resolve = pool_resolve_one,
    /* The rest is optional, as are clear, create_at, maintain and, for threads, overlaps. */
    .count = pool_count,
    .list = pool_list,
    .create_many = pool_create_many,
    .destroy_many = pool_destroy_many,
    .resolve_many = pool_resolve_many,
    .snapshot = pool_snapshot,
    .restore = pool_restore,
    .discard = pool_close,
};

const hnd_impl *hnd_plugin(size_t index) {
    return index == 0 ? &declaration : NULL;
}
