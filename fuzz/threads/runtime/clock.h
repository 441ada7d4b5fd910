/* Vector clocks: for each thread, the last of its operations that is known of. */
#ifndef HND_THREADS_CLOCK_H
#define HND_THREADS_CLOCK_H

#include <stdint.h>

/* Thread 0 opens, fills, audits and closes the pool. The others overlap. */
enum { HND_MAIN_THREAD, HND_MAX_THREADS = 5 };

/* The single order of all seq_cst operations ticks like one more thread. */
enum { HND_SEQ_CST_ORDER = HND_MAX_THREADS, HND_CLOCK_ENTRIES = 8 };

typedef struct {
    uint32_t ticks[HND_CLOCK_ENTRIES];
} hnd_clock;

typedef struct {
    /* What happens before this point, by C11. An access outside it may race. */
    hnd_clock ordered;
    /* That and more: the stores that a load can no longer overlook. */
    hnd_clock visible;
} hnd_view;

static inline void hnd_clock_join(hnd_clock *restrict clock, const hnd_clock *restrict other) {
    for (int i = 0; i < HND_CLOCK_ENTRIES; i++)
        clock->ticks[i] = other->ticks[i] > clock->ticks[i] ? other->ticks[i] : clock->ticks[i];
}

static inline void hnd_view_join(hnd_view *view, const hnd_view *other) {
    hnd_clock_join(&view->ordered, &other->ordered);
    hnd_clock_join(&view->visible, &other->visible);
}

#endif
