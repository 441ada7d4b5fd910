/* A generational pool with a doubly linked free list, for the calls and promises of ABI 2. One
   switch is set: a planted fault, or an honest design. */
#ifndef HND_FAULTS_SAVING_POOL_H
#define HND_FAULTS_SAVING_POOL_H

#include <handlebench/impl.h>

#include <stdbool.h>

typedef enum {
#define DESIGN(name, ...) name,
#include "switches.def"
} saving_switch;

typedef enum {
    RETIRING,
    SINGLETON,
    /* Reuses the oldest free slot, once enough are waiting. Generations wrap. */
    BACKLOG,
    /* Generations come from one counter for the pool, which wraps. */
    COUNTER,
    /* Two bytes, no owner, and a least capacity. Generations wrap. */
    NARROW,
    /* Generations are scrambled differently in each pool, and never run out. */
    SALTED,
    /* The owner is the lowest number that no open pool has. */
    WORLDS
} saving_shape;

enum { WRAP = 255, WAITING = 3, NARROW_SLOTS = 256, LEAST_CAPACITY = 3, PAGE = 32 };
enum { WIDE_SLOTS = 1 << 24 };

typedef struct {
    saving_switch set;
    saving_shape shape;
    bool fixed;
} saving_design;

typedef struct {
    /* The latest object's generation, and the one that the next object's follows. */
    uint32_t generation, issued;
    uint32_t next, previous;
    enum { FREE, LIVE, RETIRED } state;
} saving_slot;

typedef struct {
    saving_design design;
    hnd_allocator allocator;
    saving_slot *slots;
    uint32_t owner, salt, limit, capacity, room, used, live, counter;
    uint32_t head, tail, waiting;
    /* The page of the latest resolve, and one that has been given up while it was that. */
    uint32_t cached_page, lost_page;
    bool is_sorted;
} saving_pool;

static inline bool is(const saving_pool *pool, saving_switch set) {
    return pool->design.set == set;
}

static inline void *resize_with(hnd_allocator allocator, void *block, size_t from, size_t to) {
    return block || to ? allocator.resize(allocator.context, block, from, to) : NULL;
}

hnd_status hnd_saving_open(saving_design design, const hnd_config *config, void **out);
void hnd_saving_close(void *state);
hnd_status hnd_saving_create(void *state, hnd_handle *out);
hnd_status hnd_saving_destroy(void *state, hnd_handle handle);
uint32_t hnd_saving_resolve(const void *state, hnd_handle handle);
size_t hnd_saving_count(const void *state);
size_t hnd_saving_list(const void *state, void *handles, size_t room);

uint32_t hnd_saving_slot_of(const saving_pool *pool, hnd_handle handle);
uint32_t hnd_saving_generation_of(const saving_pool *pool, hnd_handle handle);
bool hnd_saving_set_room(saving_pool *pool, uint32_t room);
void hnd_saving_link(saving_pool *pool, uint32_t slot);
void hnd_saving_unlink(saving_pool *pool, uint32_t slot);

#endif
