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
        cmocka_unit_test(csv_reads_the_same_however_it_was_saved),
        cmocka_unit_test(faults_name_their_line_and_cause),
        cmocka_unit_test(a_last_line_cut_short_is_a_warning),
        cmocka_unit_test(a_line_past_the_limit_is_refused),
        cmocka_unit_test(damaged_samples_keep_the_fuzz_targets_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
