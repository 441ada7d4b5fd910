// A handlebench plug-in that works as it stands. Replace the class with an #include of your own,
// then make the declaration at the end say what it promises: `handlebench infer` finds that out,
// and <handlebench/impl.h> has the terms.
#include <handlebench/impl.h>
#include <handlebench/loops.h>

#include <new>
#include <stdexcept>
#include <vector>

namespace {

// Stands for your class, and so knows nothing of handlebench.
class Allocator {
  public:
    static constexpr uint32_t max_slots = 1u << 28;

    struct Handle {
        uint32_t slot;
        uint32_t generation;
    };

    Handle allocate() {
        if (first_free == none) {
            if (entries.size() == max_slots)
                throw std::length_error("no slot is left");
            entries.push_back({0, none});
            first_free = static_cast<uint32_t>(entries.size() - 1);
        }
        uint32_t slot = first_free;
        first_free = entries[slot].next_free;
        live++;
        return {slot, ++entries[slot].generation};
    }

    void release(Handle handle) {
        Entry &entry = entries[handle.slot];
        live--;
        // A slot whose generation has run out is never used again.
        if (++entry.generation != 0) {
            entry.next_free = first_free;
            first_free = handle.slot;
        }
    }

    bool contains(Handle handle) const {
        return handle.slot < entries.size() && handle.generation % 2 == 1 &&
               entries[handle.slot].generation == handle.generation;
    }

    size_t size() const {
        return live;
    }

    void shrink() {
        entries.shrink_to_fit();
    }

  private:
    static constexpr uint32_t none = UINT32_MAX;

    struct Entry {
        // Odd while the slot is live.
        uint32_t generation;
        uint32_t next_free;
    };

    std::vector<Entry> entries;
    uint32_t first_free = none;
    size_t live = 0;
};

// The callers are C, so no exception may pass. Those that the contract has a status for become it.
// Any other ends the process at the noexcept, and the checker reports that as a crash.
template <typename Call> hnd_status guarded(Call call) noexcept {
    try {
        call();
        return HND_OK;
    } catch (const std::bad_alloc &) {
        return HND_NO_MEMORY;
    } catch (const std::length_error &) {
        return HND_FULL;
    }
}

hnd_status pool_open(const hnd_config * /*config*/, void **out) {
    return guarded([&] { *out = new Allocator; });
}

void pool_close(void *pool) noexcept {
    delete static_cast<Allocator *>(pool);
}

inline hnd_status pool_create(Allocator *pool, Allocator::Handle *out) noexcept {
    return guarded([&] { *out = pool->allocate(); });
}

inline hnd_status pool_destroy(Allocator *pool, Allocator::Handle handle) noexcept {
    if (!pool->contains(handle))
        return HND_NOT_ALIVE;
    pool->release(handle);
    return HND_OK;
}

inline uint32_t pool_resolve(const Allocator *pool, Allocator::Handle handle) noexcept {
    return pool->contains(handle) ? handle.slot : HND_NO_SLOT;
}

size_t pool_count(const void *pool) noexcept {
    return static_cast<const Allocator *>(pool)->size();
}

// A snapshot is a copy.
hnd_status pool_snapshot(const void *pool, const hnd_allocator * /*allocator*/, void **out) {
    return guarded([&] { *out = new Allocator(*static_cast<const Allocator *>(pool)); });
}

hnd_status pool_restore(void *pool, const void *snapshot) {
    return guarded(
        [&] { *static_cast<Allocator *>(pool) = *static_cast<const Allocator *>(snapshot); });
}

void pool_maintain(void *pool, uint32_t /*choice*/) noexcept {
    static_cast<Allocator *>(pool)->shrink();
}

// Makes the _one and _many calls from pool_create, pool_destroy and pool_resolve.
HND_DEFINE_LOOPS(pool, Allocator, Allocator::Handle)

constexpr hnd_impl declare() {
    hnd_impl impl{};
    impl.abi = HND_ABI;
    impl.name = "plugin-name";
    impl.summary = "a C++ class: a slot and a generation, with a chain of free slots";
    impl.handle_bytes = sizeof(Allocator::Handle);
    // The checker holds you to each of these, and asks for nothing that you leave out.
    impl.promises = HND_CHECKS_DESTROY | HND_REJECTS_FORGED | HND_ZERO_IS_EMPTY | HND_REUSES_SLOTS |
                    HND_DETERMINISTIC | HND_BOUNDED_MEMORY | HND_CONSTANT_WORK;
    impl.stale_horizon = HND_FOREVER;
    impl.max_lifetimes = UINT64_C(1) << 31;
    impl.max_slots = Allocator::max_slots;
    impl.open = pool_open;
    impl.close = pool_close;
    impl.create = pool_create_one;
    impl.destroy = pool_destroy_one;
    impl.resolve = pool_resolve_one;
    // The rest is optional, as are list, clear, create_at and, for threads, overlaps.
    impl.count = pool_count;
    impl.create_many = pool_create_many;
    impl.destroy_many = pool_destroy_many;
    impl.resolve_many = pool_resolve_many;
    impl.snapshot = pool_snapshot;
    impl.restore = pool_restore;
    impl.discard = pool_close;
    impl.maintain = pool_maintain;
    return impl;
}

} // namespace

const hnd_impl *hnd_plugin(size_t index) {
    static constexpr hnd_impl declaration = declare();
    return index == 0 ? &declaration : nullptr;
}
