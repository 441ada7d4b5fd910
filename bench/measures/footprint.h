/* Memory as seen from outside a pool, for those that bypass the allocator. */
#ifndef HND_BENCH_FOOTPRINT_H
#define HND_BENCH_FOOTPRINT_H

#include <stdint.h>

/* All of this process's private data, from malloc or from mmap, less what malloc holds free. */
uint64_t hnd_process_bytes(void);

/* The zeroed static data of the module in which `address` lies. */
uint64_t hnd_static_bytes(uintptr_t address);

#endif
