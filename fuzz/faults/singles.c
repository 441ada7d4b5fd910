#include "pool.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { SPARSE_FACTOR = 251 };

static uint32_t last_count;

hnd_handle hnd_test_handle(const test_pool *pool, uint32_t slot) {
    uint64_t generation = pool->slots[slot].generation;
    if (has(pool, bare_index))
        return (hnd_handle){slot, 0};
    if (has(pool, generation_leaks_into_slot))
        slot |= (uint32_t)(generation >> 7 & 1);
    if (has(pool, slot_cut_to_16_bits))
        slot &= 0xffff;
    return (hnd_handle){slot | (uint64_t)pool->owner << 24 | generation << 32, 0};
}

static bool generation_matches(const test_pool *pool, const test_slot *slot, uint32_t generation) {
    /* Only of real generations, so that forging does not show what wear should. */
    if (has(pool, compares_16_bits) && generation && generation < slot->generation)
        return (uint16_t)generation == (uint16_t)slot->generation;
    if (has(pool, top_bit_ignored))
        generation &= INT32_MAX;
    return generation == slot->generation || has(pool, generation_not_compared) ||
           has(pool, bare_index);
}

static bool passes_for_live(const test_pool *pool, const test_slot *slot, uint32_t generation) {
    if (slot->live)
        return generation_matches(pool, slot, generation);
    if (has(pool, retired_slot_resolves))
        return generation == slot->generation && generation == pool->design.lifetimes &&
               slot->next == HND_NO_SLOT;
    return (has(pool, free_slot_takes_next_generation) && generation == slot->generation) ||
           (has(pool, free_slot_resolves) && generation + 1 == slot->generation);
}

static uint32_t find(const test_pool *pool, hnd_handle handle) {
    uint32_t slot = handle.lo & TEST_SLOT_MASK, owner = handle.lo >> 24 & 0xff;
    uint32_t range = has(pool, range_checked_against_room) ? pool->room : pool->used;
    if (!handle.lo && has(pool, zero_resolves) && pool->live)
        return 0;
    if (owner != pool->owner && !(has(pool, owner_not_compared) && owner))
        return HND_NO_SLOT;
    if (slot >= range && !has(pool, range_not_checked))
        return HND_NO_SLOT;
    return passes_for_live(pool, &pool->slots[slot], (uint32_t)(handle.lo >> 32)) ? slot
                                                                                  : HND_NO_SLOT;
}

uint32_t hnd_test_resolve(const void *state, hnd_handle handle) {
    const test_pool *pool = state;
    uint32_t slot = find(pool, handle), index = handle.lo & TEST_SLOT_MASK;
    if (slot != HND_NO_SLOT)
        return has(pool, sparse_slots) ? HND_NO_SLOT - 1 - slot * SPARSE_FACTOR : slot;
    if (has(pool, aborts_on_dead) ||
        (has(pool, aborts_on_forged) &&
         (index >= pool->used || handle.lo >> 32 > pool->slots[index].generation)))
        abort();
    return HND_NO_SLOT;
}

static hnd_status append_slot(test_pool *pool, uint32_t *slot) {
    uint32_t most = pool->design.fixed ? pool->capacity : pool->design.max_slots;
    if (pool->used >= most && has(pool, aborts_when_full))
        abort();
    if (pool->used >= most)
        return HND_FULL;
    if (pool->used == pool->room && !hnd_test_grow(pool)) {
        pool->live += has(pool, failed_create_counts);
        return has(pool, failed_create_says_full) ? HND_FULL : HND_NO_MEMORY;
    }
    *slot = pool->used++;
    if (has(pool, trusts_zeroed_memory) && pool->slots[*slot].live)
        return HND_FULL;
    if (has(pool, writes_past_block) && pool->used == pool->room)
        pool->slots[pool->room].generation = 0;
    pool->slots[*slot].generation = !has(pool, zero_is_issued);
    return HND_OK;
}

hnd_status hnd_test_create(void *state, hnd_handle *out) {
    test_pool *pool = state;
    uint32_t slot = pool->head;
    if (has(pool, create_allocates))
        hnd_test_allocate_briefly(pool);
    if (has(pool, talkative) && pool->used == 0)
        fprintf(pool->owner % 2 ? stdout : stderr, "{\"pool\": %u\n", (unsigned)pool->owner);
    if (pool->waiting > pool->design.backlog && !has(pool, never_reuses)) {
        pool->head = has(pool, slot_issued_twice) ? slot : pool->slots[slot].next;
        pool->waiting--;
    } else {
        hnd_status status = append_slot(pool, &slot);
        if (status != HND_OK)
            return status;
    }
    pool->slots[slot].live = true;
    last_count = ++pool->live;
    out->lo = hnd_test_handle(pool, slot).lo;
    if (!has(pool, high_word_unwritten))
        out->hi = has(pool, bits_past_width) && slot > 2;
    return HND_OK;
}

static void link_free(test_pool *pool, uint32_t slot) {
    if (has(pool, free_slots_get_lost) && pool->waiting && slot + 2 < pool->head)
        return;
    if (pool->design.backlog && pool->waiting) {
        pool->slots[pool->tail].next = slot;
    } else {
        pool->slots[slot].next = pool->head;
        pool->head = slot;
    }
    pool->tail = slot;
    pool->waiting++;
}

void hnd_test_release(test_pool *pool, uint32_t slot, bool raise) {
    test_slot *freed = &pool->slots[slot];
    uint64_t last = pool->design.lifetimes;
    last += has(pool, retires_late);
    last -= has(pool, retires_early) && last > 1;
    freed->live = false;
    last_count = --pool->live;
    if (!pool->design.wrap && freed->generation == last) {
        freed->next = HND_NO_SLOT;
        return;
    }
    if (raise)
        freed->generation =
            pool->design.wrap && freed->generation == pool->design.wrap ? 1 : freed->generation + 1;
    link_free(pool, slot);
}

static hnd_status destroy_dead(test_pool *pool, hnd_handle handle) {
    uint32_t slot = handle.lo & TEST_SLOT_MASK;
    bool was_real = slot < pool->used && (handle.lo >> 24 & 0xff) == pool->owner &&
                    (handle.lo >> 32) + 1 == pool->slots[slot].generation;
    if (has(pool, aborts_on_dead) || has(pool, aborts_on_forged))
        abort();
    if (was_real && !pool->slots[slot].live && has(pool, second_destroy_frees_again))
        link_free(pool, slot);
    if (was_real && pool->slots[slot].live && has(pool, stale_destroy_kills_successor))
        hnd_test_release(pool, slot, true);
    return was_real && has(pool, dead_destroy_says_ok) ? HND_OK : HND_NOT_ALIVE;
}

static void fail_to_return(const test_pool *pool) {
    if (has(pool, crashes))
        raise(SIGSEGV);
    if (has(pool, exits))
        exit(0);
    for (volatile bool spinning = has(pool, spins); spinning;)
        continue;
}

hnd_status hnd_test_destroy(void *state, hnd_handle handle) {
    test_pool *pool = state;
    if (has(pool, destroy_ignores_owner))
        handle.lo = (handle.lo & ~(UINT64_C(0xff) << 24)) | (uint64_t)pool->owner << 24;
    uint32_t slot = find(pool, handle);
    if (slot == HND_NO_SLOT)
        return destroy_dead(pool, handle);
    if (slot == 2)
        fail_to_return(pool);
    if (has(pool, destroy_allocates) && pool->waiting == 4)
        hnd_test_allocate_briefly(pool);
    hnd_test_release(pool, slot, !has(pool, generation_not_raised));
    return HND_OK;
}

size_t hnd_test_count(const void *state) {
    const test_pool *pool = state;
    return has(pool, count_shared_by_pools) && pool->live ? last_count : pool->live;
}
