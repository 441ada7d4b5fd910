#include "check/guard.h"

#include "check/sanitizer.h"

#include <stdlib.h>
#include <string.h>

enum { FENCE = 64, ALIGNMENT = 64, FENCE_BYTE = 0xcb, MOST_FILLED = 16 << 20 };

static unsigned char *fence_of(const hnd_guarded *block, int side) {
    return side ? (unsigned char *)block->data + block->size : (unsigned char *)block->data - FENCE;
}

hnd_guarded hnd_guarded_new(size_t size, size_t skew) {
    size_t total = size + skew + 2 * FENCE + ALIGNMENT;
    hnd_guarded block = {.base = malloc(total), .size = size};
    if (!block.base)
        return block;
    block.data = block.base + (-(uintptr_t)block.base & (ALIGNMENT - 1)) + FENCE + skew;
    for (int side = 0; side < 2; side++)
        memset(fence_of(&block, side), FENCE_BYTE, FENCE);
    size_t front = (size_t)((unsigned char *)block.data - block.base);
    hnd_poison(block.base, front);
    hnd_poison(fence_of(&block, 1), total - front - size);
    return block;
}

void hnd_guarded_fill(const hnd_guarded *block, uint32_t word) {
    unsigned char *bytes = block->data;
    size_t end = block->size < MOST_FILLED ? block->size : MOST_FILLED;
    memcpy(bytes, &word, end < sizeof word ? end : sizeof word);
    for (size_t done = sizeof word; done < end; done *= 2)
        memcpy(bytes + done, bytes, done < end - done ? done : end - done);
}

__attribute__((no_sanitize_address)) bool hnd_guarded_is_intact(const hnd_guarded *block) {
    const unsigned char *before = fence_of(block, 0), *after = fence_of(block, 1);
    unsigned damage = 0;
    for (size_t i = 0; i < FENCE; i++)
        damage |= (unsigned)(before[i] ^ FENCE_BYTE) | (unsigned)(after[i] ^ FENCE_BYTE);
    return damage == 0;
}

void hnd_guarded_free(hnd_guarded *block) {
    free(block->base);
    *block = (hnd_guarded){0};
}
