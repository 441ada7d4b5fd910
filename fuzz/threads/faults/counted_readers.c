/* A table that moves when it grows. Writers hold a spin lock. Resolve only counts itself in, and a
   writer frees the old table once no reader is left. */
#include "planted.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { NO_SEQ_CST = 1, DOES_NOT_WAIT };

typedef struct {
    _Atomic uint64_t generation;
    uint32_t next_free;
} cell;

typedef struct {
    _Atomic(cell *) cells;
    _Atomic uint32_t readers;
    pthread_spinlock_t lock;
    /* first_free is the capacity when no slot is free. */
    uint32_t capacity, first_free, live;
} pool;

static hnd_status open_pool(const hnd_config *config, void **out) {
    (void)config;
    pool *self = *out = calloc(1, sizeof *self);
    return self && pthread_spin_init(&self->lock, 0) == 0 ? HND_OK : HND_NO_MEMORY;
}

static void close_pool(void *self) {
    free(((pool *)self)->cells);
    free(self);
}

/* Each side writes one variable and then reads the other's, and one of them must see the other. */
static void order_store_before_load(void) {
    atomic_thread_fence(FAULT == NO_SEQ_CST ? memory_order_acq_rel : memory_order_seq_cst);
}

static bool grow(pool *self) {
    uint32_t capacity = self->capacity ? 2 * self->capacity : 2;
    cell *old = self->cells, *cells = malloc(capacity * sizeof *cells);
    if (!cells)
        return false;
    for (uint32_t slot = 0; slot < capacity; slot++) {
        atomic_init(&cells[slot].generation, slot < self->capacity ? old[slot].generation : 0);
        cells[slot].next_free = slot + 1;
    }
    self->capacity = capacity;
    atomic_store_explicit(&self->cells, cells, memory_order_release);
    order_store_before_load();
    while (FAULT != DOES_NOT_WAIT && atomic_load_explicit(&self->readers, memory_order_acquire))
        sched_yield();
    free(old);
    return true;
}

static hnd_status create(void *opaque, hnd_handle *out) {
    pool *self = opaque;
    pthread_spin_lock(&self->lock);
    bool has_room = self->first_free < self->capacity || grow(self);
    if (has_room) {
        cell *own = &self->cells[self->first_free];
        *out = (hnd_handle){self->first_free, ++own->generation};
        self->first_free = own->next_free;
        self->live++;
    }
    pthread_spin_unlock(&self->lock);
    return has_room ? HND_OK : HND_NO_MEMORY;
}

static hnd_status destroy(void *opaque, hnd_handle handle) {
    pool *self = opaque;
    pthread_spin_lock(&self->lock);
    cell *own = &self->cells[handle.lo];
    bool alive = own->generation == handle.hi;
    if (alive) {
        own->generation++;
        own->next_free = self->first_free;
        self->first_free = (uint32_t)handle.lo;
        self->live--;
    }
    pthread_spin_unlock(&self->lock);
    return alive ? HND_OK : HND_NOT_ALIVE;
}

static uint32_t resolve(const void *opaque, hnd_handle handle) {
    pool *self = (pool *)opaque;
    atomic_fetch_add_explicit(&self->readers, 1, memory_order_acq_rel);
    order_store_before_load();
    cell *cells = atomic_load_explicit(&self->cells, memory_order_acquire);
    bool alive = cells[handle.lo].generation == handle.hi;
    atomic_fetch_sub_explicit(&self->readers, 1, memory_order_release);
    return alive ? (uint32_t)handle.lo : HND_NO_SLOT;
}

static size_t count(const void *self) {
    return ((const pool *)self)->live;
}

PLUGIN("counted-readers", HND_RACE_FREE, 0, 0)
