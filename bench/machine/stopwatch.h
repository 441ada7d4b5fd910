/* Brackets the measured part of a slice, for the clock and for whatever else is counting. */
#ifndef HND_BENCH_STOPWATCH_H
#define HND_BENCH_STOPWATCH_H

#include <stdbool.h>
#include <stdint.h>

enum { HND_INSTRUCTIONS, HND_CACHE_MISSES, HND_COUNTER_COUNT };

/* Start from zero. */
typedef struct {
    uint64_t nanoseconds;
    /* Of those, about how many the thread spent waiting for a processor that others were using. */
    uint64_t preempted;
    uint64_t started;
    /* The thread's accounts when they were last read. */
    uint64_t read_at, cpu_time, sleeps;
    /* Running under callgrind, which is to count the measured parts alone. */
    bool simulating;
    bool counting;
    int counters[HND_COUNTER_COUNT];
} hnd_stopwatch;

void hnd_stopwatch_start(hnd_stopwatch *watch);
void hnd_stopwatch_stop(hnd_stopwatch *watch);

/* Adds the kernel's counters: of hardware events, or of page faults where `hardware` is false.
   False, with errno set, when the kernel refuses. */
bool hnd_stopwatch_count(hnd_stopwatch *watch, bool hardware);

/* What a counter has seen since it was last taken; 0 if it did not get to run. */
uint64_t hnd_stopwatch_take(hnd_stopwatch *watch, int counter);

/* False outside valgrind, or when its header was missing at build time. */
bool hnd_stopwatch_simulate(hnd_stopwatch *watch);

/* Under callgrind: switches the cache simulator, which set-up is much faster without. */
void hnd_simulator_switch(const hnd_stopwatch *watch, bool on);

/* Under callgrind: writes the counts so far under this name, and zeroes them. */
void hnd_simulator_dump(const hnd_stopwatch *watch, const char *name);

#endif
