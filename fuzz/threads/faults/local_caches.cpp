/* The one pool of a process, with a thread_local cache whose destructor gives its slots back. */
#include "planted.h"

#include <atomic>
#include <memory>
#include <mutex>

namespace {

enum { CACHE_IS_SHARED = 1, EXIT_RETURNS_ONE_SLOT };
enum { CACHED = 3 };

struct Pool {
    explicit Pool(uint32_t capacity)
        : generations(new std::atomic<uint64_t>[capacity]()), free_slots(new uint32_t[capacity]) {
        while (capacity)
            free_slots[free_count++] = --capacity;
    }

    std::unique_ptr<std::atomic<uint64_t>[]> generations;
    std::unique_ptr<uint32_t[]> free_slots;
    uint32_t free_count = 0;
    std::atomic<uint32_t> live{0};
    std::mutex mutex;
};

Pool *pool;

struct Cache {
    uint32_t count = 0, slots[CACHED] = {};

    void give_back(uint32_t most) {
        std::lock_guard lock(pool->mutex);
        for (; count && most; most--)
            pool->free_slots[pool->free_count++] = slots[--count];
    }

    void refill() {
        std::lock_guard lock(pool->mutex);
        while (count < CACHED && pool->free_count)
            slots[count++] = pool->free_slots[--pool->free_count];
    }

    ~Cache() {
        if (count)
            give_back(FAULT == EXIT_RETURNS_ONE_SLOT ? 1 : CACHED);
    }
};

Cache shared_cache;
thread_local Cache local_cache;

Cache &own_cache() {
    return FAULT == CACHE_IS_SHARED ? shared_cache : local_cache;
}

hnd_status open_pool(const hnd_config *config, void **out) {
    *out = pool = new Pool(config->capacity);
    return HND_OK;
}

void close_pool(void *) {
    own_cache().count = 0;
    delete pool;
}

hnd_status create(void *, hnd_handle *out) {
    Cache &cache = own_cache();
    if (!cache.count)
        cache.refill();
    if (!cache.count)
        return HND_FULL;
    uint32_t slot = cache.slots[--cache.count];
    pool->live++;
    *out = {slot, ++pool->generations[slot]};
    return HND_OK;
}

hnd_status destroy(void *, hnd_handle handle) {
    if (!pool->generations[handle.lo].compare_exchange_strong(handle.hi, handle.hi + 1))
        return HND_NOT_ALIVE;
    pool->live--;
    Cache &cache = own_cache();
    if (cache.count == CACHED)
        cache.give_back(CACHED);
    cache.slots[cache.count++] = static_cast<uint32_t>(handle.lo);
    return HND_OK;
}

uint32_t resolve(const void *, hnd_handle handle) {
    bool alive = pool->generations[handle.lo] == handle.hi;
    return alive ? static_cast<uint32_t>(handle.lo) : HND_NO_SLOT;
}

size_t count(const void *) {
    return pool->live;
}

} // namespace

PLUGIN("local-caches", HND_FIXED_CAPACITY | HND_RACE_FREE, CACHED, 1)
