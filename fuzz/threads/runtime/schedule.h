/* A schedule is a list of departures from the usual run, in which each thread goes on until it
   ends, blocks or spins, the next thread then takes over, and every load reads the newest value. */
#ifndef HND_THREADS_SCHEDULE_H
#define HND_THREADS_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

enum { HND_MAX_CHOICES = 128 };

typedef enum { HND_SWITCH, HND_READ_OLDER } hnd_choice_kind;

typedef struct {
    /* The step, and how many switching points its thread has passed in it. Counting within the
       step keeps a choice in place when other steps are removed. */
    uint8_t step;
    uint32_t point;
    uint8_t kind;
    /* The thread to switch to, or how many stores to go back. */
    uint8_t value;
} hnd_choice;

typedef struct {
    uint32_t count;
    hnd_choice choices[HND_MAX_CHOICES];
} hnd_schedule;

/* How a run makes its choices: from `given` if that is set, and otherwise at random. */
typedef struct {
    const hnd_schedule *given;
    uint64_t seed;
    /* Each is a chance of one in so many; 0 is never. */
    uint32_t preempt_odds, older_odds;
    uint32_t most_preemptions;
    /* After a preemption, threads no longer switch between calls, so the call stays held up. */
    bool holds_up;
} hnd_policy;

#endif
