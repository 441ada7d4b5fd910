#include "saves.h"

#include "pool.h"

#include <string.h>

static void copy_slots(saving_slot *to, const saving_slot *from, uint32_t count) {
    if (count)
        memmove(to, from, count * sizeof *to);
}

static void empty_free_list(saving_pool *pool) {
    pool->head = pool->tail = HND_NO_SLOT;
    pool->waiting = 0;
}

static void relink(saving_pool *pool, bool retired_too) {
    empty_free_list(pool);
    for (uint32_t slot = pool->used; slot-- > 0;)
        if (pool->slots[slot].state == FREE || (retired_too && pool->slots[slot].state == RETIRED))
            hnd_saving_link(pool, slot);
}

static void spoil(saving_pool *saved) {
    bool has_retired = false;
    for (uint32_t i = 0; i < saved->used; i++) {
        saving_slot *slot = &saved->slots[i];
        has_retired |= slot->state == RETIRED;
        if (is(saved, snapshot_omits_dead_generations) && slot->state == FREE)
            slot->issued = 0;
        if (is(saved, snapshot_cuts_generations))
            slot->issued &= UINT16_MAX;
    }
    if (is(saved, snapshot_omits_free_list))
        empty_free_list(saved);
    if (is(saved, snapshot_omits_free_order) ||
        (is(saved, restore_forgets_retirement) && has_retired))
        relink(saved, is(saved, restore_forgets_retirement));
}

/* A snapshot is a second pool. */
hnd_status hnd_saving_snapshot(const void *state, const hnd_allocator *allocator, void **out) {
    const saving_pool *pool = state;
    saving_pool *saved = resize_with(*allocator, NULL, 0, sizeof *saved);
    if (!saved)
        return HND_NO_MEMORY;
    *saved = *pool;
    saved->allocator = *allocator;
    *out = saved;
    if (is(pool, snapshot_shares_memory))
        return HND_OK;
    saved->slots = NULL;
    saved->room = 0;
    if (!hnd_saving_set_room(saved, pool->used)) {
        if (!is(pool, failed_snapshot_leaks))
            resize_with(*allocator, saved, sizeof *saved, 0);
        return HND_NO_MEMORY;
    }
    copy_slots(saved->slots, pool->slots, pool->used);
    spoil(saved);
    return HND_OK;
}

void hnd_saving_discard(void *snapshot) {
    saving_pool *saved = snapshot;
    if (!is(saved, snapshot_shares_memory) && !is(saved, discard_leaks))
        hnd_saving_set_room(saved, 0);
    resize_with(saved->allocator, saved, sizeof *saved, 0);
}

/* Never issues an undone handle again: each slot goes on from its highest generation. */
static void restore_keeping_generations(saving_pool *pool, const saving_pool *saved) {
    for (uint32_t i = 0; i < pool->used; i++) {
        pool->slots[i].state = i < saved->used ? saved->slots[i].state : FREE;
        pool->slots[i].generation = i < saved->used ? saved->slots[i].generation : 0;
    }
    pool->live = saved->live;
    relink(pool, false);
}

hnd_status hnd_saving_restore(void *state, const void *snapshot) {
    saving_pool *pool = state;
    const saving_pool *saved = snapshot;
    if (is(pool, restore_keeps_generations)) {
        restore_keeping_generations(pool, saved);
        return HND_OK;
    }
    if (is(pool, failed_restore_changes_pool))
        pool->live = saved->live;
    if ((saved->used > pool->room && !hnd_saving_set_room(pool, saved->used)) ||
        (is(pool, restore_allocates) && !hnd_saving_set_room(pool, pool->room)))
        return HND_NO_MEMORY;
    saving_pool before = *pool;
    *pool = *saved;
    pool->slots = before.slots;
    pool->room = before.room;
    copy_slots(pool->slots, saved->slots, saved->used);
    pool->allocator =
        is(pool, restore_takes_snapshots_allocator) ? saved->allocator : before.allocator;
    pool->live = is(pool, restore_forgets_count) ? before.live : saved->live;
    pool->counter = is(pool, restore_forgets_counter) ? before.counter : saved->counter;
    if (is(pool, restore_keeps_later_slots) && before.used > saved->used)
        pool->used = before.used;
    if (is(pool, restore_spoils_snapshot))
        empty_free_list((saving_pool *)saved);
    return HND_OK;
}

static bool is_taken(const saving_pool *pool, uint32_t slot, hnd_handle handle) {
    if (slot >= pool->used)
        return false;
    if (is(pool, load_overwrites_live_object))
        return hnd_saving_resolve(pool, handle) != HND_NO_SLOT;
    return pool->slots[slot].state == LIVE || is(pool, load_needs_rising_slots);
}

hnd_status hnd_saving_create_at(void *state, hnd_handle handle) {
    saving_pool *pool = state;
    uint32_t slot = hnd_saving_slot_of(pool, handle);
    if (is_taken(pool, slot, handle))
        return is(pool, load_accepts_live_handle) ? HND_OK : HND_TAKEN;
    if (slot >= pool->room && !hnd_saving_set_room(pool, 2 * slot + 2)) {
        pool->live += is(pool, failed_load_counts);
        return HND_NO_MEMORY;
    }
    for (; pool->used <= slot; pool->used++) {
        pool->slots[pool->used] = (saving_slot){.state = RETIRED};
        if (pool->used < slot && !is(pool, load_leaves_gaps_unlinked))
            hnd_saving_link(pool, pool->used);
    }
    saving_slot *taken = &pool->slots[slot];
    if (taken->state == FREE && !is(pool, load_leaves_slot_on_free_list) &&
        !(is(pool, sorting_ends_the_load) && pool->is_sorted))
        hnd_saving_unlink(pool, slot);
    taken->state = LIVE;
    taken->generation = hnd_saving_generation_of(pool, handle);
    if (!is(pool, load_leaves_generation_behind))
        taken->issued = taken->generation;
    if (taken->generation > pool->counter && !is(pool, load_leaves_counter_behind))
        pool->counter = taken->generation;
    pool->live += !is(pool, load_forgets_count);
    return HND_OK;
}

static bool is_page_empty(const saving_pool *pool, uint32_t page) {
    for (uint32_t slot = page * PAGE; slot < (page + 1) * PAGE && slot < pool->used; slot++)
        if (pool->slots[slot].state == LIVE)
            return false;
    return true;
}

static void shrink(saving_pool *pool) {
    while (is(pool, shrink_forgets_dead_generations) && pool->used &&
           pool->slots[pool->used - 1].state == FREE)
        hnd_saving_unlink(pool, --pool->used);
    if (is(pool, shrink_forgets_wrong_page) && is_page_empty(pool, pool->cached_page))
        pool->lost_page = pool->cached_page;
    if (!hnd_saving_set_room(pool, pool->used) && is(pool, failed_shrink_keeps_new_room))
        pool->room = pool->used;
}

void hnd_saving_maintain(void *state, uint32_t choice) {
    saving_pool *pool = state;
    pool->is_sorted |= choice % 3 == 0 && pool->live;
    if (choice % 3 == 0)
        relink(pool, is(pool, sorting_revives_retired));
    else if (choice % 3 == 1 && !pool->design.fixed)
        shrink(pool);
    else if (!pool->design.fixed)
        hnd_saving_set_room(pool, pool->used + choice % 1000);
}
