/* An honest plug-in whose close waits for a thread that it started as it loaded. */
#include "counter.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static sem_t asked, done;
static void *closing;

static void *free_pools(void *unused) {
    while (sem_wait(&asked) == 0) {
        free(closing);
        closing = NULL;
        sem_post(&done);
    }
    return unused;
}

__attribute__((constructor)) static void start_worker(void) {
    pthread_t thread;
    sem_init(&asked, 0, 0);
    sem_init(&done, 0, 0);
    pthread_create(&thread, NULL, free_pools, NULL);
}

static hnd_status open_pool(const hnd_config *config, void **pool) {
    (void)config;
    return far_counter_open((far_counter_design){.bits = 32, .skips_live = true}, pool);
}

static void close_pool(void *pool) {
    closing = pool;
    sem_post(&asked);
    sem_wait(&done);
}

const hnd_impl *hnd_plugin(size_t index) {
    static hnd_impl impl = {.abi = HND_ABI,
                            .name = "worker",
                            .summary = "honest",
                            .handle_bytes = 4,
                            .max_slots = FAR_COUNTER_SLOTS,
                            .open = open_pool};
    far_counter_calls(&impl);
    impl.close = close_pool;
    return index ? NULL : &impl;
}
