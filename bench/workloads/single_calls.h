/* Loops of single vtable calls, one set for each handle width. Each loop is a function of its own,
   so that all start at the same alignment: one that straddled a cache line would cost its width a
   cycle on every call. */
#ifndef HND_BENCH_SINGLE_CALLS_H
#define HND_BENCH_SINGLE_CALLS_H

#include <handlebench/impl.h>

/* They do what the batch calls of hnd_impl do. */
typedef struct {
    size_t (*create)(const hnd_impl *impl, void *pool, void *handles, size_t n);
    size_t (*destroy)(const hnd_impl *impl, void *pool, const void *handles, size_t n);
    void (*resolve)(const hnd_impl *impl, const void *pool, const void *handles, uint32_t *slots,
                    size_t n);
} hnd_single_calls;

const hnd_single_calls *hnd_single_calls_of(const hnd_impl *impl);

#endif
