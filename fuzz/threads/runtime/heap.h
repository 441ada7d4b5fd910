/* The pool's heap. It knows every byte's state, and uses no address twice in a run. */
#ifndef HND_THREADS_HEAP_H
#define HND_THREADS_HEAP_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { HND_FROM_MALLOC, HND_FROM_CONFIG, HND_FROM_RUNTIME } hnd_origin;

/* Never NULL, and not zeroed. */
void *hnd_block_new(size_t size, size_t alignment, hnd_origin origin);
void hnd_block_free(void *block);
/* Stops the run unless a live block starts here. */
size_t hnd_block_size(const void *block);
/* How much of the heap this run has used up. */
size_t hnd_heap_bytes(void);

/* Stops the run if this is heap memory outside a live block. */
void hnd_check_heap(const volatile void *address, size_t size, const char *did);

/* Stops the run if a block from the config's allocator is still live, or one from malloc that no
   global or thread-local leads to. `roots` is the module's writable memory. */
void hnd_check_leaks(const void *roots, size_t size);

/* What the module allocated while it was loaded is part of every run's start. */
void hnd_save_heap(void);
void hnd_reset_heap(void);

#endif
