/* packed-simd: batch calls for an hnd_packed, with AVX2 where the processor has it.
 *
 * Each means the single calls of <handlebench/packed.h> in order, and mixes freely with them.
 */
#ifndef HANDLEBENCH_PACKED_SIMD_H
#define HANDLEBENCH_PACKED_SIMD_H

#include <handlebench/packed.h>

HND_BEGIN_DECLS

/* Returns how many were made; stops at the first failure. */
size_t hnd_packed_simd_create(hnd_packed *pool, hnd_packed_handle *handles, size_t n);

/* Returns how many were alive. */
size_t hnd_packed_simd_destroy(hnd_packed *pool, const hnd_packed_handle *handles, size_t n);

void hnd_packed_simd_resolve(const hnd_packed *pool, const hnd_packed_handle *handles,
                             uint32_t *slots, size_t n);

HND_END_DECLS

#endif
