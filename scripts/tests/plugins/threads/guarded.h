/* A plain pool whose every call runs between the including file's lock() and unlock(). With
   -DUNLOCKED_DESTROY, destroy checks its handle before it takes the lock. */
#include <handlebench/impl.h>

#include <stdlib.h>

typedef struct {
    uint64_t generation;
    uint32_t next_free;
} cell;

static cell *cells;
static uint32_t capacity, first_free;

static void lock(int kind);
static void unlock(int kind);
static int chosen_kind;

static hnd_status open_pool(const hnd_config *config, void **out) {
    *out = cells = (cell *)calloc((size_t)config->capacity + 1, sizeof *cells);
    capacity = cells ? config->capacity : 0;
    first_free = 0;
    for (uint32_t slot = 0; slot < capacity; slot++)
        cells[slot].next_free = slot + 1;
    return cells ? HND_OK : HND_NO_MEMORY;
}

static hnd_status create(void *pool, hnd_handle *out) {
    (void)pool;
    lock(chosen_kind);
    uint32_t slot = first_free;
    if (slot < capacity) {
        first_free = cells[slot].next_free;
        out->lo = slot;
        out->hi = ++cells[slot].generation;
    }
    unlock(chosen_kind);
    return slot < capacity ? HND_OK : HND_FULL;
}

static uint32_t resolve(const void *pool, hnd_handle handle) {
    (void)pool;
    lock(chosen_kind);
    uint32_t slot = cells[handle.lo].generation == handle.hi ? (uint32_t)handle.lo : HND_NO_SLOT;
    unlock(chosen_kind);
    return slot;
}

static hnd_status destroy(void *pool, hnd_handle handle) {
    (void)pool;
#ifdef UNLOCKED_DESTROY
    int alive = resolve(pool, handle) != HND_NO_SLOT;
    lock(chosen_kind);
#else
    lock(chosen_kind);
    int alive = cells[handle.lo].generation == handle.hi;
#endif
    if (alive) {
        cells[handle.lo].generation++;
        cells[handle.lo].next_free = first_free;
        first_free = (uint32_t)handle.lo;
    }
    unlock(chosen_kind);
    return alive ? HND_OK : HND_NOT_ALIVE;
}

const hnd_impl *hnd_plugin(size_t index) {
    static hnd_impl impl;
    const char *kind = getenv("LOCK_KIND");
    chosen_kind = kind ? atoi(kind) : 0;
    impl.abi = HND_ABI;
    impl.name = "guarded";
    impl.summary = "a plain pool behind a lock";
    impl.handle_bytes = sizeof(hnd_handle);
    impl.promises = HND_CHECKS_DESTROY | HND_FIXED_CAPACITY | HND_RACE_FREE;
    impl.stale_horizon = HND_FOREVER;
    impl.max_pools = 1;
    impl.open = open_pool;
    impl.close = free;
    impl.create = create;
    impl.destroy = destroy;
    impl.resolve = resolve;
    impl.overlaps = HND_ANY_OVERLAP;
    return index ? NULL : &impl;
}
