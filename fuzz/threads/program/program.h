/* A threaded program. The main thread opens a pool, fills it and takes its own steps. Then the
   other threads take theirs at the same time and exit, and the main thread audits, refills and
   closes. Objects are numbered from 0: those of the fill, and then those of the steps as they are
   listed. */
#ifndef HND_THREADS_PROGRAM_H
#define HND_THREADS_PROGRAM_H

#include "threads/runtime/clock.h"
#include "threads/runtime/schedule.h"

#include <handlebench/impl.h>

#include <stdbool.h>

enum { HND_MAX_THREAD_STEPS = 16, HND_BATCH = 2, HND_MAX_FILL = 1 << 17 };

typedef enum { HND_RESOLVES, HND_CREATES, HND_DESTROYS, HND_CALL_KINDS } hnd_call_kind;

/* A step on an object that another thread creates first waits for that thread to hand it over. */
typedef struct {
    uint8_t thread, kind;
    /* 1, or HND_BATCH for a batch call. */
    uint8_t length;
    uint32_t objects[HND_BATCH];
} hnd_thread_step;

typedef struct {
    uint32_t capacity, limit, filled;
    /* The most creates that the refill makes. */
    uint32_t refill;
    /* Those of the main thread come first. */
    uint32_t count;
    hnd_thread_step steps[HND_MAX_THREAD_STEPS];
    hnd_schedule schedule;
} hnd_threaded_program;

/* A thread's exit takes part in schedules as one more step. */
static inline uint8_t hnd_exit_step(uint32_t thread) {
    return (uint8_t)(HND_MAX_THREAD_STEPS + thread);
}

/* "create", "destroy-many" and so on. */
const char *hnd_call_word(hnd_call_kind kind, uint32_t length);
/* The bit of `overlaps` that lets two such calls overlap. */
uint32_t hnd_overlap_of(hnd_call_kind one, hnd_call_kind other);

/* Without the main thread. */
uint32_t hnd_count_threads(const hnd_threaded_program *program);
uint32_t hnd_count_objects(const hnd_threaded_program *program);
uint32_t hnd_count_destroys(const hnd_threaded_program *program, uint32_t object, uint32_t steps);

/* The program's config, brought inside the limits that the implementation declares. */
hnd_config hnd_threaded_config(const hnd_threaded_program *program, const hnd_impl *impl);

/* A bit for each step that the declaration makes safe under every schedule. */
uint32_t hnd_safe_steps(const hnd_threaded_program *program, const hnd_impl *impl);

/* The program without its steps of length 0, without `count` objects of the fill from `first` on,
   and without what refers to those. Steps, threads and objects are numbered afresh. */
hnd_threaded_program hnd_tidy_program(const hnd_threaded_program *program, uint32_t first,
                                      uint32_t count);

#endif
