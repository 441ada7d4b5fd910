#include "check/forge.h"
#include "check/model.h"
#include "host/prng.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void the_map_agrees_with_an_array(void **state) {
    (void)state;
    enum { KEYS = 300 };
    uint32_t values[KEYS] = {0};
    hnd_map map = {0};
    hnd_prng prng = {3};
    for (uint32_t round = 1; round < 20000; round++) {
        uint32_t at = hnd_random_below(&prng, KEYS);
        hnd_handle key = {at % 17, at / 17};
        assert_int_equal(hnd_map_get(&map, key), values[at]);
        values[at] = values[at] && round % 3 ? 0 : round;
        if (values[at])
            hnd_map_put(&map, key, round);
        else
            hnd_map_remove(&map, key);
    }
    hnd_map_free(&map);
}

static void forgeries_carry_and_stay_inside_the_width(void **state) {
    (void)state;
    const hnd_handle ones = {UINT64_MAX, 0}, none = {0, 0};
    const hnd_edit add = {.kind = HND_EDIT_ADD}, set = {.kind = HND_EDIT_SET, .from = 60, .to = 67};
    assert_true(hnd_same_bits(hnd_forge(ones, add, none, 16), (hnd_handle){0, 1}));
    assert_true(hnd_same_bits(hnd_forge(ones, add, none, 8), none));
    assert_true(
        hnd_same_bits(hnd_forge(none, set, none, 16), (hnd_handle){UINT64_C(15) << 60, 15}));
    assert_true(hnd_same_bits(hnd_forge(none, set, none, 4), (hnd_handle){UINT64_C(15) << 28, 0}));
    static hnd_ref refs[2 * HND_MAX_NEIGHBOURS];
    for (uint32_t bytes = 4; bytes <= 16; bytes *= 2)
        assert_in_range(hnd_neighbours(0, bytes, refs), 16 * bytes, HND_MAX_NEIGHBOURS);
}

static void a_dead_handle_is_asked_up_to_the_horizon_and_no_further(void **state) {
    (void)state;
    const hnd_impl impl = {.stale_horizon = 3};
    hnd_object objects[5] = {0};
    hnd_model model = {.impl = &impl, .objects = objects, .owner = 1};
    for (uint32_t reissues = 0; reissues < 5; reissues++) {
        hnd_model_create(&model, reissues, (hnd_handle){reissues + 1, 0}, 7);
        hnd_model_destroy(&model, &objects[reissues], HND_DESTROYED);
        assert_int_equal(hnd_model_expect(&model, objects[0].handle, &objects[0]).demand,
                         reissues < 3 ? HND_MUST_MISS : HND_DO_NOT_SEND);
    }
    hnd_model_free(&model);
}

static void spare_slots_make_room_for_either_answer(void **state) {
    (void)state;
    const hnd_impl impl = {.max_slots = 10, .spare_slots = 2};
    hnd_rule rule = HND_RULE_CREATE;
    const hnd_room expected[] = {HND_MUST_CREATE, HND_MAY_BE_FULL, HND_MAY_BE_FULL,
                                 HND_MUST_BE_FULL};
    for (uint64_t retired = 0; retired < 4; retired++) {
        hnd_model model = {.impl = &impl, .live = 7, .retired = retired};
        assert_int_equal(hnd_model_room(&model, &rule), expected[retired]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_agrees_with_an_array),
        cmocka_unit_test(forgeries_carry_and_stay_inside_the_width),
        cmocka_unit_test(a_dead_handle_is_asked_up_to_the_horizon_and_no_further),
        cmocka_unit_test(spare_slots_make_room_for_either_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
