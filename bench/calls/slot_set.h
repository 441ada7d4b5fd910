/* The slots that are in use, for finding two live objects with the same one. */
#ifndef HND_BENCH_SLOT_SET_H
#define HND_BENCH_SLOT_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A bit for each slot below `limit`, and a search tree for the rare ones past it. */
typedef struct {
    uint8_t *bits;
    uint64_t limit;
    void *tree;
} hnd_slot_set;

hnd_slot_set hnd_slot_set_open(size_t objects);
void hnd_slot_set_close(hnd_slot_set *set);

/* False if it was there already. */
bool hnd_slot_set_add(hnd_slot_set *set, uint32_t slot);
void hnd_slot_set_remove(hnd_slot_set *set, uint32_t slot);

#endif
