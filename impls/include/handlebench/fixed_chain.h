/* fixed-chain: a fixed number of slots, linked into a free chain from the start.
 *
 * A pool is one block, and is opened, declared and moved just as one of <handlebench/bitmap.h> is.
 */
#ifndef HANDLEBENCH_FIXED_CHAIN_H
#define HANDLEBENCH_FIXED_CHAIN_H

#include <handlebench/support.h>

#include <string.h>

HND_BEGIN_DECLS

typedef struct {
    uint32_t index, generation;
} hnd_fixed_chain_handle;

typedef struct {
    /* Live: its own index. Free: the next free one, or HND_NO_SLOT. Retired: HND_NO_SLOT. */
    uint32_t link;
    uint32_t generation;
} hnd_fixed_chain_entry;

typedef struct {
    hnd_allocator allocator;
    uint32_t capacity, live, limit, first_free;
} hnd_fixed_chain;

#define HND_FIXED_CHAIN_MEMBERS(n) \
    hnd_fixed_chain pool;          \
    hnd_fixed_chain_entry entries[n];

/* The type of a pool of n slots, for a constant n of at least 1. In C++ it is a template, since
   a member would hide a constant of the same name. */
#ifdef __cplusplus
extern "C++" template <uint32_t N> struct hnd_fixed_chain_storage { HND_FIXED_CHAIN_MEMBERS(N) };
#define HND_FIXED_CHAIN_STORAGE(n) hnd_fixed_chain_storage<(n)>
#else
#define HND_FIXED_CHAIN_STORAGE(n) \
    struct {                       \
        HND_FIXED_CHAIN_MEMBERS(n) \
    }
#endif

/* Makes an empty pool in an HND_FIXED_CHAIN_STORAGE(capacity). A limit of 0 means UINT32_MAX. */
hnd_fixed_chain *hnd_fixed_chain_init(void *storage, uint32_t capacity, uint32_t limit);

hnd_status hnd_fixed_chain_open(const hnd_config *config, hnd_fixed_chain **out);
void hnd_fixed_chain_close(hnd_fixed_chain *pool);
size_t hnd_fixed_chain_list(const hnd_fixed_chain *pool, hnd_fixed_chain_handle *handles,
                            size_t room);
void hnd_fixed_chain_clear(hnd_fixed_chain *pool);

static inline size_t hnd_fixed_chain_count(const hnd_fixed_chain *pool) {
    return pool->live;
}

static inline hnd_fixed_chain_entry *hnd_fixed_chain_entries(const hnd_fixed_chain *pool) {
    return (hnd_fixed_chain_entry *)(pool + 1);
}

static inline hnd_status hnd_fixed_chain_create(hnd_fixed_chain *pool,
                                                hnd_fixed_chain_handle *out) {
    uint32_t index = pool->first_free;
    if (index == HND_NO_SLOT)
        return HND_FULL;
    hnd_fixed_chain_entry *entry = &hnd_fixed_chain_entries(pool)[index];
    pool->first_free = entry->link;
    pool->live++;
    out->index = entry->link = index;
    out->generation = entry->generation;
    return HND_OK;
}

static inline uint32_t hnd_fixed_chain_resolve(const hnd_fixed_chain *pool,
                                               hnd_fixed_chain_handle handle) {
    if (handle.index >= pool->capacity)
        return HND_NO_SLOT;
    /* A live entry is its handle, bit for bit. */
    uint64_t entry, bits;
    memcpy(&entry, &hnd_fixed_chain_entries(pool)[handle.index], sizeof entry);
    memcpy(&bits, &handle, sizeof bits);
    return hnd_slot_if_equal(entry, bits, handle.index);
}

static inline hnd_status hnd_fixed_chain_destroy(hnd_fixed_chain *pool,
                                                 hnd_fixed_chain_handle handle) {
    if (hnd_fixed_chain_resolve(pool, handle) == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    hnd_fixed_chain_entry *entry = &hnd_fixed_chain_entries(pool)[handle.index];
    if (handle.generation == pool->limit) {
        entry->link = HND_NO_SLOT;
    } else {
        entry->generation++;
        entry->link = pool->first_free;
        pool->first_free = handle.index;
    }
    pool->live--;
    return HND_OK;
}

HND_END_DECLS

#endif
