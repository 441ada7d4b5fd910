/* The allocator that checked pools get: as awkward as the contract allows, and watchful. Its
   memory is dirty, every resize moves, and a new pool gets a closed pool's addresses. */
#ifndef HND_CHECK_HEAP_H
#define HND_CHECK_HEAP_H

#include "check/guard.h"
#include "check/map.h"
#include "check/monitor.h"

enum { HND_RECYCLED_BLOCKS = 8 };

typedef struct hnd_heap hnd_heap;

/* One pool's share of the heap: its allocator's context. */
typedef struct {
    hnd_heap *heap;
    uint32_t dirt;
    uint32_t blocks;
} hnd_account;

typedef struct {
    hnd_guarded memory;
    hnd_account *account;
} hnd_block;

/* Start from zero, but for the first two fields. */
struct hnd_heap {
    const hnd_impl *impl;
    hnd_monitor *monitor;
    hnd_block *blocks;
    uint32_t block_count, block_room;
    /* From an address to its place in `blocks`, plus one. */
    hnd_map places;
    size_t bytes;
    hnd_guarded recycled[HND_RECYCLED_BLOCKS];
    /* Counts allocations down to the one that fails; 0 when none will. */
    uint64_t fuse;
    bool keeps_failing;
    uint64_t refusals;
};

hnd_allocator hnd_heap_allocator(hnd_account *account);

/* Makes the nth allocation from now fail, or none for 0. Only a pool that promises to survive
   this is put through it. */
void hnd_heap_fail(hnd_heap *heap, uint64_t nth, bool keeps_failing);

/* Holds an allocation, from any source, against the promises about the present call. */
void hnd_heap_judge_allocation(hnd_heap *heap, const char *source);

/* After a close or a failed open. With `last`, no pool is open any more. */
void hnd_heap_judge_leaks(hnd_heap *heap, const hnd_account *account, bool last);

void hnd_heap_free(hnd_heap *heap);

#endif
