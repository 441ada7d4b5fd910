#include "workloads/single_calls.h"

#include "host/handle_array.h"

static inline size_t create_each(uint32_t width, const hnd_impl *impl, void *pool, void *handles,
                                 size_t n) {
    hnd_status (*create)(void *, hnd_handle *) = impl->create;
    for (size_t i = 0; i < n; i++) {
        /* Copying a wide handle that was just stored in halves would stall. */
        hnd_handle narrow, *out = width == sizeof narrow ? (hnd_handle *)handles + i : &narrow;
        if (create(pool, out) != HND_OK)
            return i;
        if (width < sizeof narrow)
            hnd_array_put(handles, width, i, narrow);
    }
    return n;
}

static inline size_t destroy_each(uint32_t width, const hnd_impl *impl, void *pool,
                                  const void *handles, size_t n) {
    hnd_status (*destroy)(void *, hnd_handle) = impl->destroy;
    size_t destroyed = 0;
    for (size_t i = 0; i < n; i++)
        destroyed += destroy(pool, hnd_array_get(handles, width, i)) == HND_OK;
    return destroyed;
}

static inline void resolve_each(uint32_t width, const hnd_impl *impl, const void *pool,
                                const void *handles, uint32_t *slots, size_t n) {
    uint32_t (*resolve)(const void *, hnd_handle) = impl->resolve;
    for (size_t i = 0; i < n; i++)
        slots[i] = resolve(pool, hnd_array_get(handles, width, i));
}

#define DEFINE_CALLS(WIDTH)                                                                   \
    static size_t create_##WIDTH(const hnd_impl *impl, void *pool, void *handles, size_t n) { \
        return create_each(WIDTH, impl, pool, handles, n);                                    \
    }                                                                                         \
    static size_t destroy_##WIDTH(const hnd_impl *impl, void *pool, const void *handles,      \
                                  size_t n) {                                                 \
        return destroy_each(WIDTH, impl, pool, handles, n);                                   \
    }                                                                                         \
    static void resolve_##WIDTH(const hnd_impl *impl, const void *pool, const void *handles,  \
                                uint32_t *slots, size_t n) {                                  \
        resolve_each(WIDTH, impl, pool, handles, slots, n);                                   \
    }                                                                                         \
    static const hnd_single_calls calls_##WIDTH = {create_##WIDTH, destroy_##WIDTH,           \
                                                   resolve_##WIDTH};

DEFINE_CALLS(4)
DEFINE_CALLS(8)
DEFINE_CALLS(16)

const hnd_single_calls *hnd_single_calls_of(const hnd_impl *impl) {
    return impl->handle_bytes == 4 ? &calls_4 : impl->handle_bytes == 8 ? &calls_8 : &calls_16;
}
