/* Part of generational.c: the batch calls. The loops work on a local copy of the pool, which the
   compiler can keep in registers because no store to the arrays can change it. */
#include "kernels.h"

size_t hnd_generational_create_batch(hnd_generational *pool, hnd_generational_handle *handles,
                                     size_t n) {
    hnd_generational local = *pool;
    size_t made = 0;
    while (made < n && local.stacked)
        hnd_generational_create(&local, &handles[made++]);
    pool->first_free = local.first_free;
    pool->stacked = local.stacked;
    while (made < n && hnd_generational_create(pool, &handles[made]) == HND_OK)
        made++;
    return made;
}

/* Returns how many of the handles to go through before calling again. */
static size_t prefetch(const hnd_generational *pool, const hnd_generational_handle *handles,
                       size_t n) {
    size_t stretch = hnd_min_size(n, HND_STRETCH);
    if (pool->used > HND_CACHED_BYTES / sizeof *pool->tags)
        for (size_t i = 0; i < stretch; i++)
            hnd_prefetch(pool->tags, handles[i].slot, sizeof *pool->tags);
    return stretch;
}

size_t hnd_generational_destroy_batch(hnd_generational *pool,
                                      const hnd_generational_handle *handles, size_t n) {
    size_t live_before = hnd_generational_count(pool);
    for (size_t i = 0; i < n;) {
        size_t end = i + prefetch(pool, handles + i, n - i);
        hnd_generational local = *pool;
        while (i < end && hnd_generational_push(&local, handles[i]))
            i++;
        pool->first_free = local.first_free;
        pool->stacked = local.stacked;
        for (; i < end; i++)
            hnd_generational_destroy(pool, handles[i]);
    }
    return live_before - hnd_generational_count(pool);
}

static void resolve_portably(const hnd_generational *pool, const hnd_generational_handle *handles,
                             uint32_t *slots, size_t n) {
    const hnd_generational local = *pool;
    for (size_t i = 0; i < n; i++)
        slots[i] = hnd_generational_resolve(&local, handles[i]);
}

#ifdef HND_HAS_AVX2
#include "avx2.h"

/* A group with a foreign handle, a slot out of range or a long generation goes to the portable
   loop, and so do the last few. */
AVX2 static void resolve_with_avx2(const hnd_generational *pool,
                                   const hnd_generational_handle *handles, uint32_t *slots,
                                   size_t n) {
    const uint32_t *tags = pool->tags;
    /* A handle is four lanes: owner, slot, and the two halves of its generation. */
    const __m256i owner = _mm256_broadcastsi128_si256(_mm_setr_epi32((int)pool->owner, 0, 0, 0));
    const __m256i most = _mm256_broadcastsi128_si256(
        _mm_setr_epi32(0, (int)(pool->used - 1), (int)pool->short_limit, 0));
    size_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        __m256i pairs[LANES / 2], highest = _mm256_setzero_si256(), tag[LANES];
        for (size_t pair = 0; pair < LANES / 2; pair++) {
            pairs[pair] = _mm256_loadu_si256((const __m256i *)(handles + i) + pair);
            highest = _mm256_max_epu32(highest, _mm256_xor_si256(pairs[pair], owner));
        }
        if (!all_set(at_most(highest, most))) {
            resolve_portably(pool, handles + i, slots + i, LANES);
            continue;
        }
        /* The shuffles leave the handles in the order 0 2 4 6 1 3 5 7. */
        static const size_t handle_for[LANES] = {0, 2, 1, 3, 4, 6, 5, 7};
        FOR_EACH_LANE(lane) {
            tag[lane] = _mm256_set1_epi32((int)tags[handles[i + handle_for[lane]].slot]);
        }
        __m256 low = _mm256_shuffle_ps((__m256)pairs[0], (__m256)pairs[1], 0x99);
        __m256 high = _mm256_shuffle_ps((__m256)pairs[2], (__m256)pairs[3], 0x99);
        __m256i generations = (__m256i)_mm256_shuffle_ps(low, high, 0xdd);
        __m256i answers = slots_if(_mm256_cmpeq_epi32(blend_lanes(tag), generations),
                                   (__m256i)_mm256_shuffle_ps(low, high, 0x88));
        answers = _mm256_permutevar8x32_epi32(answers, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        _mm256_storeu_si256((__m256i *)(slots + i), answers);
    }
    leave_avx();
    resolve_portably(pool, handles + i, slots + i, n - i);
}
#endif

void hnd_generational_resolve_batch(const hnd_generational *pool,
                                    const hnd_generational_handle *handles, uint32_t *slots,
                                    size_t n) {
    /* Beyond the second level of cache, scalar loads keep more misses under way than vector ones.
     */
    if (pool->used <= (1 << 20) / sizeof *pool->tags) {
        HND_BEST(resolve_with_avx2, resolve_portably)(pool, handles, slots, n);
        return;
    }
    for (size_t i = 0, stretch; i < n; i += stretch) {
        stretch = prefetch(pool, handles + i, n - i);
        resolve_portably(pool, handles + i, slots + i, stretch);
    }
}
