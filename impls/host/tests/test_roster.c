#include "host/roster.h"

#include <handlebench/registry.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void assert_refused(const char *spec, const char *cause) {
    hnd_roster roster = {0};
    assert_false(hnd_roster_add(&roster, spec));
    assert_non_null(strstr(roster.error, cause));
    hnd_roster_free(&roster);
}

static void built_ins_load_by_name_and_label(void **state) {
    (void)state;
    hnd_roster roster = {0};
    assert_true(hnd_roster_add(&roster, "bitmap"));
    assert_true(hnd_roster_add(&roster, "again=bitmap"));
    assert_int_equal(roster.count, 2);
    assert_string_equal(roster.entries[1].name, "again");
    assert_ptr_equal(roster.entries[1].impl->open, hnd_find("bitmap")->open);
    assert_null(roster.entries[1].file);
    assert_false(hnd_roster_add(&roster, "again=ids"));
    assert_non_null(strstr(roster.error, "clashes with an earlier one"));
    hnd_roster_free(&roster);
}

static void a_file_gives_all_its_implementations_or_one(void **state) {
    (void)state;
    hnd_roster roster = {0};
    assert_true(hnd_roster_add(&roster, MODULE));
    assert_true(hnd_roster_add(&roster, "old=" MODULE ":engine::second"));
    assert_int_equal(roster.count, 3);
    assert_string_equal(roster.entries[0].name, "first");
    assert_string_equal(roster.entries[1].name, "engine::second");
    assert_string_equal(roster.entries[2].name, "old-engine::second");
    hnd_roster_free(&roster);
}

static void a_spec_loads_the_same_entry_again(void **state) {
    (void)state;
    hnd_roster roster = {0};
    assert_true(hnd_roster_add(&roster, "old=" MODULE));
    assert_true(hnd_roster_add(&roster, "mine=ids"));
    for (size_t i = 0; i < roster.count; i++) {
        hnd_roster again = {0};
        assert_true(hnd_roster_add(&again, roster.entries[i].spec));
        assert_int_equal(again.count, 1);
        assert_string_equal(again.entries[0].name, roster.entries[i].name);
        assert_ptr_equal(again.entries[0].impl->name, roster.entries[i].impl->name);
        hnd_roster_free(&again);
    }
    hnd_roster_free(&roster);
}

static void bad_specs_name_their_cause(void **state) {
    (void)state;
    static char very_long[10000];
    memset(very_long, 'x', sizeof very_long - 1);
    assert_refused(very_long, "xxx");
    assert_refused("", "neither a known implementation nor a file");
    assert_refused("/", "neither a known implementation nor a file");
    assert_refused("=ids", "a label takes");
    assert_refused("two\nlines=ids", "a label takes");
    assert_refused("bitmap=ids", "clashes with a built-in");
    assert_refused(MODULE ":third", "no implementation named 'third'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_ins_load_by_name_and_label),
        cmocka_unit_test(a_file_gives_all_its_implementations_or_one),
        cmocka_unit_test(a_spec_loads_the_same_entry_again),
        cmocka_unit_test(bad_specs_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
