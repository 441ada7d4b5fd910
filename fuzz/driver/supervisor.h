/* Runs pools in a child process, so that a crash, a hang, an exit or a leak is a finding. */
#ifndef HND_DRIVER_SUPERVISOR_H
#define HND_DRIVER_SUPERVISOR_H

#include "check/monitor.h"

enum { HND_KEPT_OUTPUT = 16384 };

/* Times are the child's CPU seconds, so that a busy machine changes no verdict. */
typedef struct {
    /* A call that takes this long hangs. */
    double call_seconds;
    /* A program that takes this long is cut short, and later ones get less time. 0: never. */
    double program_seconds;
    /* A sanitizer's report is not wanted, which saves the time to symbolise it. */
    bool terse;
    /* Called about once a second with the monitor, unless NULL. */
    void (*show_progress)(const hnd_monitor *monitor, void *context);
} hnd_timeouts;

#define HND_HANG_SECONDS 2.0

typedef struct {
    hnd_monitor monitor;
    /* The end of what the child printed. */
    char output[HND_KEPT_OUTPUT];
    double cpu_seconds;
    volatile bool in_sanitizer;
    bool finished;
} hnd_trial;

/* Zeroed, and shared with the children started later. */
void *hnd_shared_new(size_t size);
void hnd_shared_free(void *memory, size_t size);

/* Calls `work` in a child. `trial` is shared memory. False when its monitor holds a finding. */
bool hnd_supervise(hnd_trial *trial, hnd_timeouts timeouts,
                   void (*work)(hnd_monitor *monitor, void *context), void *context);

/* For `work`: hnd_run_program, and a search for memory that the pools took from malloc and lost. */
bool hnd_run_watching_malloc(const hnd_program *program, const hnd_impl *impl,
                             hnd_monitor *monitor);

/* Makes the leak search that the function above may have postponed. False at a leak. */
bool hnd_search_for_leaks(hnd_monitor *monitor);

/* One program in a new child. The monitor starts afresh, logging if there is a `watched`. */
bool hnd_try_program(hnd_trial *trial, hnd_timeouts timeouts, const hnd_program *program,
                     const hnd_impl *impl, const hnd_question *watched);

/* Call once, first. False in a build or on a system where that search cannot be made. */
bool hnd_enable_leak_search(void);

#endif
