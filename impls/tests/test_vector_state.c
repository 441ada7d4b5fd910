/* A batch call must not leave AVX state behind, which slows the caller's SSE code on Intel. */
#include "support.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <cpuid.h>

static bool upper_halves_in_use(void) {
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(1) : "memory");
    return low & 4;
}

/* Not every processor or emulator can say, and one may always answer "in use". */
static bool can_tell(void) {
    unsigned features, unused;
    if (!__builtin_cpu_supports("avx2") ||
        !__get_cpuid_count(0xd, 1, &features, &unused, &unused, &unused) || !(features & 4))
        return false;
    __asm__ volatile("vzeroupper");
    return !upper_halves_in_use();
}
#else
static bool upper_halves_in_use(void) {
    return false;
}

static bool can_tell(void) {
    return false;
}
#endif

static void assert_clean(const hnd_impl *impl, const char *call) {
    if (upper_halves_in_use())
        fail_msg("%s leaves AVX state after %s", impl->name, call);
}

static void batch_calls_leave_no_vector_state(void **state) {
    (void)state;
    if (!can_tell())
        skip();
    enum { MOST = 67 };
    const hnd_impl *impl;
    for (size_t i = 0; (impl = hnd_builtin(i)); i++)
        for (size_t n = MOST - 3; n <= MOST && impl->resolve_many; n += 3) {
            hnd_handle handles[MOST];
            uint32_t slots[MOST];
            test_pool t;
            open_for(&t, impl, MOST);
            size_t made = impl->create_many(t.pool, handles, n);
            assert_clean(impl, "create_many");
            impl->resolve_many(t.pool, handles, slots, made);
            assert_clean(impl, "resolve_many");
            size_t destroyed = impl->destroy_many(t.pool, handles, made);
            assert_clean(impl, "destroy_many");
            assert_int_equal(destroyed, n);
            close_clean(&t);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(batch_calls_leave_no_vector_state)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
