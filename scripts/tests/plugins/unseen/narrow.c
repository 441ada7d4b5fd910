/* Variants of a fixed pool with 2-byte handles, batch calls and a least capacity. A load only marks
   its slot, and the next create makes the stack of free slots again. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define VARIANTS(X) \
    X(lawful_stack) X(lawful_scrambled) X(lawful_large_minimum) X(lawful_ignores_hint) \
    X(lawful_singleton) X(lawful_null_snapshot) X(lawful_shared_snapshot) \
    X(create_many_is_wide) X(resolve_many_is_wide) X(list_is_wide) X(sign_extends) \
    X(generation_spills) X(generation_is_short) X(index_is_short) X(forged_index_is_unchecked) \
    X(refuses_minimum) X(rounds_minimum_up) \
    X(large_loses_last_slot) X(large_restores_full_as_empty) X(large_refuses_last_load) \
    X(singleton_keeps_generations) X(singleton_skips_relink) X(singleton_restore_relinks) \
    X(batch_skips_relink) X(restore_drops_relink) X(maintain_drops_relink) X(relinks_once) \
    X(restore_after_clear_is_lost) X(taken_changes_generation)
/* clang-format on */

#include "variants.h"

enum { INDEX_BITS = 9, MAX_SLOTS = 1 << INDEX_BITS, GENERATIONS = 128 };
/* Their product is 1, modulo 2^16. */
enum { SCRAMBLE = 40503, UNSCRAMBLE = 30599 };

typedef struct {
    uint32_t capacity, free_count;
    bool must_relink, has_relinked, is_new;
    bool live[MAX_SLOTS];
    uint16_t generations[MAX_SLOTS], free[MAX_SLOTS];
} state;

typedef struct saved saved;

typedef struct {
    variant is;
    state now;
    uint32_t clears;
    /* The newest snapshot, which an unchanged pool may give out again. */
    saved *newest;
} narrow;

struct saved {
    state then;
    uint32_t clears, references;
};

static narrow singleton;

static bool is_large(variant is) {
    return is == lawful_large_minimum ||
           (is >= large_loses_last_slot && is <= large_refuses_last_load);
}

static bool is_singleton(variant is) {
    return is == lawful_singleton ||
           (is >= singleton_keeps_generations && is <= singleton_restore_relinks);
}

static uint32_t minimum(variant is) {
    if (is == lawful_ignores_hint || is == refuses_minimum || is == rounds_minimum_up)
        return 5;
    return is_large(is) ? 300 : 1;
}

static void relink(state *now) {
    now->free_count = 0;
    for (uint32_t slot = now->capacity; slot--;)
        if (!now->live[slot])
            now->free[now->free_count++] = (uint16_t)slot;
    now->must_relink = false;
}

static void reset(state *now, uint32_t capacity) {
    memset(now, 0, sizeof *now);
    now->capacity = capacity;
    now->is_new = true;
    relink(now);
}

static hnd_status open_variant(variant is, const hnd_config *config, void **out) {
    uint32_t capacity = config->capacity;
    if (capacity < minimum(is) + (is == refuses_minimum))
        return HND_BAD_CONFIG;
    if (is == lawful_ignores_hint)
        capacity = MAX_SLOTS;
    if (capacity > MAX_SLOTS)
        return HND_BAD_CONFIG;
    narrow *pool = *out = is_singleton(is) ? &singleton : calloc(1, sizeof *pool);
    if (!pool)
        return HND_NO_MEMORY;
    uint16_t first_generation = pool->now.generations[0];
    pool->is = is;
    reset(&pool->now, is == rounds_minimum_up && capacity < 6 ? 6 : capacity);
    if (is == singleton_keeps_generations)
        pool->now.generations[0] = first_generation;
    return HND_OK;
}

static void discard(void *opaque) {
    saved *copy = opaque;
    if (copy && --copy->references == 0)
        free(copy);
}

static void close_pool(void *opaque) {
    narrow *pool = opaque;
    discard(pool->newest);
    if (pool != &singleton)
        free(pool);
}

static uint64_t encode(const narrow *pool, uint32_t slot) {
    uint32_t generation = pool->now.generations[slot];
    uint32_t bits = generation << INDEX_BITS | (pool->is == index_is_short ? slot & 0xff : slot);
    if (pool->is == sign_extends)
        return (uint64_t)(int64_t)(int16_t)bits;
    if (pool->is == generation_spills)
        return bits;
    return (uint16_t)(pool->is == lawful_scrambled ? bits * SCRAMBLE : bits);
}

static uint16_t decode(const narrow *pool, uint64_t handle) {
    return (uint16_t)(pool->is == lawful_scrambled ? handle * UNSCRAMBLE : handle);
}

static hnd_status take(narrow *pool, uint64_t *out) {
    state *now = &pool->now;
    if (now->free_count <= (pool->is == large_loses_last_slot))
        return HND_FULL;
    uint32_t slot = now->free[--now->free_count];
    now->live[slot] = true;
    now->is_new = false;
    *out = encode(pool, slot);
    return HND_OK;
}

static hnd_status create(void *opaque, hnd_handle *out) {
    narrow *pool = opaque;
    if (pool->now.must_relink && pool->is != singleton_skips_relink)
        relink(&pool->now);
    *out = (hnd_handle){0};
    return take(pool, &out->lo);
}

static uint32_t resolve(const void *opaque, hnd_handle handle) {
    const narrow *pool = opaque;
    uint32_t bits = decode(pool, handle.lo), slot = bits % MAX_SLOTS;
    if (pool->is == forged_index_is_unchecked)
        slot %= pool->now.capacity;
    bool same = pool->now.generations[slot] % GENERATIONS == bits >> INDEX_BITS;
    return pool->now.live[slot] && same ? slot : HND_NO_SLOT;
}

static void release(narrow *pool, uint32_t slot) {
    state *now = &pool->now;
    now->live[slot] = false;
    if (++now->generations[slot] == GENERATIONS - (pool->is == generation_is_short) &&
        pool->is != generation_spills)
        now->generations[slot] = 0;
    if (!now->must_relink && now->free_count < MAX_SLOTS)
        now->free[now->free_count++] = (uint16_t)slot;
}

static hnd_status destroy(void *pool, hnd_handle handle) {
    uint32_t slot = resolve(pool, handle);
    if (slot == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    release(pool, slot);
    return HND_OK;
}

static void clear(void *opaque) {
    narrow *pool = opaque;
    for (uint32_t slot = 0; slot < pool->now.capacity; slot++)
        if (pool->now.live[slot])
            release(pool, slot);
    pool->clears++;
}

static void put(void *handles, size_t i, uint64_t handle, bool wide) {
    size_t bytes = wide ? 4 : 2;
    memcpy((char *)handles + i * bytes, &handle, bytes);
}

static size_t list(const void *opaque, void *handles, size_t room) {
    const narrow *pool = opaque;
    size_t written = 0;
    for (uint32_t slot = 0; slot < pool->now.capacity && written < room; slot++)
        if (pool->now.live[slot])
            put(handles, written++, encode(pool, slot), pool->is == list_is_wide);
    return written;
}

static size_t create_many(void *opaque, void *handles, size_t n) {
    narrow *pool = opaque;
    if (n && pool->now.must_relink && pool->is != batch_skips_relink)
        relink(&pool->now);
    size_t made = 0;
    for (uint64_t handle; made < n && take(pool, &handle) == HND_OK; made++)
        put(handles, made, handle, pool->is == create_many_is_wide);
    return made;
}

static void resolve_many(const void *opaque, const void *handles, uint32_t *slots, size_t n) {
    const narrow *pool = opaque;
    size_t stride = pool->is == resolve_many_is_wide ? 2 : 1;
    for (size_t i = 0; i < n; i++)
        slots[i] = resolve(pool, (hnd_handle){((const uint16_t *)handles)[i * stride], 0});
}

static hnd_status snapshot(const void *opaque, const hnd_allocator *allocator, void **out) {
    (void)allocator;
    narrow *pool = (narrow *)opaque;
    if (pool->is == lawful_null_snapshot && pool->now.is_new)
        return *out = NULL, HND_OK;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): states are zeroed and copied whole. */
    if (pool->newest && !memcmp(&pool->newest->then, &pool->now, sizeof(state))) {
        pool->newest->references++;
        return *out = pool->newest, HND_OK;
    }
    saved *copy = *out = malloc(sizeof *copy);
    if (!copy)
        return HND_NO_MEMORY;
    memcpy(&copy->then, &pool->now, sizeof(state));
    copy->clears = pool->clears;
    copy->references = 1;
    if (pool->is == lawful_shared_snapshot) {
        discard(pool->newest);
        pool->newest = copy;
        copy->references++;
    }
    return HND_OK;
}

static hnd_status restore(void *opaque, const void *snapshot) {
    narrow *pool = opaque;
    const saved *copy = snapshot;
    if (!copy)
        return reset(&pool->now, pool->now.capacity), HND_OK;
    if (pool->is == restore_after_clear_is_lost && copy->clears != pool->clears)
        return HND_OK;
    memcpy(&pool->now, &copy->then, sizeof(state));
    if (pool->is == large_restores_full_as_empty && !pool->now.free_count)
        clear(pool);
    if (pool->is == singleton_restore_relinks)
        relink(&pool->now);
    if (pool->is == restore_drops_relink)
        pool->now.must_relink = false;
    return HND_OK;
}

static hnd_status create_at(void *opaque, hnd_handle handle) {
    narrow *pool = opaque;
    state *now = &pool->now;
    uint32_t bits = decode(pool, handle.lo), slot = bits % MAX_SLOTS;
    if (pool->is == large_refuses_last_load && slot == now->capacity - 1)
        return HND_FULL;
    if (!now->live[slot] || pool->is == taken_changes_generation)
        now->generations[slot] = (uint16_t)(bits >> INDEX_BITS);
    if (now->live[slot])
        return HND_TAKEN;
    now->live[slot] = true;
    now->is_new = false;
    now->must_relink = !(pool->is == relinks_once && now->has_relinked);
    return HND_OK;
}

static void maintain(void *opaque, uint32_t choice) {
    narrow *pool = opaque;
    if (pool->is == maintain_drops_relink)
        pool->now.must_relink = false;
    if (pool->is == relinks_once && pool->now.must_relink && choice % 2) {
        relink(&pool->now);
        pool->now.has_relinked = true;
    }
}

static hnd_impl declare(variant is) {
    return (hnd_impl){
        .handle_bytes = 2,
        .promises = HND_CHECKS_DESTROY | HND_REJECTS_FORGED | HND_CLEAR_KILLS | HND_REUSES_SLOTS |
                    HND_DETERMINISTIC | (is == lawful_ignores_hint ? 0u : HND_FIXED_CAPACITY),
        .stale_horizon = GENERATIONS,
        .max_slots = MAX_SLOTS,
        .min_capacity = minimum(is),
        .max_pools = is_singleton(is),
        .close = close_pool,
        .create = create,
        .destroy = destroy,
        .resolve = resolve,
        .list = list,
        .clear = clear,
        .create_many = create_many,
        .resolve_many = resolve_many,
        .snapshot = snapshot,
        .restore = restore,
        .discard = discard,
        .create_at = create_at,
        .maintain = maintain,
    };
}
