/* Single creates and destroys, each on the clock by itself. */
#ifndef HND_BENCH_LATENCY_H
#define HND_BENCH_LATENCY_H

#include "calls/subject.h"

/* In nanoseconds, with the clock's own cost included. */
typedef struct {
    uint32_t median;
    uint32_t p999;
    uint32_t worst;
} hnd_tail;

typedef struct {
    hnd_tail create;
    hnd_tail destroy;
    /* The median of an empty interval, taken in the same way. */
    uint32_t clock;
} hnd_latency;

/* Reorders the samples. */
hnd_tail hnd_tail_of(uint32_t *samples, size_t count);

/* Fills a pool, replaces each object once in random order, and drains it. It does so three times
   and keeps each operation's shortest time: a pause that the pool causes comes back, and an
   interrupt does not. The figures are void if the subject has stopped. */
hnd_latency hnd_measure_latency(hnd_subject *subject, uint32_t size, uint64_t seed);

#endif
