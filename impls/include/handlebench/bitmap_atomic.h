/* bitmap-atomic: bitmap for several threads, with no lock at all. A fixed number of slots, a bit
   for each that is claimed, and a generation for each. concurrent.h says which calls may overlap.
 */
#ifndef HANDLEBENCH_BITMAP_ATOMIC_H
#define HANDLEBENCH_BITMAP_ATOMIC_H

#include <handlebench/concurrent.h>
#include <handlebench/snapshot.h>

HND_BEGIN_DECLS

#define HND_BITMAP_ATOMIC_MAX_LIFETIMES (UINT32_MAX / 2)

/* The generation is odd. */
typedef struct {
    uint32_t index, generation;
} hnd_bitmap_atomic_handle;

/* The word of the bitmap at which a stripe's next search starts. */
typedef struct {
    uint32_t word;
    char padding[HND_STRIPE_BYTES - sizeof(uint32_t)];
} hnd_bitmap_atomic_cursor;

/* One block: this struct, the words, the generations. */
typedef struct {
    uint32_t capacity, word_count, last_generation, retired;
    hnd_allocator allocator;
    char padding[HND_STRIPE_BYTES];
    /* The alignment is for the words that follow, which 32-bit x86 would not give them. */
    hnd_bitmap_atomic_cursor cursors[HND_STRIPES] __attribute__((__aligned__(8)));
} hnd_bitmap_atomic;

hnd_status hnd_bitmap_atomic_open(const hnd_config *config, hnd_bitmap_atomic **out);
void hnd_bitmap_atomic_close(hnd_bitmap_atomic *pool);
hnd_status hnd_bitmap_atomic_create(hnd_bitmap_atomic *pool, hnd_bitmap_atomic_handle *out);
hnd_status hnd_bitmap_atomic_destroy(hnd_bitmap_atomic *pool, hnd_bitmap_atomic_handle handle);

/* These need the pool to themselves. Count reads the whole bitmap. */
size_t hnd_bitmap_atomic_count(const hnd_bitmap_atomic *pool);
size_t hnd_bitmap_atomic_list(const hnd_bitmap_atomic *pool, hnd_bitmap_atomic_handle *handles,
                              size_t room);
void hnd_bitmap_atomic_clear(hnd_bitmap_atomic *pool);

/* So do these: see <handlebench/snapshot.h>. Handles after a restore may differ from those that
   the same calls gave before, since they depend on the calling thread's stripe. */
hnd_status hnd_bitmap_atomic_snapshot(const hnd_bitmap_atomic *pool, const hnd_allocator *allocator,
                                      hnd_snapshot **out);
hnd_status hnd_bitmap_atomic_restore(hnd_bitmap_atomic *pool, const hnd_snapshot *snapshot);
hnd_status hnd_bitmap_atomic_create_at(hnd_bitmap_atomic *pool, hnd_bitmap_atomic_handle handle);

static inline uint64_t *hnd_bitmap_atomic_words(const hnd_bitmap_atomic *pool) {
    return (uint64_t *)(pool + 1);
}

/* Odd while an object lives in the slot, even otherwise. */
static inline uint32_t *hnd_bitmap_atomic_generations(const hnd_bitmap_atomic *pool) {
    return (uint32_t *)(hnd_bitmap_atomic_words(pool) + pool->word_count);
}

static inline uint32_t hnd_bitmap_atomic_resolve(const hnd_bitmap_atomic *pool,
                                                 hnd_bitmap_atomic_handle handle) {
    if (handle.index >= pool->capacity || handle.generation % 2 == 0)
        return HND_NO_SLOT;
    const uint32_t *generation = &hnd_bitmap_atomic_generations(pool)[handle.index];
    return hnd_slot_if(__atomic_load_n(generation, __ATOMIC_SEQ_CST) == handle.generation,
                       handle.index);
}

HND_END_DECLS

#endif
