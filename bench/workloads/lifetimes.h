/* Who dies in each frame. A population has `live` positions; a frame destroys the objects at some
   of them and then creates one for each, so its size is steady. */
#ifndef HND_BENCH_LIFETIMES_H
#define HND_BENCH_LIFETIMES_H

#include "host/prng.h"

typedef enum {
    /* Any live object is as likely to die as any other. */
    HND_LIFETIME_UNIFORM,
    /* Nine spawns in ten live for one frame; the others die uniformly. */
    HND_LIFETIME_SHORT,
    /* In one frame of HND_BURST_PERIOD, the oldest group dies together. The mean rate is kept. */
    HND_LIFETIME_BURSTS,
    /* Every spawn lives for one frame, and the rest never die. */
    HND_LIFETIME_ONE_FRAME,
    /* Every spawn dies before the next. A frame's positions are those of HND_LIFETIME_ONE_FRAME;
       only a wear run, where the order decides the result, takes them one spawn at a time. */
    HND_LIFETIME_AT_ONCE
} hnd_lifetime;

enum { HND_BURST_PERIOD = 16 };

typedef struct {
    hnd_lifetime pattern;
    uint32_t live;
    uint32_t spawns;
    uint64_t frame;
    uint32_t oldest;
    uint32_t *positions;
    hnd_prng prng;
} hnd_lifetimes;

/* In the order of hnd_lifetime, then NULL. */
extern const char *const hnd_lifetime_names[];
/* The handler of a --lifetime option, whose context is an hnd_lifetime. */
void hnd_parse_lifetime(void *pattern, const char *name);

/* `spawns` is the mean per frame, at most `live`. */
hnd_lifetimes hnd_lifetimes_begin(hnd_lifetime pattern, uint32_t live, uint32_t spawns,
                                  uint64_t seed);
void hnd_lifetimes_end(hnd_lifetimes *lifetimes);

/* Points `dying` at the next frame's distinct positions, valid until the next call. How many. */
uint32_t hnd_lifetimes_next(hnd_lifetimes *lifetimes, const uint32_t **dying);

#endif
