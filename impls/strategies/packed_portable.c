/* packed-simd without AVX2: packed's own loops, a stretch at a time, after a prefetch of its tags.
 */
#include "packed_kernels.h"

/* Few enough that the first line fetched is still in the nearest cache when it is used. */
enum { STRETCH = 256 };

HND_DEFINE_LOOPS(hnd_packed, hnd_packed, hnd_packed_handle)

size_t hnd_packed_portable_create(void *pool, void *handles, size_t n) {
    return hnd_packed_create_many(pool, handles, n);
}

size_t hnd_packed_portable_destroy(void *pool, const void *handles, size_t n) {
    size_t alive = 0;
    for (size_t done = 0; done < n; done += STRETCH) {
        const hnd_packed_handle *stretch = (const hnd_packed_handle *)handles + done;
        size_t length = hnd_min_size(n - done, STRETCH);
        hnd_packed_prefetch(pool, stretch, length);
        alive += hnd_packed_destroy_many(pool, stretch, length);
    }
    return alive;
}

void hnd_packed_portable_resolve(const void *pool, const void *handles, uint32_t *slots, size_t n) {
    for (size_t done = 0; done < n; done += STRETCH) {
        const hnd_packed_handle *stretch = (const hnd_packed_handle *)handles + done;
        size_t length = hnd_min_size(n - done, STRETCH);
        hnd_packed_prefetch(pool, stretch, length);
        hnd_packed_resolve_many(pool, stretch, slots + done, length);
    }
}
