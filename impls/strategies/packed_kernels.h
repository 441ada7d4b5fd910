/* What packed-simd's two sets of batch kernels share. */
#ifndef HND_STRATEGIES_PACKED_KERNELS_H
#define HND_STRATEGIES_PACKED_KERNELS_H

#include <handlebench/packed.h>

#include "glue.h"

/* Up to this many slots the tags are likely to be in cache, and prefetching only costs. */
enum { HND_PACKED_NEAR_SLOTS = 1 << 21 };

/* These have the types of the vtable's batch calls. */
size_t hnd_packed_portable_create(void *pool, void *array, size_t n);
size_t hnd_packed_portable_destroy(void *pool, const void *array, size_t n);
void hnd_packed_portable_resolve(const void *pool, const void *array, uint32_t *slots, size_t n);

#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
#define HND_PACKED_AVX2
size_t hnd_packed_avx2_create(void *pool, void *array, size_t n);
size_t hnd_packed_avx2_destroy(void *pool, const void *array, size_t n);
void hnd_packed_avx2_resolve(const void *pool, const void *array, uint32_t *slots, size_t n);
#endif

/* Prefetches the tags of the first few of `n` handles, and returns how many to go through before
   calling again: few enough that what is fetched is used before it is evicted. */
static inline size_t hnd_packed_prefetch(const hnd_packed *pool, const hnd_packed_handle *handles,
                                         size_t n) {
    size_t stretch = hnd_min_size(n, 256);
#if defined(__GNUC__)
    /* A prefetch does not fault, so a forged slot needs no check. It goes to the second level only,
       which can have more misses under way than the first. */
    if (pool->used > HND_PACKED_NEAR_SLOTS)
        for (size_t i = 0; i < stretch; i++) {
            uintptr_t tag = (uintptr_t)pool->tags + hnd_packed_slot(handles[i]) * sizeof(int32_t);
            __builtin_prefetch((const void *)tag, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
        }
#endif
    return stretch;
}

#endif
