/* The harness times pools on hnd_system_allocator, and weighs them on this one. */
#ifndef HND_HOST_ALLOCATOR_H
#define HND_HOST_ALLOCATOR_H

#include <handlebench/support.h>

typedef struct {
    uint64_t bytes;
    uint64_t peak_bytes;
    uint64_t calls;
} hnd_usage;

/* hnd_system_allocator, keeping `usage` up to date with the sizes that the pool asks for. */
hnd_allocator hnd_counting_allocator(hnd_usage *usage);

#endif
