/* A bitmap in the compiler's builtins. A counter hands out the right to a bit, so a create that has
   one may search until it finds it. */
#include "planted.h"

#include <stdbool.h>
#include <stdlib.h>

enum { CLAIM_IS_NOT_CHECKED = 1, CLEAR_BY_LOAD_AND_STORE, QUOTA_IN_TWO_STEPS, RELAXED_CLEAR };

typedef struct {
    uint32_t capacity, taken;
    uint64_t *generations;
    uint64_t words[];
} pool;

static hnd_status open_pool(const hnd_config *config, void **out) {
    size_t words = config->capacity / 64 + 1;
    pool *self = calloc(1, sizeof *self + (words + config->capacity) * sizeof(uint64_t));
    if (!self)
        return HND_NO_MEMORY;
    self->capacity = config->capacity;
    self->generations = self->words + words;
    self->words[words - 1] = UINT64_MAX << config->capacity % 64;
    *out = self;
    return HND_OK;
}

static void close_pool(void *self) {
    free(self);
}

static bool take_quota(pool *self) {
    if (FAULT == QUOTA_IN_TWO_STEPS)
        return __atomic_load_n(&self->taken, __ATOMIC_SEQ_CST) < self->capacity &&
               __sync_add_and_fetch(&self->taken, 1);
    if (__sync_fetch_and_add(&self->taken, 1) < self->capacity)
        return true;
    __sync_fetch_and_sub(&self->taken, 1);
    return false;
}

static uint32_t claim(pool *self, uint32_t word) {
    for (;; word = word < self->capacity / 64 ? word + 1 : 0) {
        uint64_t bits = __atomic_load_n(&self->words[word], __ATOMIC_RELAXED);
        uint64_t bit = ~bits & (bits + 1);
        if (bit && (!(__atomic_fetch_or(&self->words[word], bit, __ATOMIC_ACQUIRE) & bit) ||
                    FAULT == CLAIM_IS_NOT_CHECKED))
            return word * 64 + (uint32_t)__builtin_ctzll(bit);
    }
}

static size_t count(const void *self) {
    return __atomic_load_n(&((const pool *)self)->taken, __ATOMIC_RELAXED);
}

static hnd_status create(void *opaque, hnd_handle *out) {
    pool *self = opaque;
    if (!take_quota(self))
        return HND_FULL;
    uint32_t slot = claim(self, (uint32_t)(count(self) - 1) % self->capacity / 64);
    *out = (hnd_handle){slot, __atomic_add_fetch(&self->generations[slot], 1, __ATOMIC_RELAXED)};
    return HND_OK;
}

static hnd_status destroy(void *opaque, hnd_handle handle) {
    pool *self = opaque;
    if (!__atomic_compare_exchange_n(&self->generations[handle.lo], &handle.hi, handle.hi + 1,
                                     false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return HND_NOT_ALIVE;
    uint64_t *word = &self->words[handle.lo / 64], others = ~(UINT64_C(1) << handle.lo % 64);
    if (FAULT == CLEAR_BY_LOAD_AND_STORE)
        __atomic_store_n(word, __atomic_load_n(word, __ATOMIC_SEQ_CST) & others, __ATOMIC_SEQ_CST);
    else
        __atomic_fetch_and(word, others,
                           FAULT == RELAXED_CLEAR ? __ATOMIC_RELAXED : __ATOMIC_RELEASE);
    __sync_fetch_and_sub(&self->taken, 1);
    return HND_OK;
}

static uint32_t resolve(const void *opaque, hnd_handle handle) {
    const uint64_t *generation = &((const pool *)opaque)->generations[handle.lo];
    bool alive = __atomic_load_n(generation, __ATOMIC_SEQ_CST) == handle.hi;
    return alive ? (uint32_t)handle.lo : HND_NO_SLOT;
}

PLUGIN("quota-bitmap", HND_FIXED_CAPACITY | HND_RACE_FREE, 0, 0)
