/* Variants of a growing pool with a doubly linked queue of free slots. */
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* clang-format off */
#define VARIANTS(X) \
    X(lawful_queue) X(lawful_coin) X(lawful_never_reissues) X(lawful_trims) X(lawful_address) \
    X(lawful_tags) X(lawful_newest_is_cheap) \
    X(restore_keeps_count) X(restore_frees_retired) X(restore_sorts_queue) X(restore_keeps_tail) \
    X(restore_keeps_new_slots) X(restore_swaps_tables) X(restore_frees_first) \
    X(restore_skips_if_alike) X(restore_only_newest) X(restore_keeps_coin) \
    X(snapshot_shares_table) X(snapshot_leaks_on_failure) X(snapshot_trims) \
    X(snapshot_narrows_generation) X(snapshot_narrows_links) \
    X(load_loses_skipped) X(load_forgets_tail) X(load_forgets_back_link) X(load_leaves_counter) \
    X(load_replaces_live) X(load_forgets_count) X(load_grows_once) X(load_counts_failure) \
    X(load_refuses_used_slot) X(load_accepts_twice) \
    X(maintain_trims) X(maintain_trims_rarely) X(maintain_frees_retired) X(maintain_keeps_room) \
    X(maintain_loses_last_free) \
    X(salt_from_address) X(salt_from_memory) X(salt_from_opens) X(salt_from_process) \
    X(salt_from_code) X(growth_reads_memory) \
    X(tag_is_open_count) X(tag_has_one_bit) X(destroy_ignores_tag)
/* clang-format on */

#include "variants.h"

enum { FREE, LIVE, RETIRED, MAX_SLOTS = 1 << 10, TAGS = 4 };
#define NONE HND_NO_SLOT

typedef struct {
    /* `issued` is the highest generation so far, and `changed` is since the newest snapshot. */
    uint32_t generation, issued, next, previous, state, changed;
} entry;

typedef struct {
    variant is;
    hnd_allocator allocator;
    entry *entries;
    uint32_t room, used, head, tail, live, coin, floor, tag, snapshots;
    uint64_t limit, salt;
} table;

static bool tag_taken[TAGS];
static uint32_t open_now, opens;

static bool has_tag(variant is) {
    return is == lawful_tags || is >= tag_is_open_count;
}

static void *resize(hnd_allocator allocator, void *block, size_t from, size_t to) {
    return block || to ? allocator.resize(allocator.context, block, from, to) : NULL;
}

static bool set_room(table *pool, uint32_t room) {
    entry *entries =
        resize(pool->allocator, pool->entries, pool->room * sizeof(entry), room * sizeof(entry));
    if (!entries && room)
        return false;
    pool->entries = entries;
    pool->room = room;
    return true;
}

static void enqueue(table *pool, uint32_t slot) {
    entry *entries = pool->entries;
    entries[slot].state = FREE;
    entries[slot].next = NONE;
    entries[slot].previous = pool->tail;
    entries[slot].changed = true;
    if (pool->tail == NONE)
        pool->head = slot;
    else
        entries[pool->tail].next = slot, entries[pool->tail].changed = true;
    pool->tail = slot;
}

static void dequeue(table *pool, uint32_t slot, bool loading) {
    entry *entries = pool->entries;
    uint32_t next = entries[slot].next, previous = entries[slot].previous;
    if (previous == NONE)
        pool->head = next;
    else
        entries[previous].next = next, entries[previous].changed = true;
    if (next == NONE) {
        if (!(loading && pool->is == load_forgets_tail && previous != NONE))
            pool->tail = previous;
    } else if (!(loading && pool->is == load_forgets_back_link && previous != NONE)) {
        entries[next].previous = previous, entries[next].changed = true;
    }
    entries[slot].state = LIVE;
    entries[slot].changed = true;
}

static void requeue(table *pool, bool retired_too) {
    pool->head = pool->tail = NONE;
    for (uint32_t slot = 0; slot < pool->used; slot++)
        if (pool->entries[slot].state == FREE ||
            (retired_too && pool->entries[slot].state == RETIRED))
            enqueue(pool, slot);
}

static void add_slot(table *pool) {
    entry *added = &pool->entries[pool->used];
    bool stale = pool->is == growth_reads_memory && pool->used >= 16;
    *added = (entry){.issued = stale ? added->next & 0xffff : pool->floor};
    enqueue(pool, pool->used++);
}

/* Drops the free slots at the end. Returns the highest generation among them. */
static uint32_t trim(table *pool) {
    uint32_t highest = 0;
    while (pool->used && pool->entries[pool->used - 1].state == FREE) {
        dequeue(pool, --pool->used, false);
        if (pool->entries[pool->used].issued > highest)
            highest = pool->entries[pool->used].issued;
    }
    return highest;
}

static hnd_status open_variant(variant is, const hnd_config *config, void **out) {
    table *pool = resize(config->allocator, NULL, 0, sizeof *pool);
    if (!pool)
        return HND_NO_MEMORY;
    uint64_t salt = is == lawful_coin                                 ? config->owner * 2654435761u
                    : is == salt_from_address || is == lawful_address ? (uintptr_t)pool >> 4
                    : is == salt_from_memory                          ? pool->salt
                    : is == salt_from_opens                           ? ++opens
                    : is == salt_from_process                         ? (uint64_t)getpid()
                    : is == salt_from_code                            ? (uintptr_t)&opens >> 12
                                                                      : 0;
    *pool = (table){is, config->allocator, .head = NONE, .tail = NONE, .coin = 1, .salt = salt};
    bool limited = is != lawful_never_reissues && is != lawful_trims && is != growth_reads_memory;
    pool->limit = !limited ? 0 : config->generation_limit ? config->generation_limit : UINT32_MAX;
    if (has_tag(is)) {
        while (tag_taken[pool->tag])
            pool->tag++;
        tag_taken[pool->tag] = true;
        pool->coin = is == tag_is_open_count ? open_now
                     : is == tag_has_one_bit ? pool->tag & 1
                                             : pool->tag;
        open_now++;
    }
    *out = pool;
    return HND_OK;
}

static void close_pool(void *opaque) {
    table *pool = opaque;
    if (has_tag(pool->is))
        tag_taken[pool->tag] = false, open_now--;
    set_room(pool, 0);
    resize(pool->allocator, pool, sizeof *pool, 0);
}

static hnd_status create(void *opaque, hnd_handle *out) {
    table *pool = opaque;
    if (pool->head == NONE) {
        if (pool->used == MAX_SLOTS)
            return HND_FULL;
        if (pool->used == pool->room && !set_room(pool, 2 * pool->room + 4))
            return HND_NO_MEMORY;
        add_slot(pool);
    }
    uint32_t slot = pool->head;
    if (pool->is == lawful_coin || pool->is == restore_keeps_coin) {
        pool->coin = pool->coin * 1664525u + 1013904223u;
        slot = pool->coin >> 31 ? pool->head : pool->tail;
    }
    dequeue(pool, slot, false);
    uint64_t generation = pool->entries[slot].generation = ++pool->entries[slot].issued;
    pool->live++;
    *out = (hnd_handle){(generation << 32 | slot) ^ pool->salt, has_tag(pool->is) ? pool->coin : 0};
    return HND_OK;
}

static uint32_t resolve(const void *opaque, hnd_handle handle) {
    const table *pool = opaque;
    uint64_t bits = handle.lo ^ pool->salt;
    uint32_t slot = (uint32_t)bits;
    if (slot >= pool->used || handle.hi != (has_tag(pool->is) ? pool->coin : 0))
        return NONE;
    const entry *found = &pool->entries[slot];
    return found->state == LIVE && found->generation == bits >> 32 ? slot : NONE;
}

static hnd_status destroy(void *opaque, hnd_handle handle) {
    table *pool = opaque;
    if (pool->is == destroy_ignores_tag && handle.hi < TAGS)
        handle.hi = pool->coin;
    uint32_t slot = resolve(pool, handle);
    if (slot == NONE)
        return HND_NOT_ALIVE;
    pool->live--;
    pool->entries[slot].state = RETIRED;
    pool->entries[slot].changed = true;
    if (pool->entries[slot].generation != pool->limit)
        enqueue(pool, slot);
    return HND_OK;
}

static size_t count(const void *opaque) {
    return ((const table *)opaque)->live;
}

static void discard(void *opaque) {
    table *copy = opaque;
    if (copy->is != snapshot_shares_table)
        set_room(copy, 0);
    resize(copy->allocator, copy, sizeof *copy, 0);
}

static hnd_status snapshot(const void *opaque, const hnd_allocator *allocator, void **out) {
    /* The marks of what has changed are the pool's own notes, which no caller can see. */
    table *pool = (table *)opaque;
    table *copy = resize(*allocator, NULL, 0, sizeof *copy);
    if (!copy)
        return HND_NO_MEMORY;
    *copy = *pool;
    copy->allocator = *allocator;
    if (pool->is != snapshot_shares_table) {
        copy->entries = NULL;
        copy->room = 0;
        if (!set_room(copy, pool->used)) {
            if (pool->is != snapshot_leaks_on_failure)
                discard(copy);
            return HND_NO_MEMORY;
        }
    }
    copy->snapshots = ++pool->snapshots;
    for (uint32_t slot = 0; slot < pool->used; slot++) {
        pool->entries[slot].changed = false;
        entry *saved = &copy->entries[slot];
        *saved = pool->entries[slot];
        if (pool->is == snapshot_narrows_generation)
            saved->generation &= 0xff, saved->issued &= 0xff;
        if (pool->is == snapshot_narrows_links && saved->next != NONE)
            saved->next &= 0xff;
    }
    if (pool->is == snapshot_trims)
        trim(copy);
    *out = copy;
    return HND_OK;
}

/* Goes back, but keeps how far each slot's generation has come. */
static void restore_keeping_generations(table *pool, const table *copy) {
    for (uint32_t slot = 0; slot < pool->used; slot++) {
        entry *now = &pool->entries[slot];
        now->state = slot < copy->used ? copy->entries[slot].state : FREE;
        now->generation = slot < copy->used ? copy->entries[slot].generation : 0;
    }
    pool->live = copy->live;
    requeue(pool, false);
}

static hnd_status restore(void *opaque, const void *saved) {
    table *pool = opaque, *copy = (table *)saved;
    variant is = pool->is;
    if (is == lawful_never_reissues)
        return restore_keeping_generations(pool, copy), HND_OK;
    if (is == restore_skips_if_alike && pool->live == copy->live && pool->used == copy->used &&
        pool->head == copy->head && pool->tail == copy->tail)
        return HND_OK;
    if (is == restore_frees_first)
        set_room(pool, 0), pool->used = pool->live = 0, pool->head = pool->tail = NONE;
    if (pool->room < copy->used && !set_room(pool, copy->used))
        return HND_NO_MEMORY;
    bool is_newest = copy->snapshots == pool->snapshots;
    bool only_changed = is == restore_only_newest || (is == lawful_newest_is_cheap && is_newest);
    for (uint32_t slot = 0; slot < copy->used; slot++) {
        entry was = pool->entries[slot];
        if (!only_changed || slot >= pool->used || was.changed)
            pool->entries[slot] = copy->entries[slot];
        if (is == restore_swaps_tables && slot < pool->used)
            copy->entries[slot] = was;
    }
    pool->snapshots += !is_newest;
    if (is != restore_keeps_new_slots || pool->used < copy->used)
        pool->used = copy->used;
    pool->head = copy->head;
    pool->floor = copy->floor;
    pool->tail = is == restore_keeps_tail && pool->tail < pool->used ? pool->tail : copy->tail;
    pool->live = is == restore_keeps_count ? pool->live : copy->live;
    pool->coin = is == restore_keeps_coin ? pool->coin : copy->coin;
    if (is == restore_sorts_queue)
        requeue(pool, false);
    for (uint32_t slot = 0; is == restore_frees_retired && slot < pool->used; slot++)
        if (pool->entries[slot].state == RETIRED)
            enqueue(pool, slot);
    return HND_OK;
}

static hnd_status create_at(void *opaque, hnd_handle handle) {
    table *pool = opaque;
    variant is = pool->is;
    uint64_t bits = handle.lo ^ pool->salt;
    uint32_t slot = (uint32_t)bits, generation = (uint32_t)(bits >> 32);
    if (slot >= pool->room && !set_room(pool, 2 * (is == load_grows_once ? pool->room : slot) + 4))
        return pool->live += is == load_counts_failure, HND_NO_MEMORY;
    while (pool->used <= slot) {
        add_slot(pool);
        if (is == load_loses_skipped && pool->used <= slot) {
            /* Out of the queue, but still there for a later create_at. */
            dequeue(pool, pool->used - 1, false);
            pool->entries[pool->used - 1].state = RETIRED;
        }
    }
    entry *wanted = &pool->entries[slot];
    if (wanted->state == LIVE && is == load_accepts_twice && wanted->generation == generation)
        return HND_OK;
    if (wanted->state == LIVE && (is != load_replaces_live || wanted->generation == generation))
        return HND_TAKEN;
    if (is == load_refuses_used_slot && wanted->issued)
        return HND_TAKEN;
    pool->live += is != load_forgets_count && wanted->state != LIVE;
    if (wanted->state == FREE)
        dequeue(pool, slot, true);
    wanted->state = LIVE;
    wanted->changed = true;
    wanted->generation = generation;
    if (is != load_leaves_counter && wanted->issued < generation)
        wanted->issued = generation;
    return HND_OK;
}

static void maintain(void *opaque, uint32_t choice) {
    table *pool = opaque;
    variant is = pool->is;
    if (is == maintain_trims || (is == maintain_trims_rarely && choice % 7 == 5))
        trim(pool);
    if (is == lawful_trims) {
        uint32_t highest = trim(pool);
        pool->floor = highest > pool->floor ? highest : pool->floor;
        requeue(pool, false);
    }
    if (is == maintain_frees_retired)
        requeue(pool, true);
    if (is == maintain_loses_last_free && pool->head != pool->tail) {
        uint32_t last = pool->tail;
        dequeue(pool, last, false);
        pool->entries[last].state = RETIRED;
    }
    uint32_t room = pool->room;
    if (set_room(pool, pool->used + choice % 2 * 9) && is == maintain_keeps_room && pool->used)
        pool->room = room;
}

static hnd_impl declare(variant is) {
    bool limited = is != lawful_never_reissues && is != lawful_trims && is != growth_reads_memory;
    bool salted = is == lawful_address || (is >= salt_from_address && is <= growth_reads_memory);
    bool deterministic = !has_tag(is) && is != lawful_never_reissues && is != lawful_trims &&
                         is != lawful_address && is != maintain_frees_retired;
    return (hnd_impl){
        .handle_bytes = has_tag(is) ? 16 : 8,
        .promises = (uint32_t)(HND_CHECKS_DESTROY | HND_REJECTS_FORGED | HND_REUSES_SLOTS |
                               HND_USES_ALLOCATOR | (limited ? HND_TAKES_LIMIT : 0) |
                               (deterministic ? HND_DETERMINISTIC : 0) |
                               (has_tag(is) ? HND_CHECKS_OPEN_OWNER : 0)),
        .stale_horizon = limited ? HND_FOREVER : 1 << 20,
        .max_lifetimes = limited ? UINT32_MAX : 0,
        .max_slots = MAX_SLOTS,
        .max_pools = has_tag(is) ? TAGS : 0,
        .close = close_pool,
        .create = create,
        .destroy = destroy,
        .resolve = resolve,
        .count = count,
        .snapshot = snapshot,
        .restore = restore,
        .discard = discard,
        .create_at = has_tag(is) || salted ? NULL : create_at,
        .maintain = maintain,
    };
}
