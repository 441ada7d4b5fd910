/* Variants of a small pool with one counter for all its slots. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define VARIANTS(X) \
    X(lawful_wraps) X(lawful_loads) X(lawful_picks_own_slots) X(lawful_counts_down) \
    X(counter_wraps_early) X(full_advances_counter) X(destroy_advances_counter) \
    X(clear_resets_counter) X(maintain_resets_counter) X(restore_resets_counter) \
    X(load_leaves_pool_counter) X(load_takes_last_stamp) X(reload_confuses_slots)
/* clang-format on */

#include "variants.h"

enum { MAX_SLOTS = 64, MIN_CAPACITY = 3, SHORT_PERIOD = 1000, LONG_PERIOD = 1 << 30 };

typedef struct {
    variant is;
    uint32_t capacity, counter;
    /* A live slot's handle: its stamp, and below that the slot in which it was first made. */
    uint64_t handles[MAX_SLOTS];
} stamps;

static bool loads(variant is) {
    return is == lawful_loads || is == lawful_picks_own_slots || is >= load_leaves_pool_counter;
}

static uint32_t advance(stamps *pool) {
    uint32_t period =
        loads(pool->is) ? LONG_PERIOD : SHORT_PERIOD - (pool->is == counter_wraps_early);
    pool->counter = pool->counter % period + 1;
    return pool->is == lawful_counts_down ? period + 1 - pool->counter : pool->counter;
}

static uint32_t find(const stamps *pool, uint64_t handle) {
    for (uint32_t slot = 0; slot < pool->capacity; slot++)
        if (pool->handles[slot] == handle)
            return slot;
    return HND_NO_SLOT;
}

static hnd_status open_variant(variant is, const hnd_config *config, void **out) {
    if (config->capacity < MIN_CAPACITY || config->capacity > MAX_SLOTS)
        return HND_BAD_CONFIG;
    stamps *pool = *out = malloc(sizeof *pool);
    if (!pool)
        return HND_NO_MEMORY;
    *pool = (stamps){is, config->capacity, is == lawful_counts_down ? config->owner % 997 : 0, {0}};
    return HND_OK;
}

static hnd_status create(void *opaque, hnd_handle *out) {
    stamps *pool = opaque;
    uint32_t slot = find(pool, 0);
    if (slot == HND_NO_SLOT) {
        if (pool->is == full_advances_counter)
            advance(pool);
        return HND_FULL;
    }
    pool->handles[slot] = (uint64_t)advance(pool) << 32 | slot;
    *out = (hnd_handle){pool->handles[slot], 0};
    return HND_OK;
}

static uint32_t resolve(const void *pool, hnd_handle handle) {
    return handle.lo ? find(pool, handle.lo) : HND_NO_SLOT;
}

static hnd_status destroy(void *opaque, hnd_handle handle) {
    stamps *pool = opaque;
    uint32_t slot = resolve(pool, handle);
    if (slot == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    pool->handles[slot] = 0;
    if (pool->is == destroy_advances_counter)
        advance(pool);
    return HND_OK;
}

static void clear(void *opaque) {
    stamps *pool = opaque;
    memset(pool->handles, 0, sizeof pool->handles);
    if (pool->is == clear_resets_counter)
        pool->counter = 0;
}

/* What a serialiser does that saves only the live objects. */
static void recount(stamps *pool) {
    pool->counter = 0;
    for (uint32_t slot = 0; slot < pool->capacity; slot++)
        if (pool->handles[slot] >> 32 > pool->counter)
            pool->counter = (uint32_t)(pool->handles[slot] >> 32);
}

static hnd_status snapshot(const void *pool, const hnd_allocator *allocator, void **out) {
    (void)allocator;
    *out = malloc(sizeof(stamps));
    return *out && memcpy(*out, pool, sizeof(stamps)) ? HND_OK : HND_NO_MEMORY;
}

static hnd_status restore(void *opaque, const void *saved) {
    stamps *pool = memcpy(opaque, saved, sizeof *pool);
    if (pool->is == restore_resets_counter)
        recount(pool);
    return HND_OK;
}

static hnd_status create_at(void *opaque, hnd_handle handle) {
    stamps *pool = opaque;
    uint32_t slot = (uint32_t)handle.lo, stamp = (uint32_t)(handle.lo >> 32);
    /* Wrong once a handle's low bits are no longer its slot, as in a pool that was loaded. */
    for (uint32_t other = 0; pool->is == reload_confuses_slots && other < pool->capacity; other++)
        if (pool->handles[other] && (uint32_t)pool->handles[other] == slot)
            return HND_TAKEN;
    if (pool->is == lawful_picks_own_slots || pool->is == reload_confuses_slots)
        slot = find(pool, 0);
    if (slot == HND_NO_SLOT || pool->handles[slot] || find(pool, handle.lo) != HND_NO_SLOT)
        return HND_TAKEN;
    pool->handles[slot] = handle.lo;
    if (pool->is == load_takes_last_stamp ||
        (pool->is != load_leaves_pool_counter && stamp > pool->counter))
        pool->counter = stamp;
    return HND_OK;
}

static void maintain(void *opaque, uint32_t choice) {
    stamps *pool = opaque;
    if (pool->is == maintain_resets_counter && choice % 2)
        recount(pool);
}

static hnd_impl declare(variant is) {
    return (hnd_impl){
        .handle_bytes = 8,
        /* The faulty ones do not promise determinism, so that only the horizon can expose them. */
        .promises = HND_CHECKS_DESTROY | HND_REJECTS_FORGED | HND_ZERO_IS_EMPTY | HND_CLEAR_KILLS |
                    HND_FIXED_CAPACITY | HND_REUSES_SLOTS |
                    (is < counter_wraps_early ? HND_DETERMINISTIC : 0u),
        .create_horizon = loads(is) ? LONG_PERIOD / 2 : SHORT_PERIOD,
        .min_capacity = MIN_CAPACITY,
        .max_slots = MAX_SLOTS,
        .close = free,
        .create = create,
        .destroy = destroy,
        .resolve = resolve,
        .clear = clear,
        .snapshot = snapshot,
        .restore = restore,
        .discard = free,
        .create_at = loads(is) ? create_at : NULL,
        .maintain = maintain,
    };
}
