#include "host/allocator.h"

static void *counting_resize(void *context, void *block, size_t old_size, size_t new_size) {
    hnd_usage *usage = context;
    size_t released = block ? old_size : 0;
    void *resized = hnd_system_allocator().resize(NULL, block, old_size, new_size);
    usage->calls++;
    if (resized || new_size == 0)
        usage->bytes = usage->bytes - released + new_size;
    if (usage->bytes > usage->peak_bytes)
        usage->peak_bytes = usage->bytes;
    return resized;
}

hnd_allocator hnd_counting_allocator(hnd_usage *usage) {
    return (hnd_allocator){counting_resize, usage};
}
