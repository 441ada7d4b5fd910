/* The rest of the C and C++ libraries, as the pool meets them: memory, copying, and giving up. */
#ifndef HND_THREADS_LIBRARY_H
#define HND_THREADS_LIBRARY_H

#include <stddef.h>

/* The function of the config's allocator. */
void *hnd_scheduled_resize(void *context, void *block, size_t old_size, size_t new_size);

/* Takes back what the pool has mapped. Returns how many mappings it had made. */
size_t hnd_reset_mappings(void);

#endif
