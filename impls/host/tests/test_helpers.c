#include "host/allocator.h"
#include "host/cli.h"
#include "host/handle_array.h"
#include "host/prng.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void the_counting_allocator_follows_every_size(void **state) {
    (void)state;
    hnd_usage usage = {0};
    hnd_allocator allocator = hnd_counting_allocator(&usage);
    hnd_prng prng = {1};
    void *blocks[8] = {0};
    size_t sizes[8] = {0}, total = 0, peak = 0;
    for (uint32_t step = 0; step < 1000; step++) {
        /* The last steps free each block. */
        size_t i = step % 8, size = step < 992 ? hnd_random_below(&prng, 4) * 100 : 0;
        blocks[i] = allocator.resize(allocator.context, blocks[i], sizes[i], size);
        total = total - sizes[i] + size;
        peak = total > peak ? total : peak;
        sizes[i] = size;
        assert_int_equal(usage.bytes, total);
    }
    assert_int_equal(usage.peak_bytes, peak);
    assert_int_equal(usage.calls, 1000);
}

static void the_generator_is_splitmix64(void **state) {
    (void)state;
    hnd_prng prng = {0};
    assert_true(hnd_random(&prng) == UINT64_C(0xe220a8397b1dcdaf));
    assert_int_equal(hnd_random_below(&prng, 0), 0);
}

static void a_shuffle_puts_any_item_anywhere(void **state) {
    (void)state;
    enum { ITEMS = 5, TRIALS = 10000, EXPECTED = TRIALS / ITEMS };
    unsigned seen[ITEMS][ITEMS] = {{0}};
    hnd_prng prng = {2};
    for (int trial = 0; trial < TRIALS; trial++) {
        uint32_t items[ITEMS] = {0, 1, 2, 3, 4};
        hnd_shuffle(&prng, items, ITEMS, ITEMS);
        for (int place = 0; place < ITEMS; place++)
            seen[items[place]][place]++;
    }
    for (int item = 0; item < ITEMS; item++)
        for (int place = 0; place < ITEMS; place++)
            assert_in_range(seen[item][place], EXPECTED - 200, EXPECTED + 200);
}

static void arrays_hold_handles_at_their_own_width(void **state) {
    (void)state;
    const hnd_handle ones = {UINT64_MAX, UINT64_MAX};
    for (uint32_t bytes = 2; bytes <= 16; bytes *= 2) {
        hnd_handle array[3] = {{0}};
        hnd_array_put(array, bytes, 1, ones);
        hnd_handle got = hnd_array_get(array, bytes, 1);
        assert_true(got.lo == (bytes < 8 ? (UINT64_C(1) << 8 * bytes) - 1 : UINT64_MAX));
        assert_true(got.hi == (bytes == 16 ? UINT64_MAX : 0));
        assert_true(hnd_array_get(array, bytes, 0).lo == 0 &&
                    hnd_array_get(array, bytes, 2).lo == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_counting_allocator_follows_every_size),
        cmocka_unit_test(the_generator_is_splitmix64),
        cmocka_unit_test(a_shuffle_puts_any_item_anywhere),
        cmocka_unit_test(arrays_hold_handles_at_their_own_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
