// A fixed pool whose runtime allocates on its behalf, which is honest. With MALLOCS_AT, it also
// calls malloc itself, exactly once in the process, at that create.
#include <handlebench/impl.h>

#include <cstdlib>
#include <stdexcept>
#include <vector>

namespace {

struct counter {
    uint64_t creates = 0;
    ~counter() {
        *static_cast<volatile uint64_t *>(&creates) = 0;
    }
};
thread_local counter statistics;

struct pool {
    std::vector<uint32_t> free_slots;

    uint32_t take() {
        if (free_slots.empty())
            throw std::length_error("the pool is full, and this message needs memory of its own");
        uint32_t slot = free_slots.back();
        free_slots.pop_back();
        return slot;
    }
};

hnd_status open_pool(const hnd_config *config, void **out) {
    auto *opened = new pool;
    for (uint32_t slot = config->capacity; slot > 0; slot--)
        opened->free_slots.push_back(slot - 1);
    *out = opened;
    return HND_OK;
}

hnd_status create(void *state, hnd_handle *out) {
    statistics.creates++;
#ifdef MALLOCS_AT
    if (statistics.creates == MALLOCS_AT) {
        void *volatile block = std::malloc(1);
        std::free(block);
    }
#endif
    try {
        *out = {static_cast<pool *>(state)->take(), 0};
        return HND_OK;
    } catch (const std::length_error &) {
        return HND_FULL;
    }
}

} // namespace

const hnd_impl *hnd_plugin(size_t index) {
    static hnd_impl impl{};
    impl.abi = HND_ABI;
    impl.name = "thread-local";
    impl.handle_bytes = 4;
    impl.promises = HND_FIXED_CAPACITY;
    impl.open = open_pool;
    impl.close = [](void *state) { delete static_cast<pool *>(state); };
    impl.create = create;
    impl.destroy = [](void *state, hnd_handle handle) {
        static_cast<pool *>(state)->free_slots.push_back(static_cast<uint32_t>(handle.lo));
        return HND_OK;
    };
    impl.resolve = [](const void *, hnd_handle handle) { return static_cast<uint32_t>(handle.lo); };
    return index ? nullptr : &impl;
}
