/* packed-simd's AVX2 kernels: eight handles at a time, with packed's single calls for the rest. */
#include "packed_kernels.h"

#ifdef HND_PACKED_AVX2
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

enum { LANES = 8 };

/* The fields of eight handles, in the order 0 1 4 5 2 3 6 7. */
typedef struct {
    __m256i slots, tags;
} fields;

AVX2 static inline fields load_fields(const hnd_packed_handle *handles) {
    __m256 low = _mm256_loadu_ps((const float *)handles);
    __m256 high = _mm256_loadu_ps((const float *)(handles + LANES / 2));
    return (fields){_mm256_castps_si256(_mm256_shuffle_ps(low, high, 0x88)),
                    _mm256_castps_si256(_mm256_shuffle_ps(low, high, 0xdd))};
}

AVX2 static inline void store_in_order(uint32_t *out, __m256i lanes) {
    _mm256_storeu_si256((__m256i *)out, _mm256_permute4x64_epi64(lanes, 0xd8));
}

AVX2 void hnd_packed_avx2_resolve(const void *opaque, const void *array, uint32_t *slots,
                                  size_t n) {
    const hnd_packed *pool = opaque;
    const hnd_packed_handle *handles = array;
    const int *tags = (const int *)pool->tags;
    const __m256i used = _mm256_set1_epi32((int)pool->used), one = _mm256_set1_epi32(1);
    size_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        fields asked = load_fields(handles + i);
        __m256i found = _mm256_i32gather_epi32(tags, _mm256_min_epu32(asked.slots, used), 4);
        __m256i live = _mm256_and_si256(_mm256_cmpeq_epi32(found, asked.tags),
                                        _mm256_and_si256(asked.tags, one));
        store_in_order(slots + i, _mm256_or_si256(asked.slots, _mm256_sub_epi32(live, one)));
    }
    for (; i < n; i++)
        slots[i] = hnd_packed_resolve(pool, handles[i]);
}

AVX2 size_t hnd_packed_avx2_create(void *pool, void *handles, size_t n) {
    return hnd_packed_portable_create(pool, handles, n);
}

AVX2 size_t hnd_packed_avx2_destroy(void *pool, const void *handles, size_t n) {
    return hnd_packed_portable_destroy(pool, handles, n);
}
#endif
