/* Part of generational.c: generations kept by slot, in place of the stack.
 *
 * A stack has no place for a live slot whose generation is too long for its tag, and create_at
 * cannot find a slot on it. Either makes the pool change to this slower arrangement.
 */

static uint64_t generation_of(const hnd_generational *pool, size_t slot) {
    return (uint64_t)pool->generations[slot].high << 32 | pool->generations[slot].low;
}

static void keep_generation(hnd_generational *pool, size_t slot, uint64_t generation) {
    pool->generations[slot] =
        (hnd_generational_halves){(uint32_t)generation, (uint32_t)(generation >> 32)};
}

/* Says how far the inline calls may go. */
static void set_ends(hnd_generational *pool) {
    pool->slot_end = pool->by_slot ? 0 : pool->capacity;
    pool->generation_end =
        pool->by_slot ? 0
                      : (size_t)(pool->limit < pool->short_limit ? pool->limit : pool->short_limit);
}

/* In place: the stack fills only the low halves, so the high ones can collect the new order. A slot
   that is not on the chain has retired, or is live and needs no entry. */
static void arrange_by_slot(hnd_generational *pool) {
    if (pool->by_slot)
        return;
    hnd_generational_halves *generations = pool->generations;
    for (size_t slot = 0; slot < pool->used; slot++)
        generations[slot].high = (uint32_t)pool->limit;
    pool->idle += pool->stacked;
    for (size_t slot = pool->first_free; pool->stacked; slot = ~pool->tags[slot])
        generations[slot].high = generations[--pool->stacked].low;
    for (size_t slot = 0; slot < pool->used; slot++)
        keep_generation(pool, slot, generations[slot].high);
    pool->by_slot = true;
    set_ends(pool);
}

/* A long generation needs the pool to be arranged by slot. */
static void occupy(hnd_generational *pool, uint32_t slot, uint64_t generation) {
    pool->tags[slot] = generation <= pool->short_limit ? (uint32_t)generation : ~slot;
    if (pool->by_slot)
        keep_generation(pool, slot, generation);
}

/* Generations count up from 1 in the tags, and inverted links down from the top. They must not
   meet, so a pool of over 2^31 slots leaves less room for generations. */
static void make_room_for_links(hnd_generational *pool) {
    uint32_t before = pool->short_limit;
    if (before <= UINT32_MAX - pool->capacity)
        return;
    arrange_by_slot(pool);
    pool->short_limit = (uint32_t)(UINT32_MAX - pool->capacity);
    for (uint32_t slot = 1; slot < pool->used; slot++)
        if (pool->tags[slot] <= before)
            occupy(pool, slot, pool->tags[slot]);
}
