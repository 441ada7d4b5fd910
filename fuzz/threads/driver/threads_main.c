/* hnd-threads: checks, replays and infers what one implementation allows its callers' threads. */
#include "host/answer.h"
#include "host/cli.h"
#include "host/options.h"
#include "threads/driver/infer.h"
#include "threads/driver/report.h"
#include "threads/driver/stress.h"
#include "threads/program/text.h"
#include "threads/runtime/runtime.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static const char usage[] =
    "usage: hnd-threads --impl SPEC [--name NAME] [--out DIR] [--seed N] [--schedules N]\n"
    "                   [--time SECONDS] [--stress] [--declaration JSON] [MODE]\n"
    "  (no mode)      random programs under random schedules, or on real threads with --stress\n"
    "  --replay FILE  a text program under its own schedule, and then under others\n"
    "  --bytes FILE   an engine's input\n"
    "  --infer        which calls may overlap\n"
    "Without --stress, SPEC is a module of the threads flavour. --out shrinks and saves a "
    "finding.\n"
    "--declaration overrides the module's own, with keys of `list --json`.\n";

enum { MOST_FILE_BYTES = 1 << 20 };

static const char *spec, *declaration;
static const char *module;

static uint32_t bits_named(const json_t *names, const char *(*name_of)(uint32_t)) {
    uint32_t bits = 0;
    for (uint32_t bit = 1; name_of(bit); bit <<= 1)
        for (size_t i = 0; i < json_array_size(names); i++) {
            const char *name = json_string_value(json_array_get(names, i));
            bits |= name && strcmp(name, name_of(bit)) == 0 ? bit : 0;
        }
    return bits;
}

static uint64_t number_in(const json_t *object, const char *key, uint64_t otherwise) {
    const json_t *value = json_object_get(object, key);
    if (json_is_string(value))
        return strtoull(json_string_value(value), NULL, 10);
    /* A number too large for jansson's integers would have been refused. */
    return value ? (uint64_t)json_integer_value(value) : otherwise;
}

static void override(hnd_impl *impl) {
    json_error_t error;
    json_t *object = json_loads(declaration, 0, &error);
    if (!object)
        hnd_die(HND_EXIT_BAD_INPUT, "--declaration: %s", error.text);
#define READ(field) impl->field = (__typeof__(impl->field))number_in(object, #field, impl->field);
    HND_NUMBER_FIELDS(READ)
#undef READ
    if (json_object_get(object, "promises"))
        impl->promises = bits_named(json_object_get(object, "promises"), hnd_promise_name);
    if (json_object_get(object, "overlaps"))
        impl->overlaps = bits_named(json_object_get(object, "overlaps"), hnd_overlap_name);
    json_decref(object);
}

static const hnd_impl *load(void) {
    static hnd_roster roster = {.modules_only = true};
    static hnd_impl impl;
    hnd_roster_add_or_die(&roster, spec);
    if (roster.count != 1)
        hnd_die(HND_EXIT_BAD_INPUT, "%s has several implementations: pick one with :NAME", spec);
    impl = *roster.entries->impl;
    module = roster.entries->file;
    if (declaration)
        override(&impl);
    return &impl;
}

/* With a zero byte after it. */
static char *read_file(const char *path, size_t *size) {
    static char content[MOST_FILE_BYTES + 1];
    FILE *file = fopen(path, "rb");
    *size = file ? fread(content, 1, sizeof content, file) : 0;
    if (!file || ferror(file))
        hnd_die(HND_EXIT_BAD_INPUT, "%s: %s", path, strerror(errno));
    if (*size > MOST_FILE_BYTES)
        hnd_die(HND_EXIT_BAD_INPUT, "%s: a threaded program's file holds at most 1 MiB", path);
    fclose(file);
    return content;
}

static hnd_threaded_program read_program(const char *path, const char *shown_path) {
    hnd_threaded_program program;
    hnd_phrase cause;
    size_t size = 0;
    char *text = read_file(path, &size);
    if (strlen(text) != size)
        hnd_die(HND_EXIT_BAD_INPUT, "%s: a text program holds no zero byte", shown_path);
    size_t line = hnd_parse_threaded_program(text, &program, &cause);
    if (line)
        hnd_die(HND_EXIT_BAD_INPUT, "%s:%zu: %s", shown_path, line, cause.text);
    return program;
}

static void run_bytes(const char *path, const hnd_search *search, hnd_findings *findings) {
    hnd_threaded_program program;
    hnd_policy policy;
    size_t size = 0;
    const uint8_t *bytes = (const uint8_t *)read_file(path, &size);
    hnd_decode_threaded_program(bytes, size, search->impl, &search->edges, &program, &policy);
    hnd_try_schedule(&program, search->impl, policy, findings);
}

static double all_cpu_seconds(void) {
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    return hnd_cpu_seconds() + (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
           (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e6;
}

/* Without the module's destructors, which would meet whatever state the last run left. */
static _Noreturn void finish(json_t *answer) {
    json_object_set_new(answer, "seconds", json_real(all_cpu_seconds()));
    hnd_write_answer(answer);
    fflush(stdout);
    _exit(HND_EXIT_OK);
}

int main(int argc, char **argv) {
    static hnd_findings findings;
    static hnd_threaded_program only;
    hnd_search search = {.prng = {1}, .most_schedules = 100000, .most_seconds = 3};
    hnd_reporting how = {.name = "the pool", .origin = "a random threaded program"};
    const char *replay = NULL, *shown_path = NULL, *bytes = NULL;
    bool infer = false;
    const hnd_option options[] = {{"impl", .text = &spec},
                                  {"name", .text = &how.name},
                                  {"out", .text = &how.out},
                                  {"seed", .u64 = &search.prng.state},
                                  {"schedules", .u64 = &search.most_schedules},
                                  {"time", .real = &search.most_seconds, .least = 0.001},
                                  {"stress", .flag = &how.stressed},
                                  {"declaration", .text = &declaration},
                                  {"replay", .text = &replay},
                                  {"replay-name", .text = &shown_path},
                                  {"bytes", .text = &bytes},
                                  {"infer", .flag = &infer},
                                  {0}};
    hnd_parse_options(argc, argv, options, 0, usage);
    if (!spec || (how.stressed && (infer || bytes)))
        hnd_die(HND_EXIT_BAD_INPUT, "give one --impl, and --stress with no mode but --replay");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_IGN);
    how.shrink = how.out;
    if (replay) {
        how.origin = shown_path ? shown_path : replay;
        only = read_program(replay, how.origin);
        search.only = &only;
    }

    if (how.stressed) {
        hnd_stress(&search, load, &findings);
        how.impl = load();
    } else {
        how.impl = search.impl = load();
        how.module = module;
        hnd_catch_crashes();
        search.edges = hnd_prepare_scheduling(search.impl);
    }
    if (infer)
        finish(hnd_infer_overlaps(&search, &how));
    if (bytes) {
        how.origin = "the fuzzer";
        run_bytes(bytes, &search, &findings);
    } else if (!how.stressed) {
        /* A change to the code moves its switching points, so the saved schedule is not enough. */
        hnd_policy saved = {.given = &only.schedule};
        if ((!replay || hnd_try_schedule(&only, search.impl, saved, &findings)) &&
            !hnd_search_schedules(&search, &findings) && replay)
            how.origin = "another schedule of the same program";
    }
    json_t *answer = hnd_report_threads(&how, &findings);
    if (replay)
        json_object_set_new(
            answer, "unsafe_steps",
            json_integer((int)only.count - __builtin_popcount(hnd_safe_steps(&only, how.impl))));
    finish(answer);
}
