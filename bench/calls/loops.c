#include "calls/loops.h"

#define HND_LOOP(name) name##4
#define HND_WIDTH 4
#include "calls/each_call.inc"
#define HND_LOOP(name) name##8
#define HND_WIDTH 8
#include "calls/each_call.inc"
#define HND_LOOP(name) name##16
#define HND_WIDTH 16
#include "calls/each_call.inc"

const hnd_loops *hnd_single_loops(const hnd_impl *impl) {
    return impl->handle_bytes == 4 ? &table4 : impl->handle_bytes == 8 ? &table8 : &table16;
}

static size_t batch_create(const hnd_impl *impl, void *pool, void *handles, size_t n) {
    if (!impl->create_many)
        return hnd_single_loops(impl)->create(impl, pool, handles, n);
    size_t made = 0;
    for (size_t at = 0; at < n && made == at; at += HND_BATCH)
        made += impl->create_many(pool, (char *)handles + at * impl->handle_bytes,
                                  hnd_next_batch(at, n));
    return made;
}

static size_t batch_destroy(const hnd_impl *impl, void *pool, const void *handles, size_t n) {
    if (!impl->destroy_many)
        return hnd_single_loops(impl)->destroy(impl, pool, handles, n);
    size_t destroyed = 0;
    for (size_t at = 0; at < n; at += HND_BATCH)
        destroyed += impl->destroy_many(pool, (const char *)handles + at * impl->handle_bytes,
                                        hnd_next_batch(at, n));
    return destroyed;
}

static void batch_resolve(const hnd_impl *impl, void *pool, const void *handles, uint32_t *slots,
                          size_t n) {
    if (impl->resolve_many)
        impl->resolve_many(pool, handles, slots, n);
    else
        hnd_single_loops(impl)->resolve(impl, pool, handles, slots, n);
}

static uint32_t batch_sum(const hnd_impl *impl, void *pool, const void *handles, size_t n) {
    _Alignas(64) uint32_t slots[HND_BATCH];
    uint32_t sum = 0;
    for (size_t at = 0; at < n; at += HND_BATCH) {
        size_t count = hnd_next_batch(at, n);
        batch_resolve(impl, pool, (const char *)handles + at * impl->handle_bytes, slots, count);
        for (size_t i = 0; i < count; i++)
            sum += slots[i];
    }
    return sum;
}

const hnd_loops hnd_batch_loops = {batch_create, batch_destroy, batch_resolve,
                                   batch_sum,    NULL,          NULL};
