#include "calls/slot_set.h"

#include "host/cli.h"

#include <search.h>
#include <stdlib.h>

/* The tree's keys are the slots themselves, not pointers to them. */
static void *key_of(uint32_t slot) {
    return (void *)(uintptr_t)slot; /* NOLINT(performance-no-int-to-ptr) */
}

static int compare_keys(const void *left, const void *right) {
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

static void keep_key(void *key) {
    (void)key;
}

hnd_slot_set hnd_slot_set_open(size_t objects) {
    uint64_t limit = 8 * (uint64_t)objects + (1 << 18);
    return (hnd_slot_set){hnd_calloc_or_die((size_t)(limit / 8), 1), limit, NULL};
}

void hnd_slot_set_close(hnd_slot_set *set) {
    free(set->bits);
    tdestroy(set->tree, keep_key);
}

bool hnd_slot_set_add(hnd_slot_set *set, uint32_t slot) {
    if (slot < set->limit) {
        bool added = !(set->bits[slot / 8] >> slot % 8 & 1);
        set->bits[slot / 8] |= (uint8_t)(1 << slot % 8);
        return added;
    }
    if (tfind(key_of(slot), &set->tree, compare_keys))
        return false;
    if (!tsearch(key_of(slot), &set->tree, compare_keys))
        hnd_die_of_no_memory();
    return true;
}

void hnd_slot_set_remove(hnd_slot_set *set, uint32_t slot) {
    if (slot < set->limit)
        set->bits[slot / 8] &= (uint8_t) ~(1 << slot % 8);
    else
        tdelete(key_of(slot), &set->tree, compare_keys);
}
