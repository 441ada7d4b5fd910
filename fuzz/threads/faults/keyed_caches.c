/* A shared stack of free slots, and for each thread a cache under a pthread key, whose destructor
   gives the slots back. */
#include "planted.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { EXIT_DROPS_CACHE = 1, EXIT_WITHOUT_LOCK };
enum { CACHED = 2 };

typedef struct {
    _Atomic uint64_t generation;
    uint32_t free_slot;
} cell;

typedef struct {
    pthread_key_t key;
    pthread_mutex_t mutex;
    _Atomic uint32_t live;
    uint32_t free_count;
    cell cells[];
} pool;

typedef struct {
    pool *home;
    uint32_t count, slots[CACHED];
} cache;

static void flush(cache *own, bool locks) {
    pool *self = own->home;
    if (locks)
        pthread_mutex_lock(&self->mutex);
    while (own->count)
        self->cells[self->free_count++].free_slot = own->slots[--own->count];
    if (locks)
        pthread_mutex_unlock(&self->mutex);
}

static void at_thread_exit(void *own) {
    if (FAULT != EXIT_DROPS_CACHE)
        flush(own, FAULT != EXIT_WITHOUT_LOCK);
    free(own);
}

static cache *own_cache(pool *self) {
    cache *own = pthread_getspecific(self->key);
    if (!own) {
        own = calloc(1, sizeof *own);
        if (!own)
            abort();
        own->home = self;
        pthread_setspecific(self->key, own);
    }
    return own;
}

static hnd_status open_pool(const hnd_config *config, void **out) {
    pool *self = calloc(1, sizeof *self + config->capacity * sizeof(cell));
    if (!self)
        return HND_NO_MEMORY;
    pthread_key_create(&self->key, at_thread_exit);
    pthread_mutex_init(&self->mutex, NULL);
    for (uint32_t slot = config->capacity; slot-- > 0;)
        self->cells[self->free_count++].free_slot = slot;
    own_cache(self);
    *out = self;
    return HND_OK;
}

static void close_pool(void *opaque) {
    pool *self = opaque;
    free(pthread_getspecific(self->key));
    pthread_key_delete(self->key);
    free(self);
}

static hnd_status create(void *opaque, hnd_handle *out) {
    pool *self = opaque;
    cache *own = own_cache(self);
    if (!own->count) {
        pthread_mutex_lock(&self->mutex);
        while (own->count < CACHED && self->free_count)
            own->slots[own->count++] = self->cells[--self->free_count].free_slot;
        pthread_mutex_unlock(&self->mutex);
    }
    if (!own->count)
        return HND_FULL;
    uint32_t slot = own->slots[--own->count];
    self->live++;
    *out = (hnd_handle){slot, ++self->cells[slot].generation};
    return HND_OK;
}

static hnd_status destroy(void *opaque, hnd_handle handle) {
    pool *self = opaque;
    if (!atomic_compare_exchange_strong(&self->cells[handle.lo].generation, &handle.hi,
                                        handle.hi + 1))
        return HND_NOT_ALIVE;
    self->live--;
    cache *own = own_cache(self);
    if (own->count == CACHED)
        flush(own, true);
    own->slots[own->count++] = (uint32_t)handle.lo;
    return HND_OK;
}

static uint32_t resolve(const void *opaque, hnd_handle handle) {
    const pool *self = opaque;
    return self->cells[handle.lo].generation == handle.hi ? (uint32_t)handle.lo : HND_NO_SLOT;
}

static size_t count(const void *self) {
    return ((const pool *)self)->live;
}

PLUGIN("keyed-caches", HND_FIXED_CAPACITY | HND_RACE_FREE, CACHED, 0)
