/* generational-atomic: generational for several threads. Resolve takes no lock and writes nothing.
   concurrent.h says which calls may overlap. */
#ifndef HANDLEBENCH_GENERATIONAL_ATOMIC_H
#define HANDLEBENCH_GENERATIONAL_ATOMIC_H

#include <handlebench/concurrent.h>
#include <handlebench/snapshot.h>

#include <pthread.h>

HND_BEGIN_DECLS

#define HND_GENERATIONAL_ATOMIC_MAX_SLOTS UINT32_C(0x80000000)
#define HND_GENERATIONAL_ATOMIC_MAX_LIFETIMES (UINT64_MAX / 2)

/* The generation is odd. */
typedef struct {
    uint32_t owner, slot;
    uint64_t generation;
} hnd_generational_atomic_handle;

/* A slot's generation: odd while an object lives there, even otherwise. 32-bit x86 would align a
   plain uint64_t too loosely for an atomic access. */
typedef struct {
    uint64_t generation __attribute__((__aligned__(8)));
} hnd_generational_atomic_entry;

/* A chain of free slots, newest first, behind a spin lock. */
typedef struct {
    uint32_t locked, first_free, free_count;
    /* Creates less destroys on this stripe. It may wrap: only the sum over all has a meaning. */
    uint32_t live;
    char padding[HND_STRIPE_BYTES - 4 * sizeof(uint32_t)];
} hnd_generational_atomic_cache;

/* Not to be copied or moved. */
typedef struct {
    /* Page n holds the slots whose highest bit is n, and page 0 slot 0 too. So the table doubles
       without moving. A page is its entries, then a link of a free chain for each. */
    hnd_generational_atomic_entry *pages[32];
    uint64_t last_generation;
    uint32_t owner, capacity;
    /* Slots from here up are in no cache, even when they are free. */
    uint32_t first_uncached;
    char padding[HND_STRIPE_BYTES];
    hnd_generational_atomic_cache caches[HND_STRIPES];
    /* Held to refill a cache, and so to grow. */
    pthread_mutex_t refill_mutex;
    hnd_allocator allocator;
} hnd_generational_atomic;

hnd_status hnd_generational_atomic_init(hnd_generational_atomic *pool, const hnd_config *config);
void hnd_generational_atomic_release(hnd_generational_atomic *pool);
hnd_status hnd_generational_atomic_create(hnd_generational_atomic *pool,
                                          hnd_generational_atomic_handle *out);
hnd_status hnd_generational_atomic_destroy(hnd_generational_atomic *pool,
                                           hnd_generational_atomic_handle handle);

/* These need the pool to themselves. */
size_t hnd_generational_atomic_count(const hnd_generational_atomic *pool);
size_t hnd_generational_atomic_list(const hnd_generational_atomic *pool,
                                    hnd_generational_atomic_handle *handles, size_t room);
void hnd_generational_atomic_clear(hnd_generational_atomic *pool);

/* So do these: see <handlebench/snapshot.h>. Handles after a restore may differ from those that
   the same calls gave before, since they depend on the calling thread's stripe. */
hnd_status hnd_generational_atomic_snapshot(const hnd_generational_atomic *pool,
                                            const hnd_allocator *allocator, hnd_snapshot **out);
hnd_status hnd_generational_atomic_restore(hnd_generational_atomic *pool,
                                           const hnd_snapshot *snapshot);
hnd_status hnd_generational_atomic_create_at(hnd_generational_atomic *pool,
                                             hnd_generational_atomic_handle handle);

static inline uint32_t hnd_generational_atomic_page_of(uint32_t slot) {
    return 31 ^ (uint32_t)__builtin_clz(slot | 1);
}

static inline uint32_t hnd_generational_atomic_index_in_page(uint32_t slot) {
    return slot ^ (UINT32_C(1) << hnd_generational_atomic_page_of(slot) & ~UINT32_C(1));
}

/* Where the handle's generation would be, or NULL if this pool cannot have issued it. */
static inline uint64_t *hnd_generational_atomic_find(const hnd_generational_atomic *pool,
                                                     hnd_generational_atomic_handle handle) {
    hnd_generational_atomic_entry *page = __atomic_load_n(
        &pool->pages[hnd_generational_atomic_page_of(handle.slot)], __ATOMIC_ACQUIRE);
    if (!page || handle.owner != pool->owner || handle.generation % 2 == 0)
        return NULL;
    return &page[hnd_generational_atomic_index_in_page(handle.slot)].generation;
}

static inline uint32_t hnd_generational_atomic_resolve(const hnd_generational_atomic *pool,
                                                       hnd_generational_atomic_handle handle) {
    const uint64_t *generation = hnd_generational_atomic_find(pool, handle);
    if (!generation)
        return HND_NO_SLOT;
    return hnd_slot_if(__atomic_load_n(generation, __ATOMIC_SEQ_CST) == handle.generation,
                       handle.slot);
}

HND_END_DECLS

#endif
