/* Arrays of handles at an implementation's native width, as the batch calls take them.
   Inline timing includes this in users' units, so it is C++ too and needs only impl.h. */
#ifndef HND_HOST_HANDLE_ARRAY_H
#define HND_HOST_HANDLE_ARRAY_H

#include <handlebench/impl.h>

static inline hnd_handle hnd_array_get(const void *array, uint32_t handle_bytes, size_t index) {
    hnd_handle handle = {0, 0};
    if (handle_bytes == 4)
        handle.lo = ((const uint32_t *)array)[index];
    else if (handle_bytes == 8)
        handle.lo = ((const uint64_t *)array)[index];
    else if (handle_bytes == 2)
        handle.lo = ((const uint16_t *)array)[index];
    else
        handle = ((const hnd_handle *)array)[index];
    return handle;
}

static inline void hnd_array_put(void *array, uint32_t handle_bytes, size_t index,
                                 hnd_handle handle) {
    if (handle_bytes == 4)
        ((uint32_t *)array)[index] = (uint32_t)handle.lo;
    else if (handle_bytes == 8)
        ((uint64_t *)array)[index] = handle.lo;
    else if (handle_bytes == 2)
        ((uint16_t *)array)[index] = (uint16_t)handle.lo;
    else
        ((hnd_handle *)array)[index] = handle;
}

#endif
