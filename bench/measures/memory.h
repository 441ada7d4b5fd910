/* What a pool holds at several moments of its life. */
#ifndef HND_BENCH_MEMORY_H
#define HND_BENCH_MEMORY_H

#include "workloads/subject.h"

enum { HND_CHURN_TURNS = 10, HND_SPIKE_SHARE = 20, HND_SCATTER_STRIDE = 256 };

/* In bytes, of a pool that has held `size` objects. */
typedef struct {
    /* Without HND_USES_ALLOCATOR the bytes are what the whole process gained, plus the module's
       zeroed static data, and the peak and the calls are unknown. */
    bool estimated;
    uint64_t grown;
    uint64_t reserved;
    uint64_t peak;
    /* Only the oldest of HND_SPIKE_SHARE is left. */
    uint64_t after_spike;
    /* Only every HND_SCATTER_STRIDE-th is left. */
    uint64_t after_scatter;
    /* After size * HND_CHURN_TURNS replacements of a random object. */
    uint64_t after_churn;
    /* Allocator calls for each replacement in the second half of that churn. */
    double steady_calls;
} hnd_memory;

/* With `grown_only`, just that field. The figures are void if the subject has stopped. */
hnd_memory hnd_measure_memory(hnd_subject *subject, uint32_t size, uint64_t seed, bool grown_only);

#endif
