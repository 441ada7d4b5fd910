/* Finds data races: two accesses to a byte, at least one a write and one not atomic, neither of
   which happens before the other. */
#ifndef HND_THREADS_RACES_H
#define HND_THREADS_RACES_H

#include <stddef.h>
#include <stdint.h>

enum { HND_READS = 0, HND_WRITES = 1, HND_ATOMICALLY = 2, HND_FREES = 4 | HND_WRITES };

void hnd_check_race(const volatile void *address, size_t size, unsigned manner);

/* The memory has come afresh from an allocator that the runtime does not see. */
void hnd_forget_accesses(const void *address, size_t size);

/* The caller writes its own data for the object in this slot. */
void hnd_check_slot_race(uint32_t slot);

void hnd_reset_races(void);

#endif
