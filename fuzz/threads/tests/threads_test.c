/* Threaded programs as text and bytes, and the search for an order that explains a history. */
#include "threads/program/compose.h"
#include "threads/program/text.h"
#include "threads/run/history.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const hnd_edges no_edges;
static const hnd_impl fixed = {.handle_bytes = 8,
                               .promises = HND_FIXED_CAPACITY | HND_CHECKS_DESTROY,
                               .stale_horizon = HND_FOREVER,
                               .overlaps = HND_ANY_OVERLAP};

static char *text_of(const hnd_threaded_program *program) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    hnd_write_threaded_program(out, program);
    fclose(out);
    return text;
}

static void any_bytes_are_a_program_whose_text_reads_back(void **state) {
    (void)state;
    hnd_prng prng = {1};
    for (int round = 0; round < 2000; round++) {
        uint8_t bytes[120];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)hnd_random(&prng);
        hnd_threaded_program program, parsed;
        hnd_policy policy;
        hnd_phrase cause;
        hnd_decode_threaded_program(bytes, hnd_random_below(&prng, sizeof bytes), &fixed, &no_edges,
                                    &program, &policy);
        char *text = text_of(&program), *cut_up = strdup(text);
        assert_int_equal(hnd_parse_threaded_program(cut_up, &parsed, &cause), 0);
        char *again = text_of(&parsed);
        assert_string_equal(again, text);
        assert_int_equal(parsed.schedule.count, program.schedule.count);
        free(text);
        free(cut_up);
        free(again);
    }
}

static void a_weak_declaration_gets_no_second_destroy(void **state) {
    (void)state;
    const hnd_impl weak = {.handle_bytes = 8, .overlaps = HND_ANY_OVERLAP};
    hnd_prng prng = {2};
    for (int round = 0; round < 2000; round++) {
        hnd_threaded_program program = hnd_random_threaded_program(&prng, &weak, &no_edges);
        uint32_t safe = hnd_safe_steps(&program, &weak);
        for (uint32_t object = 0; object < hnd_count_objects(&program); object++)
            assert_true(hnd_count_destroys(&program, object, safe) <= 1);
        assert_int_equal(hnd_safe_steps(&program, &fixed), (1u << program.count) - 1);
    }
}

static hnd_call call_of(hnd_call_kind kind, uint32_t object, uint64_t start, uint64_t end,
                        hnd_status status, uint32_t slot) {
    return (hnd_call){.kind = (uint8_t)kind,
                      .length = 1,
                      .objects = {object},
                      .start = start,
                      .end = end,
                      .status = status,
                      .done = kind != HND_RESOLVES && status == HND_OK,
                      .handles = {{object + 1, 0}},
                      .slots = {slot}};
}

/* Two calls on a pool in which object 0 lives in slot 0. */
static bool is_explained(uint32_t capacity, hnd_call one, hnd_call other) {
    static hnd_history history;
    hnd_tally tally = {0};
    hnd_ruling ruling = {.tally = &tally};
    const hnd_call *blamed = NULL;
    hnd_model model = hnd_model_new(&fixed, &(hnd_config){.capacity = capacity, .owner = 1}, 0);
    hnd_model_create(&model, 0, (hnd_handle){1, 0}, 0);
    history.calls[0][0] = one;
    history.calls[1][0] = other;
    bool explained = hnd_explain_history(&model, &history, 0, 2, 3, &ruling, &blamed);
    hnd_model_free(&model);
    return explained;
}

static void a_call_takes_effect_between_its_start_and_its_end(void **state) {
    (void)state;
    hnd_call destroy = call_of(HND_DESTROYS, 0, 3, 6, HND_OK, 0);
    assert_true(is_explained(2, destroy, call_of(HND_RESOLVES, 0, 5, 8, HND_OK, 0)));
    assert_false(is_explained(2, destroy, call_of(HND_RESOLVES, 0, 7, 8, HND_OK, 0)));
    assert_true(is_explained(2, destroy, call_of(HND_RESOLVES, 0, 1, 4, HND_OK, HND_NO_SLOT)));
    assert_false(is_explained(2, destroy, call_of(HND_RESOLVES, 0, 1, 2, HND_OK, HND_NO_SLOT)));
    assert_true(is_explained(2, destroy, call_of(HND_CREATES, 1, 1, 4, HND_OK, 0)));
    assert_false(is_explained(2, destroy, call_of(HND_CREATES, 1, 1, 2, HND_OK, 0)));
}

static void exactly_one_racing_destroy_succeeds(void **state) {
    (void)state;
    for (int wins = 0; wins < 4; wins++)
        assert_int_equal(
            is_explained(2, call_of(HND_DESTROYS, 0, 1, 3, wins & 1 ? HND_OK : HND_NOT_ALIVE, 0),
                         call_of(HND_DESTROYS, 0, 2, 4, wins & 2 ? HND_OK : HND_NOT_ALIVE, 0)),
            wins == 1 || wins == 2);
}

static void overlapping_creates_count_towards_full_even_when_they_fail(void **state) {
    (void)state;
    hnd_call full = call_of(HND_CREATES, 1, 1, 3, HND_FULL, 0);
    assert_true(is_explained(2, full, call_of(HND_CREATES, 2, 2, 4, HND_FULL, 0)));
    assert_false(is_explained(3, full, call_of(HND_CREATES, 2, 2, 4, HND_FULL, 0)));
    assert_false(is_explained(2, full, call_of(HND_CREATES, 2, 4, 5, HND_OK, 1)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_are_a_program_whose_text_reads_back),
        cmocka_unit_test(a_weak_declaration_gets_no_second_destroy),
        cmocka_unit_test(a_call_takes_effect_between_its_start_and_its_end),
        cmocka_unit_test(exactly_one_racing_destroy_succeeds),
        cmocka_unit_test(overlapping_creates_count_towards_full_even_when_they_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
