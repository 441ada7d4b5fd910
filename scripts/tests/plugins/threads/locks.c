/* Ways to lock in C that the scheduler follows. LOCK_KIND in the environment picks one. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#endif
#include "guarded.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

enum { RECURSIVE, C11_ONCE, FUTEX, TICKET, SYNC_AND_PAUSE, WIDE_CAS, NO_LOCK, RELAXED_FLAG };

typedef struct {
    uint64_t held, turns;
} pair;

static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static once_flag once = ONCE_FLAG_INIT;
static mtx_t c11;
static _Atomic uint32_t word, serving;
static volatile int flag;
static _Atomic pair wide;

static void make_c11(void) {
    mtx_init(&c11, mtx_plain);
}

static void lock(int kind) {
    if (kind == RECURSIVE) {
        pthread_mutex_lock(&recursive);
        pthread_mutex_lock(&recursive);
    } else if (kind == C11_ONCE) {
        call_once(&once, make_c11);
        mtx_lock(&c11);
    } else if (kind == FUTEX) {
        while (atomic_exchange(&word, 1))
            syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, NULL);
    } else if (kind == TICKET) {
        uint32_t ticket = atomic_fetch_add_explicit(&word, 1, memory_order_relaxed);
        while (atomic_load_explicit(&serving, memory_order_acquire) != ticket)
            sched_yield();
    } else if (kind == SYNC_AND_PAUSE) {
        while (__sync_lock_test_and_set(&flag, 1))
            __asm__ volatile("nop" ::: "memory");
    } else if (kind == WIDE_CAS) {
        pair seen = wide;
        do
            seen.held = 0;
        while (!atomic_compare_exchange_weak(&wide, &seen, ((pair){1, seen.turns + 1})));
    } else if (kind == RELAXED_FLAG) {
        while (atomic_exchange_explicit(&word, 1, memory_order_relaxed))
            ;
    }
}

static void unlock(int kind) {
    if (kind == RECURSIVE) {
        pthread_mutex_unlock(&recursive);
        pthread_mutex_unlock(&recursive);
    } else if (kind == C11_ONCE) {
        mtx_unlock(&c11);
    } else if (kind == FUTEX || kind == RELAXED_FLAG) {
        word = 0;
        syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
    } else if (kind == TICKET) {
        atomic_fetch_add_explicit(&serving, 1, memory_order_release);
    } else if (kind == SYNC_AND_PAUSE) {
        __sync_lock_release(&flag);
    } else if (kind == WIDE_CAS) {
        pair seen = wide;
        wide = (pair){0, seen.turns};
    }
}
