/* The allocators that the harness hands to pools. */
#ifndef HND_HOST_ALLOCATOR_H
#define HND_HOST_ALLOCATOR_H

#include <handlebench/impl.h>

typedef struct {
    uint64_t bytes;
    uint64_t peak_bytes;
    uint64_t calls;
} hnd_usage;

/* realloc and free, and nothing else: the one that is timed. */
hnd_allocator hnd_plain_allocator(void);

/* The same, keeping `usage` up to date with the sizes that the pool asks for. */
hnd_allocator hnd_counting_allocator(hnd_usage *usage);

#endif
