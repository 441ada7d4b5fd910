// A counter and std::unordered_map, with a stack of free slots for the map to point at.
#include "adapter.hpp"

#include <new>
#include <unordered_map>
#include <vector>

namespace {

struct Pool {
    std::unordered_map<uint64_t, uint32_t> slots;
    // Has room for every slot, so that destroy cannot fail.
    std::vector<uint32_t> free_slots;
    uint64_t last_id = 0;

    explicit Pool(uint32_t capacity) {
        slots.reserve(capacity);
        free_slots.reserve(capacity);
    }

    // A vector's copy would have room only for the slots that are free now.
    Pool(const Pool &other) : slots(other.slots), last_id(other.last_id) {
        free_slots.reserve(other.slots.size() + other.free_slots.size());
        free_slots = other.free_slots;
    }

    Pool &operator=(Pool &&other) = default;

    size_t size() const {
        return slots.size();
    }

    size_t list(uint64_t *handles, size_t room) const {
        size_t listed = 0;
        for (auto entry = slots.begin(); entry != slots.end() && listed < room; ++entry)
            handles[listed++] = entry->first;
        return listed;
    }

    void clear() {
        slots.clear();
        free_slots.clear();
    }
};

inline hnd_status peer_create(Pool *pool, uint64_t *out) {
    size_t live = pool->size();
    if (live == HND_NO_SLOT)
        return HND_FULL;
    bool recycle = !pool->free_slots.empty();
    try {
        if (!recycle && live == pool->free_slots.capacity())
            pool->free_slots.reserve(2 * live + 1);
        pool->slots.emplace(pool->last_id + 1,
                            recycle ? pool->free_slots.back() : static_cast<uint32_t>(live));
    } catch (const std::bad_alloc &) {
        return HND_NO_MEMORY;
    }
    if (recycle)
        pool->free_slots.pop_back();
    *out = ++pool->last_id;
    return HND_OK;
}

inline hnd_status peer_destroy(Pool *pool, uint64_t id) {
    auto entry = pool->slots.find(id);
    if (entry == pool->slots.end())
        return HND_NOT_ALIVE;
    pool->free_slots.push_back(entry->second);
    pool->slots.erase(entry);
    return HND_OK;
}

inline uint32_t peer_resolve(const Pool *pool, uint64_t id) {
    auto entry = pool->slots.find(id);
    return entry == pool->slots.end() ? HND_NO_SLOT : entry->second;
}

HND_DEFINE_LOOPS(peer, Pool, uint64_t)

hnd_status snapshot(const void *pool, const hnd_allocator * /*allocator*/, void **out) noexcept {
    try {
        *out = new Pool(*static_cast<const Pool *>(pool));
        return HND_OK;
    } catch (const std::bad_alloc &) {
        return HND_NO_MEMORY;
    }
}

hnd_status restore(void *pool, const void *saved) noexcept {
    try {
        *static_cast<Pool *>(pool) = Pool(*static_cast<const Pool *>(saved));
        return HND_OK;
    } catch (const std::bad_alloc &) {
        return HND_NO_MEMORY;
    }
}

hnd_impl declare() {
    hnd_impl impl = hnd_adapt<Pool, uint64_t>();
    impl.name = "unordered-map";
    impl.summary = "a 64-bit counter and std::unordered_map; guard: a test for full before create";
    impl.promises = HND_CHECKS_DESTROY | HND_REJECTS_FORGED | HND_ZERO_IS_EMPTY | HND_CLEAR_KILLS |
                    HND_REUSES_SLOTS | HND_DETERMINISTIC | HND_BOUNDED_MEMORY | HND_CONSTANT_WORK;
    impl.stale_horizon = HND_FOREVER;
    impl.max_slots = HND_NO_SLOT;
    impl.create = peer_create_one;
    impl.destroy = peer_destroy_one;
    impl.resolve = peer_resolve_one;
    impl.create_many = peer_create_many;
    impl.destroy_many = peer_destroy_many;
    impl.resolve_many = peer_resolve_many;
    impl.snapshot = snapshot;
    impl.restore = restore;
    impl.discard = impl.close;
    return impl;
}

} // namespace

const hnd_impl *hnd_plugin(size_t index) {
    static const hnd_impl impl = declare();
    return index == 0 ? &impl : nullptr;
}
