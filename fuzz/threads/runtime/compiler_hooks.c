/* What clang's -fsanitize=thread calls, and libatomic's functions for wide or unaligned atomics. */
#include "threads/runtime/exports.h"
#include "threads/runtime/scheduler.h"

#include <string.h>

EXPORT(__tsan_init, void, void) {
}

EXPORT(__tsan_ignore_thread_begin, void, void) {
}

EXPORT(__tsan_ignore_thread_end, void, void) {
}

EXPORT(__tsan_func_entry, void, const void *caller) {
    if (hnd_self->depth < HND_KEPT_CALLERS)
        hnd_self->callers[hnd_self->depth] = (uintptr_t)caller;
    hnd_self->depth++;
}

EXPORT(__tsan_func_exit, void, void) {
    hnd_self->depth--;
}

EXPORT(__tsan_vptr_read, void, void **address) {
    hnd_plain_access(ACCESS(address, sizeof *address), false);
}

/* A destructor stores the table that is already there, which is no write to anyone. */
EXPORT(__tsan_vptr_update, void, void **address, void *table) {
    hnd_plain_access(ACCESS(address, sizeof *address), *address != table);
}

#define DEFINE_ACCESS(name, function, size, writes)              \
    EXPORT(__tsan_##name##size, void, void *address) {           \
        function(ACCESS(address, size), writes);                 \
    }                                                            \
    EXPORT(__tsan_unaligned_##name##size, void, void *address) { \
        function(ACCESS(address, size), writes);                 \
    }

#define DEFINE_UPDATE(bits, type, name, update)                                                \
    EXPORT(__tsan_atomic##bits##_##name, type, void *address, type operand, int order) {       \
        return (type)hnd_atomic_update(ACCESS(address, sizeof(type)), update, operand, order); \
    }

#define DEFINE_WIDTH(size, bits, type)                                                            \
    DEFINE_ACCESS(read, hnd_plain_access, size, false)                                            \
    DEFINE_ACCESS(write, hnd_plain_access, size, true)                                            \
    DEFINE_ACCESS(volatile_read, hnd_volatile_access, size, false)                                \
    DEFINE_ACCESS(volatile_write, hnd_volatile_access, size, true)                                \
    DEFINE_UPDATE(bits, type, exchange, HND_EXCHANGE)                                             \
    DEFINE_UPDATE(bits, type, fetch_add, HND_ADD)                                                 \
    DEFINE_UPDATE(bits, type, fetch_sub, HND_SUB)                                                 \
    DEFINE_UPDATE(bits, type, fetch_and, HND_AND)                                                 \
    DEFINE_UPDATE(bits, type, fetch_or, HND_OR)                                                   \
    DEFINE_UPDATE(bits, type, fetch_xor, HND_XOR)                                                 \
    DEFINE_UPDATE(bits, type, fetch_nand, HND_NAND)                                               \
    EXPORT(__tsan_atomic##bits##_load, type, void *address, int order) {                          \
        return (type)hnd_atomic_load(ACCESS(address, size), order);                               \
    }                                                                                             \
    EXPORT(__tsan_atomic##bits##_store, void, void *address, type value, int order) {             \
        hnd_atomic_store(ACCESS(address, size), value, order);                                    \
    }                                                                                             \
    EXPORT(__tsan_atomic##bits##_compare_exchange_val, type, void *address, type expected,        \
           type desired, int order, int failure_order) {                                          \
        return (type)hnd_atomic_compare_exchange(ACCESS(address, size), expected, desired, order, \
                                                 failure_order);                                  \
    }

DEFINE_WIDTH(1, 8, uint8_t)
DEFINE_WIDTH(2, 16, uint16_t)
DEFINE_WIDTH(4, 32, uint32_t)
DEFINE_WIDTH(8, 64, uint64_t)
DEFINE_WIDTH(16, 128, hnd_word)

EXPORT(__tsan_atomic_thread_fence, void, int order) {
    hnd_atomic_fence(CALLER, order);
}

EXPORT(__tsan_atomic_signal_fence, void, int order) {
    (void)order;
}

static hnd_word word_from(const void *bytes, size_t size) {
    hnd_word word = 0;
    if (size > sizeof word)
        hnd_stop_run(HND_OUT_OF_SIGHT, hnd_say("it has an atomic of %zu bytes", size), NULL, NULL);
    memcpy(&word, bytes, size);
    return word;
}

static bool compare_exchange(hnd_access access, void *expected, hnd_word desired, int order,
                             int failure_order) {
    hnd_word wanted = word_from(expected, access.size);
    hnd_word old = hnd_atomic_compare_exchange(access, wanted, desired, order, failure_order);
    if (old != wanted)
        memcpy(expected, &old, access.size);
    return old == wanted;
}

WRAP(__atomic_load, void, size_t size, void *address, void *out, int order) {
    word_from(out, size);
    hnd_word value = hnd_atomic_load(ACCESS(address, size), order);
    memcpy(out, &value, size);
}

WRAP(__atomic_store, void, size_t size, void *address, void *value, int order) {
    hnd_atomic_store(ACCESS(address, size), word_from(value, size), order);
}

WRAP(__atomic_exchange, void, size_t size, void *address, void *value, void *out, int order) {
    hnd_word old =
        hnd_atomic_update(ACCESS(address, size), HND_EXCHANGE, word_from(value, size), order);
    memcpy(out, &old, size);
}

WRAP(__atomic_compare_exchange, bool, size_t size, void *address, void *expected, void *desired,
     int order, int failure_order) {
    return compare_exchange(ACCESS(address, size), expected, word_from(desired, size), order,
                            failure_order);
}

WRAP(__atomic_load_16, hnd_word, void *address, int order) {
    return hnd_atomic_load(ACCESS(address, 16), order);
}

WRAP(__atomic_store_16, void, void *address, hnd_word value, int order) {
    hnd_atomic_store(ACCESS(address, 16), value, order);
}

WRAP(__atomic_exchange_16, hnd_word, void *address, hnd_word value, int order) {
    return hnd_atomic_update(ACCESS(address, 16), HND_EXCHANGE, value, order);
}

WRAP(__atomic_compare_exchange_16, bool, void *address, void *expected, hnd_word desired, int order,
     int failure_order) {
    return compare_exchange(ACCESS(address, 16), expected, desired, order, failure_order);
}

WRAP(__atomic_is_lock_free, bool, size_t size) {
    return size <= sizeof(hnd_word);
}
