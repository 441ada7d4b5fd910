/* A generational pool with a queue of free slots. Its design may plant one fault. */
#ifndef HND_FAULTS_FAR_TABLE_H
#define HND_FAULTS_FAR_TABLE_H

#include <handlebench/impl.h>

#include <stdbool.h>

typedef struct {
    /* A slot retires after this many objects, or with `wraps` starts again. */
    uint32_t lifetimes;
    bool wraps;
    uint32_t backlog, max_slots;
    /* Generations come from one counter for the whole pool. */
    bool shares_counter;

    bool retires_alive, clear_never_retires;
    /* The handle keeps only this many bits of the slot, unless 0. */
    uint32_t index_bits;
    /* With more objects than this, unless 0, generations are not compared. */
    uint32_t careless_above;
    /* Create looks at every slot before its own, or at every 64th. */
    uint32_t scan_stride;
    bool logs_creates;
    /* After exactly these calls a destroy leaves its handle alive: c creates, and a digit destroys
       the object in that slot. */
    const char *fatal_calls;
} far_table_design;

hnd_status far_table_open(far_table_design design, void **pool);
/* Sets every call but open. */
void far_table_calls(hnd_impl *impl);

#endif
