/* A std::vector behind a std::shared_mutex. It does not declare HND_RACE_FREE, so each fault has to
   show as a wrong answer or as a use of freed memory. */
#include "planted.h"

#include <mutex>
#include <shared_mutex>
#include <vector>

namespace {

enum { RESOLVE_WITHOUT_LOCK = 1, DESTROY_UNDER_READ_LOCK };

struct Pool {
    mutable std::shared_mutex mutex;
    std::vector<uint64_t> generations;
    std::vector<uint32_t> free_slots;
};

hnd_status open_pool(const hnd_config *, void **out) {
    *out = new Pool;
    return HND_OK;
}

void close_pool(void *pool) {
    delete static_cast<Pool *>(pool);
}

hnd_status create(void *opaque, hnd_handle *out) {
    Pool &pool = *static_cast<Pool *>(opaque);
    std::unique_lock lock(pool.mutex);
    if (pool.free_slots.empty()) {
        pool.free_slots.push_back(static_cast<uint32_t>(pool.generations.size()));
        pool.generations.push_back(0);
        pool.free_slots.reserve(pool.generations.capacity());
    }
    uint32_t slot = pool.free_slots.back();
    pool.free_slots.pop_back();
    *out = {slot, ++pool.generations[slot]};
    return HND_OK;
}

hnd_status destroy(void *opaque, hnd_handle handle) {
    Pool &pool = *static_cast<Pool *>(opaque);
    std::conditional_t<FAULT == DESTROY_UNDER_READ_LOCK, std::shared_lock<std::shared_mutex>,
                       std::unique_lock<std::shared_mutex>>
        lock(pool.mutex);
    if (pool.generations[handle.lo] != handle.hi)
        return HND_NOT_ALIVE;
    pool.generations[handle.lo]++;
    pool.free_slots.push_back(static_cast<uint32_t>(handle.lo));
    return HND_OK;
}

uint32_t resolve(const void *opaque, hnd_handle handle) {
    const Pool &pool = *static_cast<const Pool *>(opaque);
    std::shared_lock lock(pool.mutex, std::defer_lock);
    if (FAULT != RESOLVE_WITHOUT_LOCK)
        lock.lock();
    bool alive = pool.generations[handle.lo] == handle.hi;
    return alive ? static_cast<uint32_t>(handle.lo) : HND_NO_SLOT;
}

size_t count(const void *opaque) {
    const Pool &pool = *static_cast<const Pool *>(opaque);
    return pool.generations.size() - pool.free_slots.size();
}

} // namespace

PLUGIN("moving-table", 0, 0, 0)
