/* What packed and its batch kernels share. The kernels have the types of the vtable's batch calls.
 */
#ifndef HND_STRATEGIES_PACKED_KERNELS_H
#define HND_STRATEGIES_PACKED_KERNELS_H

#include <handlebench/packed.h>

#include "glue.h"

#define HND_PACKED_PROMISES                                                             \
    .promises = HND_VALIDATES | HND_ZERO_IS_EMPTY | HND_TAKES_LIMIT | HND_REUSES_SLOTS, \
    .stale_horizon = HND_FOREVER, .max_lifetimes = HND_PACKED_MAX_LIFETIMES,            \
    .max_slots = HND_PACKED_MAX_SLOTS

size_t hnd_packed_portable_create(void *pool, void *handles, size_t n);
size_t hnd_packed_portable_destroy(void *pool, const void *handles, size_t n);
void hnd_packed_portable_resolve(const void *pool, const void *handles, uint32_t *slots, size_t n);

#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
#define HND_PACKED_AVX2
size_t hnd_packed_avx2_create(void *pool, void *handles, size_t n);
size_t hnd_packed_avx2_destroy(void *pool, const void *handles, size_t n);
void hnd_packed_avx2_resolve(const void *pool, const void *handles, uint32_t *slots, size_t n);
#endif

/* Up to this many slots the tags are likely to be in a near cache, and prefetching only costs. */
enum { HND_PACKED_NEAR_SLOTS = 1 << 17 };

static inline void hnd_packed_prefetch(const hnd_packed *pool, const hnd_packed_handle *handles,
                                       size_t n) {
#if defined(__GNUC__)
    if (pool->used > HND_PACKED_NEAR_SLOTS)
        for (size_t i = 0; i < n; i++)
            __builtin_prefetch(&pool->tags[hnd_min_size(handles[i].slot, pool->used)]);
#else
    (void)pool, (void)handles, (void)n;
#endif
}

#endif
