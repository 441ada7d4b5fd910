/* The loop generator: vtable glue and plain batch loops from three typed functions.
 *
 * Given these, where Handle is any plainly copyable type of 4, 8 or 16 bytes with no padding:
 *
 *     hnd_status NAME_create(Pool *pool, Handle *out);
 *     hnd_status NAME_destroy(Pool *pool, Handle handle);
 *     uint32_t NAME_resolve(const Pool *pool, Handle handle);
 *
 * HND_DEFINE_LOOPS(NAME, Pool, Handle) defines six static functions for an hnd_impl:
 *
 *     .create = NAME_create_one,    .create_many = NAME_create_many,
 *     .destroy = NAME_destroy_one,  .destroy_many = NAME_destroy_many,
 *     .resolve = NAME_resolve_one,  .resolve_many = NAME_resolve_many,
 *
 * Any of them may be left out, or give way to a kernel of your own. Make the typed functions
 * inline, so that the loops contain them. The arrays of a batch call must not overlap.
 *
 * This header needs only impl.h, in C11 and in C++, and no library.
 */
#ifndef HANDLEBENCH_LOOPS_H
#define HANDLEBENCH_LOOPS_H

#include <handlebench/impl.h>

#include <assert.h>
#include <string.h>

/* LLVM unrolls a short loop unasked and gcc does not, which would favour what LLVM compiles. */
#if defined(__GNUC__) && __GNUC__ >= 8 && !defined(__clang__)
#define HND_UNROLL _Pragma("GCC unroll 2")
#else
#define HND_UNROLL
#endif

#if defined(__GNUC__)
#define HND_GENERATED __attribute__((unused)) static inline
#else
#define HND_GENERATED static inline
#endif

/* A typed handle of `size` bytes as the vtable's single calls pass it. */
static inline hnd_handle hnd_widen(const void *typed, size_t size) {
    hnd_handle wide = {0, 0};
    if (size == sizeof(uint32_t)) {
        uint32_t bits;
        memcpy(&bits, typed, sizeof bits);
        wide.lo = bits;
    } else {
        /* In halves: one 16-byte load of fields that were just stored would stall. */
        uint64_t low, high = 0;
        memcpy(&low, typed, sizeof low);
        memcpy(&high, (const char *)typed + sizeof low, size - sizeof low);
        wide.lo = low;
        wide.hi = high;
    }
    return wide;
}

/* The reverse of hnd_widen. */
static inline void hnd_narrow(hnd_handle wide, void *typed, size_t size) {
    uint32_t bits = (uint32_t)wide.lo;
    memcpy(typed, size == sizeof bits ? (const void *)&bits : (const void *)&wide, size);
}

/* The arrays are restrict so that a write to one does not force the pool's fields to be read
   again. The pool is not: a singleton may also reach its state by name. */
/* NOLINTBEGIN(bugprone-macro-parentheses): Pool and Handle are types. */
#define HND_DEFINE_LOOPS(NAME, Pool, Handle)                                                  \
    static_assert(sizeof(Handle) == 4 || sizeof(Handle) == 8 || sizeof(Handle) == 16,         \
                  "a handle has 4, 8 or 16 bytes");                                           \
    HND_GENERATED hnd_status NAME##_create_one(void *pool, hnd_handle *out) {                 \
        Handle typed;                                                                         \
        hnd_status status = NAME##_create((Pool *)pool, &typed);                              \
        if (status == HND_OK)                                                                 \
            *out = hnd_widen(&typed, sizeof typed);                                           \
        return status;                                                                        \
    }                                                                                         \
    HND_GENERATED hnd_status NAME##_destroy_one(void *pool, hnd_handle wide) {                \
        Handle typed;                                                                         \
        hnd_narrow(wide, &typed, sizeof typed);                                               \
        return NAME##_destroy((Pool *)pool, typed);                                           \
    }                                                                                         \
    HND_GENERATED uint32_t NAME##_resolve_one(const void *pool, hnd_handle wide) {            \
        Handle typed;                                                                         \
        hnd_narrow(wide, &typed, sizeof typed);                                               \
        return NAME##_resolve((const Pool *)pool, typed);                                     \
    }                                                                                         \
    HND_GENERATED size_t NAME##_create_many(void *pool, void *__restrict handles, size_t n) { \
        for (size_t i = 0; i < n; i++) {                                                      \
            Handle typed;                                                                     \
            if (NAME##_create((Pool *)pool, &typed) != HND_OK)                                \
                return i;                                                                     \
            memcpy((char *)handles + i * sizeof typed, &typed, sizeof typed);                 \
        }                                                                                     \
        return n;                                                                             \
    }                                                                                         \
    HND_GENERATED size_t NAME##_destroy_many(void *pool, const void *__restrict handles,      \
                                             size_t n) {                                      \
        size_t alive = 0;                                                                     \
        for (size_t i = 0; i < n; i++) {                                                      \
            Handle typed;                                                                     \
            memcpy((void *)&typed, (const char *)handles + i * sizeof typed, sizeof typed);   \
            if (NAME##_destroy((Pool *)pool, typed) == HND_OK)                                \
                alive++;                                                                      \
        }                                                                                     \
        return alive;                                                                         \
    }                                                                                         \
    HND_GENERATED void NAME##_resolve_many(const void *pool, const void *__restrict handles,  \
                                           uint32_t *__restrict slots, size_t n) {            \
        HND_UNROLL                                                                            \
        for (size_t i = 0; i < n; i++) {                                                      \
            Handle typed;                                                                     \
            memcpy((void *)&typed, (const char *)handles + i * sizeof typed, sizeof typed);   \
            slots[i] = NAME##_resolve((const Pool *)pool, typed);                             \
        }                                                                                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
