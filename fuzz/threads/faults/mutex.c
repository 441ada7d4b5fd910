/* A stack of free slots and a table of generations, each behind a pthread mutex. */
#include "planted.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    DESTROY_IN_TWO_STEPS = 1,
    SLOT_FREED_FIRST,
    RESOLVE_WITHOUT_LOCK,
    OPPOSITE_LOCK_ORDER,
    BUSY_MEANS_FULL,
    COUNT_OUTSIDE_LOCK
};

typedef struct {
    uint64_t generation;
    uint32_t free_slot;
} cell;

typedef struct {
    pthread_mutex_t stack_mutex, table_mutex;
    uint32_t free_count, live;
    cell cells[];
} pool;

static hnd_status open_pool(const hnd_config *config, void **out) {
    pool *self = calloc(1, sizeof *self + config->capacity * sizeof(cell));
    if (!self)
        return HND_NO_MEMORY;
    pthread_mutex_init(&self->stack_mutex, NULL);
    pthread_mutex_init(&self->table_mutex, NULL);
    for (uint32_t slot = config->capacity; slot-- > 0;)
        self->cells[self->free_count++].free_slot = slot;
    *out = self;
    return HND_OK;
}

static void close_pool(void *self) {
    free(self);
}

static hnd_status create(void *opaque, hnd_handle *out) {
    pool *self = opaque;
    if (FAULT != BUSY_MEANS_FULL)
        pthread_mutex_lock(&self->stack_mutex);
    else if (pthread_mutex_trylock(&self->stack_mutex) != 0)
        return HND_FULL;
    bool has_room = self->free_count;
    if (has_room) {
        uint32_t slot = self->cells[--self->free_count].free_slot;
        pthread_mutex_lock(&self->table_mutex);
        *out = (hnd_handle){slot, ++self->cells[slot].generation};
        pthread_mutex_unlock(&self->table_mutex);
    }
    if (FAULT != COUNT_OUTSIDE_LOCK)
        self->live += has_room;
    pthread_mutex_unlock(&self->stack_mutex);
    if (FAULT == COUNT_OUTSIDE_LOCK)
        self->live += has_room;
    return has_room ? HND_OK : HND_FULL;
}

static uint32_t resolve(const void *opaque, hnd_handle handle) {
    pool *self = (pool *)opaque;
    if (FAULT != RESOLVE_WITHOUT_LOCK)
        pthread_mutex_lock(&self->table_mutex);
    bool alive = self->cells[handle.lo].generation == handle.hi;
    if (FAULT != RESOLVE_WITHOUT_LOCK)
        pthread_mutex_unlock(&self->table_mutex);
    return alive ? (uint32_t)handle.lo : HND_NO_SLOT;
}

static void push(pool *self, uint32_t slot) {
    pthread_mutex_lock(&self->stack_mutex);
    self->cells[self->free_count++].free_slot = slot;
    self->live--;
    pthread_mutex_unlock(&self->stack_mutex);
}

static hnd_status destroy(void *opaque, hnd_handle handle) {
    pool *self = opaque;
    uint32_t slot = (uint32_t)handle.lo;
    bool checked = FAULT == DESTROY_IN_TWO_STEPS || FAULT == SLOT_FREED_FIRST;
    if (checked && resolve(self, handle) == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    if (FAULT == SLOT_FREED_FIRST)
        push(self, slot);
    pthread_mutex_lock(&self->table_mutex);
    bool alive = checked || self->cells[slot].generation == handle.hi;
    self->cells[slot].generation += alive;
    if (alive && FAULT == OPPOSITE_LOCK_ORDER)
        push(self, slot);
    pthread_mutex_unlock(&self->table_mutex);
    if (alive && FAULT != SLOT_FREED_FIRST && FAULT != OPPOSITE_LOCK_ORDER)
        push(self, slot);
    return alive ? HND_OK : HND_NOT_ALIVE;
}

static size_t count(const void *self) {
    return ((const pool *)self)->live;
}

PLUGIN("mutex", HND_FIXED_CAPACITY | (FAULT == COUNT_OUTSIDE_LOCK ? 0 : HND_RACE_FREE), 0, 0)
