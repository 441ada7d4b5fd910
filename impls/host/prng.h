/* SplitMix64: small, seedable with any value, and the same on every platform. */
#ifndef HND_HOST_PRNG_H
#define HND_HOST_PRNG_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} hnd_prng;

static inline uint64_t hnd_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

static inline uint64_t hnd_random(hnd_prng *prng) {
    return hnd_mix(prng->state += 0x9e3779b97f4a7c15u);
}

/* In [0, bound), or 0 when bound is 0. */
static inline uint32_t hnd_random_below(hnd_prng *prng, uint32_t bound) {
    uint64_t bits = hnd_random(prng);
    return (uint32_t)(((bits >> 32) * bound + (((bits & UINT32_MAX) * bound) >> 32)) >> 32);
}

/* Leaves a uniform sample of the items, in random order, in the first `picks` places. */
static inline void hnd_shuffle(hnd_prng *prng, uint32_t *items, uint32_t count, uint32_t picks) {
    for (uint32_t i = 0; i < picks; i++) {
        uint32_t other = i + hnd_random_below(prng, count - i);
        uint32_t item = items[other];
        items[other] = items[i];
        items[i] = item;
    }
}

#endif
