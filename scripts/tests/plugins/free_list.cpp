// Adapts the unmodified FreeList<N>: as an object for each pool, or with -DSINGLETON as its one.
#include "free_list.hpp"

#include <handlebench/loops.h>

#include <new>

#ifndef CAPACITY
#define CAPACITY 100
#endif

namespace {

using Pool = FreeList<CAPACITY>;

#ifdef SINGLETON
constexpr bool singleton = true;
#else
constexpr bool singleton = false;
#endif

hnd_status pool_open(const hnd_config *config, void **out) {
    if (config->capacity != CAPACITY)
        return HND_BAD_CONFIG;
    *out = singleton ? &Pool::instance() : new (std::nothrow) Pool;
    return *out ? HND_OK : HND_NO_MEMORY;
}

void pool_close(void *pool) {
    if (singleton)
        Pool::instance().reset();
    else
        delete static_cast<Pool *>(pool);
}

hnd_status pool_create(Pool *pool, Pool::Id *out) {
    try {
        *out = pool->acquire();
        return HND_OK;
    } catch (const std::overflow_error &) {
        return HND_FULL;
    }
}

hnd_status pool_destroy(Pool *pool, Pool::Id id) {
    pool->release(id);
    return HND_OK;
}

uint32_t pool_resolve(const Pool *pool, Pool::Id id) {
    return pool->valid(id) ? id.index : HND_NO_SLOT;
}

HND_DEFINE_LOOPS(pool, Pool, Pool::Id)

} // namespace

const hnd_impl *hnd_plugin(size_t index) {
    static hnd_impl impl{};
    impl.abi = HND_ABI;
    impl.name = singleton ? "singleton" : "free-list";
    impl.handle_bytes = sizeof(Pool::Id);
    impl.promises = HND_FIXED_CAPACITY | HND_REUSES_SLOTS;
    impl.stale_horizon = UINT32_MAX;
    impl.only_capacity = CAPACITY;
    impl.max_pools = singleton ? 1 : 0;
    impl.open = pool_open;
    impl.close = pool_close;
    impl.create = pool_create_one;
    impl.destroy = pool_destroy_one;
    impl.resolve = pool_resolve_one;
    impl.resolve_many = pool_resolve_many;
    return index == 0 ? &impl : nullptr;
}
