#include "host/allocator.h"

#include <stdlib.h>

static void *plain_resize(void *context, void *block, size_t old_size, size_t new_size) {
    (void)context;
    (void)old_size;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static void *counting_resize(void *context, void *block, size_t old_size, size_t new_size) {
    hnd_usage *usage = context;
    size_t released = block ? old_size : 0;
    void *resized = plain_resize(NULL, block, old_size, new_size);
    usage->calls++;
    if (resized || new_size == 0)
        usage->bytes = usage->bytes - released + new_size;
    if (usage->bytes > usage->peak_bytes)
        usage->peak_bytes = usage->bytes;
    return resized;
}

hnd_allocator hnd_plain_allocator(void) {
    return (hnd_allocator){plain_resize, NULL};
}

hnd_allocator hnd_counting_allocator(hnd_usage *usage) {
    return (hnd_allocator){counting_resize, usage};
}
