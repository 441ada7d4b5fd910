/* Compiled as C and as C++: no name of the user's may collide with one inside a public macro. */
#include <handlebench/bitmap.h>
#include <handlebench/fixed_chain.h>
#include <handlebench/loops.h>

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define LOOPS_WITH(name, Pool, Handle)                                    \
    static inline hnd_status name##_create(Pool *self, Handle *made) {    \
        made->value = ++self->value;                                      \
        return HND_OK;                                                    \
    }                                                                     \
    static inline hnd_status name##_destroy(Pool *self, Handle one) {     \
        return one.value <= self->value ? HND_OK : HND_NOT_ALIVE;         \
    }                                                                     \
    static inline uint32_t name##_resolve(const Pool *self, Handle one) { \
        return one.value <= self->value ? one.value : HND_NO_SLOT;        \
    }                                                                     \
    HND_DEFINE_LOOPS(name, Pool, Handle)

/* The name stands for the prefix, the pool's type and the handle's type at once. */
#define TYPE_NAMED(name) \
    typedef struct {     \
        uint32_t value;  \
    } name;              \
    LOOPS_WITH(name, name, name)
/* NOLINTEND(bugprone-macro-parentheses) */

void capacities_with_the_names_of_members(void);
void capacities_with_the_names_of_members(void) {
    enum { pool = 1, words, generations, entries, n, N };
    HND_BITMAP_STORAGE(pool + words + generations + n + N) bitmap;
    HND_FIXED_CHAIN_STORAGE(pool + entries + n + N) chain;
    static_assert(sizeof bitmap.generations == 17 * sizeof(uint32_t), "17 slots");
    static_assert(sizeof chain.entries == 16 * sizeof(hnd_fixed_chain_entry), "16 slots");
    hnd_bitmap_init(&bitmap.pool, 17, 0);
    hnd_fixed_chain_init(&chain.pool, 16, 0);
}

TYPE_NAMED(pool)
TYPE_NAMED(handle)
TYPE_NAMED(handles)
TYPE_NAMED(out)
TYPE_NAMED(n)
TYPE_NAMED(i)
TYPE_NAMED(typed)
TYPE_NAMED(wide)
TYPE_NAMED(status)
TYPE_NAMED(result)
TYPE_NAMED(slots)
TYPE_NAMED(slot)
TYPE_NAMED(alive)
TYPE_NAMED(size)
TYPE_NAMED(bits)
TYPE_NAMED(count)
TYPE_NAMED(unused)
TYPE_NAMED(Pool)
TYPE_NAMED(Handle)
TYPE_NAMED(NAME)
