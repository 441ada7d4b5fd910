#include "pool.h"

size_t hnd_test_list(const void *state, void *handles, size_t room) {
    const test_pool *pool = state;
    uint64_t *out = handles;
    uint32_t end = pool->used - (has(pool, list_misses_last) && pool->used > 1);
    size_t count = 0;
    for (uint32_t slot = 0; slot < end && count < room + has(pool, list_overruns_room); slot++)
        if (pool->slots[slot].live || (has(pool, list_shows_dead) && count < pool->live))
            out[count++] = hnd_test_handle(pool, slot).lo;
    if (has(pool, list_repeats) && count > 2)
        out[2] = out[0];
    return count < room ? count : room;
}

void hnd_test_clear(void *state) {
    test_pool *pool = state;
    uint32_t live = pool->live;
    for (uint32_t slot = 0; slot < pool->used; slot++) {
        if (pool->slots[slot].live)
            hnd_test_release(pool, slot, !has(pool, clear_skips_raise));
        else if (has(pool, clear_stops_at_hole))
            break;
    }
    if (has(pool, clear_keeps_count))
        pool->live = live;
    if (has(pool, restarts_after_clear) || (has(pool, clear_revives_retired) && !pool->waiting))
        pool->used = pool->waiting = 0;
}

size_t hnd_test_create_many(void *state, void *handles, size_t n) {
    bool stops =
        has(state, batch_create_stops_at_256) || has(state, malloc_batch_create_stops_at_256);
    size_t made = 0, most = stops && n > 256 ? 256 : n;
    for (hnd_handle handle = {0, 0}; made < most && hnd_test_create(state, &handle) == HND_OK;)
        ((uint64_t *)handles)[made++] = handle.lo;
    return has(state, batch_create_hides_failure) ? n : made;
}

size_t hnd_test_destroy_many(void *state, const void *handles, size_t n) {
    const uint64_t *in = handles;
    size_t alive = 0, alive_before = 0;
    for (size_t i = 0; i < n && has(state, batch_destroy_counts_repeats); i++)
        alive_before += hnd_test_resolve(state, (hnd_handle){in[i], 0}) != HND_NO_SLOT;
    for (size_t i = 0; i < n; i++) {
        hnd_handle handle = {in[i], 0};
        if (has(state, batch_destroy_skips_raise) &&
            hnd_test_resolve(state, handle) != HND_NO_SLOT) {
            hnd_test_release(state, handle.lo & TEST_SLOT_MASK, false);
            alive++;
        } else {
            alive += hnd_test_destroy(state, handle) == HND_OK;
        }
    }
    return has(state, batch_destroy_counts_repeats) ? alive_before : alive;
}

void hnd_test_resolve_many(const void *state, const void *handles, uint32_t *slots, size_t n) {
    const test_pool *pool = state;
    const uint64_t *in = handles;
    bool skips_last = has(pool, batch_resolve_skips_odd_last) && n > 16 && n % 2;
    bool skips_first = has(pool, batch_resolve_needs_alignment) && (uintptr_t)in % 32 == 24;
    for (size_t i = skips_first; i < n - skips_last; i++) {
        slots[i] = hnd_test_resolve(pool, (hnd_handle){in[i], 0});
        uint32_t slot = in[i] & TEST_SLOT_MASK;
        if (has(pool, batch_resolve_tail_unchecked) && n > 8 && i >= n / 8 * 8 && in[i] &&
            slot < pool->used && pool->slots[slot].live)
            slots[i] = slot;
    }
    if (has(pool, batch_resolve_overruns) && n % 8 == 7)
        slots[n] = HND_NO_SLOT;
}
