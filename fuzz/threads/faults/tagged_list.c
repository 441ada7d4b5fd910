/* A lock-free free list whose head carries a tag, in C11 atomics. With -DFENCES its atomics are
   relaxed and fences order them. With -DPLAIN_LINKS it races by the letter, as Jolt's does, and
   still gives right answers. */
#include "planted.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { NO_TAG = 1, RELAXED_HAND_OVER, PUSH_TRIES_ONCE, RETRY_WITH_OLD_HEAD };

#ifdef FENCES
#define ORDER(order) memory_order_relaxed
#define FENCE(order) atomic_thread_fence(order)
#else
#define ORDER(order) (FAULT == RELAXED_HAND_OVER ? memory_order_relaxed : (order))
#define FENCE(order) (void)0
#endif

#ifdef PLAIN_LINKS
#define LINK uint32_t
#define GET(link) (link)
#define SET(link, value) ((link) = (value))
#define PROMISES HND_FIXED_CAPACITY
#else
#define LINK _Atomic uint32_t
#define GET(link) atomic_load_explicit(&(link), memory_order_relaxed)
#define SET(link, value) atomic_store_explicit(&(link), value, memory_order_relaxed)
#define PROMISES (HND_FIXED_CAPACITY | HND_RACE_FREE)
#endif

typedef struct {
    _Atomic uint64_t generation;
    LINK next;
} cell;

typedef struct {
    /* The tag, and below it the first free slot, or else the capacity. */
    _Atomic uint64_t head;
    _Atomic uint32_t live;
    uint32_t capacity;
    cell cells[];
} pool;

static hnd_status open_pool(const hnd_config *config, void **out) {
    pool *self = calloc(1, sizeof *self + config->capacity * sizeof(cell));
    if (!self)
        return HND_NO_MEMORY;
    self->capacity = config->capacity;
    for (uint32_t slot = 0; slot < self->capacity; slot++)
        SET(self->cells[slot].next, slot + 1);
    *out = self;
    return HND_OK;
}

static void close_pool(void *self) {
    free(self);
}

static bool replace_head(pool *self, uint64_t *head, uint32_t slot) {
    uint64_t tag = FAULT == NO_TAG ? 0 : (*head >> 32) + 1, old = *head;
    return atomic_compare_exchange_strong_explicit(
        &self->head, FAULT == RETRY_WITH_OLD_HEAD ? &old : head, tag << 32 | slot,
        ORDER(memory_order_acq_rel), ORDER(memory_order_acquire));
}

static hnd_status create(void *opaque, hnd_handle *out) {
    pool *self = opaque;
    uint64_t head = atomic_load_explicit(&self->head, ORDER(memory_order_acquire));
    do {
        FENCE(memory_order_acquire);
        if ((uint32_t)head == self->capacity)
            return HND_FULL;
    } while (!replace_head(self, &head, GET(self->cells[(uint32_t)head].next)));
    FENCE(memory_order_acquire);
    uint32_t slot = (uint32_t)head;
    atomic_fetch_add_explicit(&self->live, 1, memory_order_relaxed);
    *out = (hnd_handle){
        slot,
        atomic_fetch_add_explicit(&self->cells[slot].generation, 1, memory_order_relaxed) + 1};
    return HND_OK;
}

static hnd_status destroy(void *opaque, hnd_handle handle) {
    pool *self = opaque;
    cell *own = &self->cells[handle.lo];
    if (!atomic_compare_exchange_strong_explicit(&own->generation, &handle.hi, handle.hi + 1,
                                                 memory_order_relaxed, memory_order_relaxed))
        return HND_NOT_ALIVE;
    atomic_fetch_sub_explicit(&self->live, 1, memory_order_relaxed);
    uint64_t head = atomic_load_explicit(&self->head, memory_order_relaxed);
    do {
        SET(own->next, (uint32_t)head);
        FENCE(memory_order_release);
    } while (!replace_head(self, &head, (uint32_t)handle.lo) && FAULT != PUSH_TRIES_ONCE);
    return HND_OK;
}

static uint32_t resolve(const void *opaque, hnd_handle handle) {
    const pool *self = opaque;
    return self->cells[handle.lo].generation == handle.hi ? (uint32_t)handle.lo : HND_NO_SLOT;
}

static size_t count(const void *self) {
    return ((const pool *)self)->live;
}

PLUGIN("tagged-list", PROMISES, 0, 0)
