#include "workloads/lifetimes.h"

#include "host/cli.h"

#include <stdlib.h>
#include <string.h>

const char *const hnd_lifetime_names[] = {"uniform",   "short-lived", "bursts",
                                          "one-frame", "at-once",     NULL};

void hnd_parse_lifetime(void *pattern, const char *name) {
    size_t i = 0;
    while (strcmp(name, hnd_lifetime_names[i]) != 0)
        if (!hnd_lifetime_names[++i])
            hnd_die(HND_EXIT_BAD_INPUT, "there is no lifetime pattern named '%s'", name);
    *(hnd_lifetime *)pattern = (hnd_lifetime)i;
}

hnd_lifetimes hnd_lifetimes_begin(hnd_lifetime pattern, uint32_t live, uint32_t spawns,
                                  uint64_t seed) {
    hnd_lifetimes lifetimes = {.pattern = pattern, .live = live, .spawns = spawns, .prng = {seed}};
    lifetimes.positions = hnd_calloc_or_die(live, sizeof *lifetimes.positions);
    /* Short lives belong to the positions that were filled last. */
    for (uint32_t i = 0; i < live; i++)
        lifetimes.positions[i] = live - 1 - i;
    return lifetimes;
}

void hnd_lifetimes_end(hnd_lifetimes *lifetimes) {
    free(lifetimes->positions);
    lifetimes->positions = NULL;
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
        lifetimes->positions[i] = lifetimes->oldest;
        lifetimes->oldest = (lifetimes->oldest + 1) % lifetimes->live;
    }
    return count;
}

uint32_t hnd_lifetimes_next(hnd_lifetimes *lifetimes, const uint32_t **dying) {
    *dying = lifetimes->positions;
    lifetimes->frame++;
    if (lifetimes->pattern == HND_LIFETIME_BURSTS)
        return next_burst(lifetimes);

    uint32_t spawns = lifetimes->spawns;
    uint32_t every_frame = 0;
    if (lifetimes->pattern == HND_LIFETIME_ONE_FRAME || lifetimes->pattern == HND_LIFETIME_AT_ONCE)
        every_frame = spawns;
    else if (lifetimes->pattern == HND_LIFETIME_SHORT)
        every_frame = spawns - (spawns + 5) / 10;
    hnd_shuffle(&lifetimes->prng, lifetimes->positions + every_frame, lifetimes->live - every_frame,
                spawns - every_frame);
    return spawns;
}
