#include "host/cli.h"
#include "host/prng.h"
#include "trace/trace.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const char *const samples[] = {SAMPLES "/history.valgrind", SAMPLES "/history.mtrace",
                                      SAMPLES "/history.rep", SAMPLES "/history.csv"};
static hnd_trace trace;

/* As "c0 r0 d0 x0": a letter for the kind, then the object. Frees the trace. */
static void assert_events(const char *expected) {
    char text[256] = "";
    for (size_t i = 0; i < trace.count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%c%u", i ? " " : "",
                 "cdrx"[hnd_kind_of(trace.events[i])], hnd_number_of(trace.events[i]));
    hnd_trace_free(&trace);
    assert_string_equal(text, expected);
}

static void parse(const char *text) {
    hnd_trace_parse(&trace, "t", text, strlen(text), NULL);
    assert_string_equal(trace.error, "");
}

static void every_format_tells_the_same_history(void **state) {
    (void)state;
    for (size_t i = 0; i < HND_COUNT_OF(samples); i++) {
        assert_true(hnd_trace_load(&trace, samples[i], NULL));
        assert_string_equal(trace.format, strrchr(samples[i], '.') + 1);
        assert_int_equal(trace.peak_live, 4);
        assert_int_equal(trace.warning_count, 0);
        assert_events(trace.resolves ? "c0 c1 r0 c2 d1 x1 c3 c4 d4 d0" : "c0 c1 c2 d1 c3 c4 d4 d0");
    }
}

static void what_is_skipped_is_counted(void **state) {
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        assert_true(hnd_trace_load(&trace, samples[i], NULL));
        assert_int_equal(trace.skipped.failed_calls, 2);
        assert_int_equal(trace.skipped.unknown_destroys, 1);
        assert_int_equal(trace.resizes, 1);
        hnd_trace_free(&trace);
    }
}

static void the_filter_goes_by_a_blocks_first_size(void **state) {
    (void)state;
    for (size_t i = 0; i < 3; i++) {
        assert_true(hnd_trace_load(&trace, samples[i], &(hnd_trace_filter){24, 100}));
        assert_int_equal(trace.skipped.filtered_blocks, 1);
        assert_events("c0 c1 c2 d1 c3 d0");
    }
    assert_false(hnd_trace_load(&trace, samples[3], &(hnd_trace_filter){24, 100}));
}

static void each_process_is_its_own_heap(void **state) {
    (void)state;
    parse("--1-- malloc(8)--2-- malloc(8) = 0x10\n"
          " = 0x10\n"
          "its own output--00:00:00:01.250 3-- free(0x10)\n"
          "--1-- free(0x10)\n");
    assert_int_equal(trace.skipped.unknown_destroys, 1);
    assert_non_null(strstr(trace.warnings[0], "overlap"));
    assert_events("c0 c1 d1");
}

static void parse_up_to(uint64_t max_size, const char *text) {
    hnd_trace_parse(&trace, "t", text, strlen(text), &(hnd_trace_filter){0, max_size});
    assert_string_equal(trace.error, "");
}

static void each_valgrind_versions_aligned_calls_give_their_size(void **state) {
    (void)state;
    const char *const calls[] = {
        "memalign(al 512, size 96)",
        "memalign(512, 96)",
        "memalign(alignment 512, size 96)",
        "aligned_alloc(al 512, size 96)",
        "posix_memalign(0x1FFF000478, 512, 96)",
        "_ZnwmSt11align_val_t(size 96, al 512)",
        "_ZnamSt11align_val_t(96, 512)",
        "valloc(96)",
        "reallocarray(0x0,8,12)",
    };
    for (size_t i = 0; i < HND_COUNT_OF(calls); i++) {
        char text[200];
        snprintf(text, sizeof text,
                 "--5-- malloc(1) = 0x10\n--5-- %s = 0x200\n--5-- _ZdlPvm(0x200, 96)\n", calls[i]);
        parse_up_to(96, text);
        assert_int_equal(trace.warning_count, 0);
        assert_events("c0 c1 d1");
        parse_up_to(95, text);
        assert_events("c0");
    }
}

/* As valgrind 3.27 prints valloc, reallocarray and a resize to zero. */
static void results_that_stand_alone(void **state) {
    (void)state;
    const char *log = "--5--  = 0x7000\n"
                      "--5-- reallocarray(0x0,3,7) = 0x8000\n"
                      "--5--  = 0x8000\n"
                      "--5-- realloc(0x8000,0)realloc() with size 0\n"
                      "--5--  = 0x0\n"
                      "--5-- free(0x7000)\n";
    parse(log);
    assert_int_equal(trace.warning_count, 0);
    assert_events("c0 c1 d1 d0");
    parse_up_to(100, log);
    assert_int_equal(trace.skipped.unread_calls, 1);
    assert_events("c0 d0");
}

static void a_thread_switch_inside_a_call_loses_nothing(void **state) {
    (void)state;
    parse("--5-- malloc(8) = 0x10\n"
          "--5-- realloc(0x10,64)malloc(8)calloc(2,4) = 0x20\n"
          "--5-- free(0x20)\n"
          "--5--  = 0x30\n"
          "--5--  = 0x40\n"
          "--5-- free(0x40)\n"
          "--5-- free(0x30)\n");
    assert_int_equal(trace.warning_count + trace.skipped.failed_calls, 0);
    assert_events("c0 c1 d1 c2 d0 d2");
}

static void calls_that_are_not_understood_are_reported(void **state) {
    (void)state;
    parse("--5-- mallinfo()\n"
          "--5-- posix_memalign(al 64, size 9)\n"
          "--5-- arena_alloc(3, 8) = 0x20\n"
          "--5-- malloc(8) = 0x10\n");
    assert_int_equal(trace.skipped.unread_calls, 2);
    assert_non_null(strstr(trace.warnings[0], "t:2: heap calls that were not understood"));
    assert_events("c0");
}

/* Two surrogate pairs, half of one, and a letter past ASCII. */
static void ids_in_utf16_stay_distinct(void **state) {
    (void)state;
    static const uint16_t ids[][2] = {
        {0xd83d, 0xde00}, {0xd83d, 0xde01}, {0xd800, 'a'}, {0xe9, 'a'}};
    for (unsigned big = 0; big < 2; big++) {
        uint16_t units[64] = {0xfeff};
        size_t count = 1;
        for (size_t row = 0; row < HND_COUNT_OF(ids); row++) {
            for (const char *at = row ? "\ncreate," : "op,id\ncreate,"; *at; at++)
                units[count++] = (uint16_t)*at;
            units[count++] = ids[row][0];
            units[count++] = ids[row][1];
        }
        uint8_t bytes[sizeof units];
        for (size_t i = 0; i < 2 * count; i++)
            bytes[i] = (uint8_t)(units[i / 2] >> (i % 2 == big ? 0 : 8));
        assert_true(hnd_trace_parse(&trace, "t", bytes, 2 * count, NULL));
        assert_events("c0 c1 c2 c3");
    }
}

static void csv_reads_the_same_however_it_was_saved(void **state) {
    (void)state;
    const char *const forms[] = {
        "time,op,id\n0.5,create,a b\n1500.25,destroy,a b\n",
        "\xef\xbb\xbfID;Time;OP\r\na b;0,5;Create\r\n;;\r\n\r\na b;1.500,25;DESTROY\r\n",
        "Log of op and id\r\rtime\top\tid\r0,5\tcreate\ta b\r1 500,25\tdestroy\ta b\r",
        "\"time\" , op , id\n \"0.5\" , create , \"a b\" \n\"1,500.25\",destroy,  a b ,,\n",
        "note,time (ms),op,id\n\"two\n\"\"lines\"\"\",500,create,a b\n,1.50025e6,destroy,a b\n",
        "# run 7\ntime|op|id\n.5|create|a b\n# later\ntime|op|id\n1500.25|destroy|a b\n",
        "time  op  id\n0.5  create  \"a b\"\n1500.25 destroy \"a b\"\n",
    };
    for (size_t i = 0; i < HND_COUNT_OF(forms); i++) {
        parse(forms[i]);
        assert_int_equal(trace.warning_count, 0);
        assert_float_equal(trace.times[0], 0.5, 1e-6);
        assert_float_equal(trace.times[1], 1500.25, 1e-3);
        assert_events("c0 d0");
    }
}

static void faults_name_their_line_and_cause(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"", "t: no events"},
        {"op,id\n", "t: no events"},
        {"op,id\ndestroy,a\n", "t: no events"},
        {"==1== Memcheck\n", "t: no events: was valgrind run with"},
        {"\ncreate,a\n", "t:2: not a trace"},
        {"op,id,op\n", "t:1: the header names"},
        {"op,id\ncreate,a\nmake,b\n", "t:3: the op 'make'"},
        {"op,id\ncreate,a\ncreate,a\n", "t:3: 'a' is created while"},
        {"op,id\ncreate,\n", "t:2: the id is missing"},
        {"op,id\ncreate,\"a\ncreate,b\n", "t:2: a quote is never closed"},
        {"time,op,id\n0,5,create,a\n", "t:2: 4 fields under a header of 3"},
        {"time,op,id\nnan,create,a\n", "t:2: the time 'nan'"},
        {"time;op;id\n999.5;create;a\n1,000;create;b\n", "t:3: the time '1,000' is ambiguous"},
        {"--1-- malloc(x) = 0x10\n", "t:1: malformed arguments"},
        {"--1-- malloc(8) = 0xZ\n", "t:1: malformed result"},
        {"= Start\n+ 0x10\n", "t:2: expected"},
        {"= Start\n> 0x10 0x8\n", "t:2: a '>' line"},
        {"1\n1\n1\n1\na 0\n", "t:5: expected"},
    };
    for (size_t i = 0; i < HND_COUNT_OF(cases); i++) {
        assert_false(hnd_trace_parse(&trace, "t", cases[i][0], strlen(cases[i][0]), NULL));
        trace.error[strlen(cases[i][1])] = '\0';
        assert_string_equal(trace.error, cases[i][1]);
    }
}

static void a_last_line_cut_short_is_a_warning(void **state) {
    (void)state;
    const char *const cuts[] = {
        "op,id\ncreate,a\ndestr",      "op,id\ncreate,ab\ndestroy,a",
        "op,id\ncreate,a\ncreate,\"b", "--1-- malloc(8) = 0x10\n--1-- free(0x",
        "+ 0x10 0x8\n@ ./game:[0x",    "9\n1\n2\n1\na 0 8\na 1"};
    for (size_t i = 0; i < HND_COUNT_OF(cuts); i++) {
        parse(cuts[i]);
        assert_non_null(strstr(trace.warnings[0], "cut short"));
        assert_events("c0");
    }
}

static void a_line_past_the_limit_is_refused(void **state) {
    (void)state;
    static char text[HND_TRACE_MAX_LINE + 1];
    memset(text, 'x', sizeof text);
    assert_false(hnd_trace_parse(&trace, "t", text, sizeof text, NULL));
    assert_non_null(strstr(trace.error, "longer than the limit"));
}

/* The fuzz target aborts unless a damaged sample is refused or read consistently. */
static void damaged_samples_keep_the_fuzz_targets_rules(void **state) {
    (void)state;
    hnd_prng prng = {1};
    for (size_t i = 0; i < HND_COUNT_OF(samples); i++) {
        uint8_t sample[2048];
        uint8_t damaged[sizeof sample];
        FILE *file = fopen(samples[i], "rb");
        assert_non_null(file);
        uint32_t size = (uint32_t)fread(sample, 1, sizeof sample, file);
        fclose(file);
        for (uint32_t length = 0; length <= size; length++) {
            memcpy(damaged, sample, size);
            damaged[hnd_random_below(&prng, size)] = sample[hnd_random_below(&prng, size)];
            assert_int_equal(LLVMFuzzerTestOneInput(damaged, size), 0);
            assert_int_equal(LLVMFuzzerTestOneInput(sample, length), 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_tells_the_same_history),
        cmocka_unit_test(what_is_skipped_is_counted),
        cmocka_unit_test(the_filter_goes_by_a_blocks_first_size),
        cmocka_unit_test(each_process_is_its_own_heap),
        cmocka_unit_test(each_valgrind_versions_aligned_calls_give_their_size),
        cmocka_unit_test(results_that_stand_alone),
        cmocka_unit_test(a_thread_switch_inside_a_call_loses_nothing),
        cmocka_unit_test(calls_that_are_not_understood_are_reported),
        cmocka_unit_test(ids_in_utf16_stay_distinct),
        cmocka_unit_test(csv_reads_the_same_however_it_was_saved),
        cmocka_unit_test(faults_name_their_line_and_cause),
        cmocka_unit_test(a_last_line_cut_short_is_a_warning),
        cmocka_unit_test(a_line_past_the_limit_is_refused),
        cmocka_unit_test(damaged_samples_keep_the_fuzz_targets_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
