/* A correct lock that the scheduler cannot follow, in the way that a -D names. */
#include "guarded.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

#if defined(CONDITION)
static pthread_cond_t freed = PTHREAD_COND_INITIALIZER;
static int held;

static void lock(int kind) {
    pthread_mutex_lock(&mutex);
    while (held)
        pthread_cond_wait(&freed, &mutex);
    held = 1 + kind;
    pthread_mutex_unlock(&mutex);
}

static void unlock(int kind) {
    pthread_mutex_lock(&mutex);
    held = kind;
    pthread_cond_signal(&freed);
    pthread_mutex_unlock(&mutex);
}
#else
void from_library(void);
typedef uint32_t eight __attribute__((vector_size(32)));
static volatile int uses;

#ifdef NO_SANITIZE
__attribute__((no_sanitize("thread"), noinline))
#endif
static void
lock(int kind) {
    pthread_mutex_lock(&mutex);
    uses = kind;
#if defined(ASSEMBLY)
    __asm__ volatile("mfence" ::: "memory");
#elif defined(INTRINSIC)
    __builtin_ia32_mfence();
#elif defined(VECTOR)
    static volatile eight vector;
    vector = vector + 1;
#elif defined(LIBRARY)
    from_library();
#elif defined(SYSTEM_CALL)
    syscall(SYS_getpid);
#endif
}

static void unlock(int kind) {
    (void)kind;
    pthread_mutex_unlock(&mutex);
}
#endif
