/* A plain generational pool with one switch set: a planted fault, or an honest weakness. */
#ifndef HND_FAULTS_POOL_H
#define HND_FAULTS_POOL_H

#include <handlebench/impl.h>

#include <stdbool.h>

typedef enum {
#define FAULT(name, kinds, needs) name,
#define WEAKNESS(name, kinds) name,
#include "faults.def"
#include "weaknesses.def"
#undef FAULT
#undef WEAKNESS
    SWITCHES
} test_switch;

/* How the pool behaves, whatever it declares. */
typedef struct {
    test_switch set;
    bool fixed;
    /* Generations run from 1 to this and start again; with 0, a slot retires at `lifetimes`. */
    uint32_t wrap, lifetimes;
    uint32_t backlog, max_slots, only_capacity;
    bool uses_malloc;
} test_design;

typedef struct {
    uint32_t generation, next;
    uint8_t live;
} test_slot;

typedef struct {
    test_design design;
    hnd_allocator allocator;
    const hnd_config *config;
    test_slot *slots;
    uint32_t owner, capacity, room, used, live;
    /* Free slots, oldest first with a backlog and newest first without. */
    uint32_t head, tail, waiting;
} test_pool;

static inline bool has(const test_pool *pool, test_switch set) {
    return pool->design.set == set;
}

/* A handle is 24 bits of slot, 8 of owner and 32 of generation. */
enum { TEST_SLOT_MASK = (1 << 24) - 1 };

/* storage.c */
hnd_status hnd_test_open(test_design design, const hnd_config *config, void **out);
void hnd_test_close(void *state);
bool hnd_test_grow(test_pool *pool);
void hnd_test_allocate_briefly(test_pool *pool);

/* singles.c */
hnd_handle hnd_test_handle(const test_pool *pool, uint32_t slot);
void hnd_test_release(test_pool *pool, uint32_t slot, bool raise);
hnd_status hnd_test_create(void *state, hnd_handle *out);
hnd_status hnd_test_destroy(void *state, hnd_handle handle);
uint32_t hnd_test_resolve(const void *state, hnd_handle handle);
size_t hnd_test_count(const void *state);

/* bulk.c */
size_t hnd_test_list(const void *state, void *handles, size_t room);
void hnd_test_clear(void *state);
size_t hnd_test_create_many(void *state, void *handles, size_t n);
size_t hnd_test_destroy_many(void *state, const void *handles, size_t n);
void hnd_test_resolve_many(const void *state, const void *handles, uint32_t *slots, size_t n);

#endif
