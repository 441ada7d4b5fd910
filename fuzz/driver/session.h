/* One run of hnd-check: its options, and what it has learnt about each implementation. */
#ifndef HND_DRIVER_SESSION_H
#define HND_DRIVER_SESSION_H

#include "driver/supervisor.h"
#include "host/roster.h"

#include <stdio.h>

typedef struct {
    hnd_tally tally;
    double cpu_seconds;
    /* The rest is set by a finding. `report` is NULL without one. */
    hnd_rule broken;
    char *report, *file;
    size_t steps;
} hnd_verdict;

typedef struct {
    hnd_roster roster;
    hnd_verdict *verdicts;
    uint64_t seed;
    /* For the random programs of all implementations together. 0: a fixed number of them. */
    double seconds;
    bool soak;
    /* Where findings are saved, or NULL. */
    const char *out;
    /* What stands before and after a finding's file in the command that replays it. */
    const char *replay_before, *replay_after;
} hnd_session;

#endif
