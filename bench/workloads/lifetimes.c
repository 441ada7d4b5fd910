#include "workloads/lifetimes.h"

#include "host/cli.h"

#include <stdlib.h>
#include <string.h>

bool hnd_lifetime_named(const char *name, hnd_lifetime *pattern) {
    static const char *const names[] = {"uniform", "short-lived", "bursts", "one-frame", "at-once"};
    for (size_t i = 0; i < HND_COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *pattern = (hnd_lifetime)i;
            return true;
        }
    }
    return false;
}

hnd_lifetimes hnd_lifetimes_begin(hnd_lifetime pattern, uint32_t live, uint32_t spawns,
                                  uint64_t seed) {
    hnd_lifetimes lifetimes = {.pattern = pattern, .live = live, .spawns = spawns, .prng = {seed}};
    lifetimes.places = hnd_calloc_or_die(live, sizeof *lifetimes.places);
    /* Short lives belong to the places that were filled last. */
    for (uint32_t i = 0; i < live; i++)
        lifetimes.places[i] = live - 1 - i;
    return lifetimes;
}

void hnd_lifetimes_end(hnd_lifetimes *lifetimes) {
    free(lifetimes->places);
    lifetimes->places = NULL;
}

/* Where a whole period's spawns would outnumber the living, bursts come more often instead. */
static uint32_t next_burst(hnd_lifetimes *lifetimes) {
    uint32_t period = HND_BURST_PERIOD;
    while (period > 1 && (uint64_t)period * lifetimes->spawns > lifetimes->live)
        period /= 2;
    if (lifetimes->frame % period != 0)
        return 0;
    uint32_t count = period * lifetimes->spawns;
    for (uint32_t i = 0; i < count; i++) {
        lifetimes->places[i] = lifetimes->oldest;
        lifetimes->oldest = (lifetimes->oldest + 1) % lifetimes->live;
    }
    return count;
}

uint32_t hnd_lifetimes_next(hnd_lifetimes *lifetimes, const uint32_t **dying) {
    *dying = lifetimes->places;
    lifetimes->frame++;
    if (lifetimes->pattern == HND_LIFETIME_BURSTS)
        return next_burst(lifetimes);

    uint32_t spawns = lifetimes->spawns;
    uint32_t every_frame = 0;
    if (lifetimes->pattern == HND_LIFETIME_ONE_FRAME || lifetimes->pattern == HND_LIFETIME_AT_ONCE)
        every_frame = spawns;
    else if (lifetimes->pattern == HND_LIFETIME_SHORT)
        every_frame = spawns - (spawns + 5) / 10;
    hnd_shuffle(&lifetimes->prng, lifetimes->places + every_frame, lifetimes->live - every_frame,
                spawns - every_frame);
    return spawns;
}
