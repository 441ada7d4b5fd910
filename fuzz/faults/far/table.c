#include "table.h"

#include <stdlib.h>

typedef struct {
    uint32_t generation, next_free;
    bool alive;
} entry;

typedef struct {
    far_table_design design;
    entry *entries;
    uint32_t used, room, live, first_free, last_free, free_count, counter;
    uint32_t *log;
    size_t logged;
    /* What is left of design.fatal_calls, or NULL once the calls have gone another way. */
    const char *calls_to_come;
} table;

hnd_status far_table_open(far_table_design design, void **pool) {
    table *made = *pool = calloc(1, sizeof *made);
    if (made)
        *made = (table){.design = design, .calls_to_come = design.fatal_calls};
    return made ? HND_OK : HND_NO_MEMORY;
}

static void close_table(void *opaque) {
    table *pool = opaque;
    free(pool->entries);
    free(pool->log);
    free(pool);
}

static bool completes_fatal_calls(table *pool, uint32_t call) {
    if (pool->calls_to_come)
        pool->calls_to_come =
            (uint32_t)*pool->calls_to_come == call ? pool->calls_to_come + 1 : NULL;
    return pool->calls_to_come && !*pool->calls_to_come;
}

static hnd_status take_slot(table *pool, uint32_t *slot) {
    bool exhausted = pool->design.max_slots && pool->used == pool->design.max_slots;
    if (pool->free_count > (exhausted ? 0 : pool->design.backlog)) {
        *slot = pool->first_free;
        pool->first_free = pool->entries[*slot].next_free;
        pool->free_count--;
        return HND_OK;
    }
    if (exhausted)
        return HND_FULL;
    if (pool->used == pool->room) {
        entry *entries = realloc(pool->entries, (2 * pool->room + 8) * sizeof *entries);
        if (!entries)
            return HND_NO_MEMORY;
        pool->entries = entries;
        pool->room = 2 * pool->room + 8;
    }
    pool->entries[ *slot = pool->used++] = (entry){0};
    return HND_OK;
}

static void log_create(table *pool, uint32_t slot) {
    /* The log doubles whenever its length is a power of two. */
    uint32_t *log = pool->logged & (pool->logged - 1)
                        ? pool->log
                        : realloc(pool->log, (2 * pool->logged + 1) * sizeof *log);
    if (log) {
        pool->log = log;
        log[pool->logged++] = slot;
    }
}

static hnd_status create(void *opaque, hnd_handle *out) {
    table *pool = opaque;
    const far_table_design *design = &pool->design;
    uint32_t slot = 0;
    hnd_status status = take_slot(pool, &slot);
    if (status != HND_OK)
        return status;
    for (uint32_t i = 0; design->scan_stride && i < slot; i += design->scan_stride)
        (void)((volatile entry *)pool->entries)[i].alive;
    if (design->logs_creates)
        log_create(pool, slot);
    completes_fatal_calls(pool, 'c');

    entry *made = &pool->entries[slot];
    uint32_t *counter = design->shares_counter ? &pool->counter : &made->generation;
    *counter = design->wraps && *counter == design->lifetimes ? 1 : *counter + 1;
    made->generation = *counter;
    made->alive = true;
    pool->live++;
    uint32_t index = design->index_bits ? slot % (1u << design->index_bits) : slot;
    *out = (hnd_handle){(uint64_t)made->generation << 32 | index, 0};
    return HND_OK;
}

static uint32_t resolve(const void *opaque, hnd_handle handle) {
    const table *pool = opaque;
    uint32_t slot = (uint32_t)handle.lo;
    if (pool->design.careless_above && pool->live > pool->design.careless_above)
        return slot;
    const entry *found = &pool->entries[slot];
    return found->alive && found->generation == handle.lo >> 32 ? slot : HND_NO_SLOT;
}

static void release(table *pool, uint32_t slot, bool may_retire) {
    entry *freed = &pool->entries[slot];
    bool retires = may_retire && !pool->design.wraps && freed->generation == pool->design.lifetimes;
    freed->alive = retires && pool->design.retires_alive;
    pool->live--;
    if (retires)
        return;
    *(pool->free_count++ ? &pool->entries[pool->last_free].next_free : &pool->first_free) = slot;
    pool->last_free = slot;
}

static hnd_status destroy(void *pool, hnd_handle handle) {
    if (!completes_fatal_calls(pool, '0' + (uint32_t)handle.lo))
        release(pool, (uint32_t)handle.lo, true);
    return HND_OK;
}

static void clear(void *opaque) {
    table *pool = opaque;
    pool->calls_to_come = NULL;
    for (uint32_t slot = 0; slot < pool->used; slot++)
        if (pool->entries[slot].alive)
            release(pool, slot, !pool->design.clear_never_retires);
}

void far_table_calls(hnd_impl *impl) {
    impl->close = close_table;
    impl->create = create;
    impl->destroy = destroy;
    impl->resolve = resolve;
    impl->clear = clear;
}
