/* bitmap: FreeList<N>. A bit says that a slot is claimed, and a generation says by whom.
 *
 * Create takes the lowest free slot, which keeps the caller's data close together. Summary words,
 * with a bit for each full word below them, find it in at most six steps up and down.
 */
#include <handlebench/bitmap.h>

#include "glue.h"

static_assert(sizeof(hnd_bitmap) % sizeof(uint64_t) == 0, "the words follow with no padding");

static uint64_t block_size(uint64_t capacity) {
    return sizeof(hnd_bitmap) + HND_BITMAP_WORDS(capacity) * sizeof(uint64_t) +
           capacity * sizeof(uint32_t);
}

/* Bits past the end of a level are set for good, so that no search ever chooses them. */
static void lay_out_levels(hnd_bitmap *pool) {
    uint64_t *words = hnd_bitmap_words(pool);
    memset(words, 0, (size_t)pool->word_count * sizeof *words);
    uint32_t bits = pool->capacity, end = 0;
    do {
        uint32_t in_last_word = bits % 64;
        bits = bits / 64 + (in_last_word != 0);
        end += bits;
        if (in_last_word)
            words[end - 1] = UINT64_MAX << in_last_word;
        pool->level_start[++pool->levels] = end;
    } while (bits > 1);
}

hnd_bitmap *hnd_bitmap_init(void *storage, uint32_t capacity, uint32_t limit) {
    hnd_bitmap *pool = storage;
    *pool = (hnd_bitmap){.word_count = HND_BITMAP_WORDS(capacity),
                         .capacity = capacity,
                         .limit = limit ? limit : UINT32_MAX,
                         .lowest_word = capacity ? 0 : HND_NO_SLOT};
    lay_out_levels(pool);
    uint32_t *generations = hnd_bitmap_generations(pool);
    for (uint32_t index = 0; index < capacity; index++)
        generations[index] = 1;
    return pool;
}

hnd_status hnd_bitmap_open(const hnd_config *config, hnd_bitmap **out) {
    uint32_t limit = (uint32_t)hnd_generation_limit(config, UINT32_MAX);
    if (!limit)
        return HND_BAD_CONFIG;
    void *block = hnd_resize_array(&config->allocator, NULL, 0, block_size(config->capacity), 1);
    if (!block)
        return HND_NO_MEMORY;
    *out = hnd_bitmap_init(block, config->capacity, limit);
    (*out)->allocator = config->allocator;
    return HND_OK;
}

void hnd_bitmap_close(hnd_bitmap *pool) {
    hnd_allocator allocator = pool->allocator;
    if (allocator.resize)
        hnd_free_array(&allocator, pool, (size_t)block_size(pool->capacity), 1);
}

static uint64_t *level_words(const hnd_bitmap *pool, uint32_t level) {
    return hnd_bitmap_words(pool) + pool->level_start[level];
}

/* From a word of this level that has room, down to the lowest such word of level 0. */
static uint32_t descend(const hnd_bitmap *pool, uint32_t level, uint32_t word) {
    for (; level > 0; level--)
        word = word * 64 + hnd_lowest_bit(~level_words(pool, level)[word]);
    return word;
}

static void find_lowest_word(hnd_bitmap *pool) {
    uint32_t top = pool->levels - 1;
    bool full = !pool->capacity || *level_words(pool, top) == UINT64_MAX;
    pool->lowest_word = full ? HND_NO_SLOT : descend(pool, top, 0);
}

uint32_t hnd_bitmap_climb(hnd_bitmap *pool, uint32_t word) {
    for (uint32_t level = 2, bit = word / 64; level < pool->levels; level++, bit /= 64)
        if ((level_words(pool, level)[bit / 64] |= UINT64_C(1) << bit % 64) != UINT64_MAX)
            return descend(pool, level, bit / 64);
    return HND_NO_SLOT;
}

/* The last live slot comes before the padding bits, so neither loop reaches those. */
size_t hnd_bitmap_list(const hnd_bitmap *pool, hnd_bitmap_handle *handles, size_t room) {
    const uint64_t *words = hnd_bitmap_words(pool);
    const uint32_t *generations = hnd_bitmap_generations(pool);
    size_t wanted = hnd_min_size(room, pool->live), listed = 0;
    for (uint32_t word = 0; listed < wanted; word++)
        for (uint64_t bits = words[word]; bits && listed < wanted; bits &= bits - 1) {
            uint32_t index = word * 64 + hnd_lowest_bit(bits);
            if (generations[index])
                handles[listed++] = (hnd_bitmap_handle){index, generations[index]};
        }
    return listed;
}

void hnd_bitmap_clear(hnd_bitmap *pool) {
    for (uint32_t word = 0; pool->live; word++)
        for (uint64_t bits = hnd_bitmap_words(pool)[word]; bits && pool->live; bits &= bits - 1) {
            uint32_t index = word * 64 + hnd_lowest_bit(bits);
            hnd_bitmap_destroy(pool,
                               (hnd_bitmap_handle){index, hnd_bitmap_generations(pool)[index]});
        }
}

#include "bitmap_batch.inc"
#include "bitmap_saves.inc"

HND_DEFINE_FIXED(hnd_bitmap)
HND_DEFINE_BATCHES(hnd_bitmap)
HND_DEFINE_SAVES(hnd_bitmap)

const hnd_impl hnd_bitmap_impl = {
    .name = "bitmap",
    .summary = "fixed capacity; a bitmap and 32-bit generations; lowest slot first; retires",
    .promises = HND_VALIDATES | HND_PREDICTABLE | HND_ZERO_IS_EMPTY | HND_TAKES_LIMIT |
                HND_FIXED_CAPACITY | HND_REUSES_SLOTS,
    .stale_horizon = HND_FOREVER,
    .max_lifetimes = UINT32_MAX,
    HND_SINGLE_CALLS(hnd_bitmap),
    HND_BATCH_CALLS,
    HND_SAVE_CALLS,
};
