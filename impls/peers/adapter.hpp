// The vtable of a C++ peer. Pool is a class with a constructor from a capacity, and the members
// size(), list(handles, room) and clear(). The adapter adds the calls that HND_DEFINE_LOOPS made.
#ifndef HND_PEERS_ADAPTER_HPP
#define HND_PEERS_ADAPTER_HPP

#include <handlebench/loops.h>

#include <exception>

template <typename Pool, typename Handle> hnd_impl hnd_adapt() noexcept {
    hnd_impl impl{};
    impl.abi = HND_ABI;
    impl.handle_bytes = sizeof(Handle);
    impl.open = [](const hnd_config *config, void **pool) noexcept {
        try {
            *pool = new Pool(config->capacity);
            return HND_OK;
        } catch (const std::exception &) {
            return HND_NO_MEMORY;
        }
    };
    impl.close = [](void *pool) noexcept { delete static_cast<Pool *>(pool); };
    impl.count = [](const void *pool) noexcept { return static_cast<const Pool *>(pool)->size(); };
    impl.list = [](const void *pool, void *handles, size_t room) noexcept {
        return static_cast<const Pool *>(pool)->list(static_cast<Handle *>(handles), room);
    };
    impl.clear = [](void *pool) noexcept { static_cast<Pool *>(pool)->clear(); };
    return impl;
}

#endif
