/* hnd-bench: one round of some workloads at one size, or on one trace. */
#include "host/allocator.h"
#include "host/cli.h"
#include "host/roster.h"
#include "measures/process.h"
#include "round.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char usage[] =
    "usage: hnd-bench --out FOLDER --impl SPEC... (--size N --workload NAME... | --trace FILE) "
    "[--mode single|batch] [--seed N] [--slices N] [--spawns N] [--lookups N] [--payload BYTES] "
    "[--lifetime NAME] [--simulate | --count]";

enum { MOST_A_FRAME = 1 << 24, MOST_PAYLOAD = 1 << 16, UNSET = -1 };

typedef struct {
    hnd_roster roster;
    const char *out;
    const char *trace;
    uint32_t workloads;
    bool modes[HND_MODE_COUNT];
    int64_t spawns, lookups, payload;
    hnd_lifetime lifetime;
    bool simulate, count;
} options;

static uint32_t workload_bit(const char *name) {
    for (size_t i = 0; hnd_workload_at(i); i++)
        if (strcmp(hnd_workload_at(i)->name, name) == 0)
            return 1u << i;
    hnd_die(HND_EXIT_BAD_INPUT, "there is no workload named '%s'", name);
}

static hnd_mode mode_named(const char *name) {
    for (int mode = 0; mode < HND_MODE_COUNT; mode++)
        if (strcmp(hnd_mode_names[mode], name) == 0)
            return (hnd_mode)mode;
    hnd_die(HND_EXIT_BAD_INPUT, "there is no mode named '%s'", name);
}

static void parse(int argc, char **argv, options *given, hnd_round *round) {
    for (int i = 1; i < argc; i++) {
        const char *option = argv[i];
        if (strcmp(option, "--out") == 0)
            given->out = hnd_option_text(argc, argv, &i);
        else if (strcmp(option, "--impl") == 0)
            hnd_roster_add_or_die(&given->roster, hnd_option_text(argc, argv, &i));
        else if (strcmp(option, "--size") == 0)
            round->stage.size = (uint32_t)hnd_option_integer(argc, argv, &i, 1, HND_MAX_SIZE);
        else if (strcmp(option, "--workload") == 0)
            given->workloads |= workload_bit(hnd_option_text(argc, argv, &i));
        else if (strcmp(option, "--trace") == 0)
            given->trace = hnd_option_text(argc, argv, &i);
        else if (strcmp(option, "--mode") == 0)
            given->modes[mode_named(hnd_option_text(argc, argv, &i))] = true;
        else if (strcmp(option, "--seed") == 0)
            round->seed = hnd_option_integer(argc, argv, &i, 0, UINT64_MAX);
        else if (strcmp(option, "--slices") == 0)
            round->slices = (uint32_t)hnd_option_integer(argc, argv, &i, 1, 1000);
        else if (strcmp(option, "--spawns") == 0)
            given->spawns = (int64_t)hnd_option_integer(argc, argv, &i, 0, MOST_A_FRAME);
        else if (strcmp(option, "--lookups") == 0)
            given->lookups = (int64_t)hnd_option_integer(argc, argv, &i, 0, MOST_A_FRAME);
        else if (strcmp(option, "--payload") == 0)
            given->payload = (int64_t)hnd_option_integer(argc, argv, &i, 0, MOST_PAYLOAD);
        else if (strcmp(option, "--lifetime") == 0) {
            if (!hnd_lifetime_named(hnd_option_text(argc, argv, &i), &given->lifetime))
                hnd_die(HND_EXIT_BAD_INPUT, "there is no lifetime pattern named '%s'", argv[i]);
        } else if (strcmp(option, "--simulate") == 0)
            given->simulate = true;
        else if (strcmp(option, "--count") == 0)
            given->count = true;
        else
            hnd_die(HND_EXIT_BAD_INPUT, "%s", usage);
    }
    bool synthetic = round->stage.size && given->workloads &&
                     !(given->workloads & workload_bit(hnd_trace_replay.name));
    if (!given->out || !given->roster.count || synthetic == (given->trace != NULL))
        hnd_die(HND_EXIT_BAD_INPUT, "%s", usage);
    if (!given->modes[HND_MODE_SINGLE] && !given->modes[HND_MODE_BATCH])
        given->modes[HND_MODE_SINGLE] = given->modes[HND_MODE_BATCH] = true;
}

static hnd_frame_shape frame_shape(const options *given, uint32_t size) {
    hnd_frame_shape shape = hnd_default_frame(size);
    shape.lifetime = given->lifetime;
    shape.spawns = given->spawns == UNSET ? shape.spawns : (uint32_t)given->spawns;
    shape.lookups = given->lookups == UNSET ? shape.lookups : (uint32_t)given->lookups;
    shape.payload = given->payload == UNSET ? shape.payload : (uint32_t)given->payload;
    if (!(given->workloads & workload_bit(hnd_frame.name)))
        return (hnd_frame_shape){0};
    if (shape.spawns > size || shape.spawns + shape.lookups == 0)
        hnd_die(HND_EXIT_BAD_INPUT, "a frame needs something to do, and at most %u spawns",
                (unsigned)size);
    return shape;
}

static void load_trace(options *given, hnd_stage *stage) {
    static hnd_trace trace;
    hnd_trace_load_or_die(&trace, given->trace, NULL);
    stage->trace = hnd_replay_plan(&trace);
    hnd_trace_free(&trace);
    stage->size = stage->trace.cells;
    given->workloads = workload_bit(hnd_trace_replay.name);
}

static const char *output_path(const options *given, const char *name) {
    static char path[4096];
    if (snprintf(path, sizeof path, "%s/%s", given->out, name) >= (int)sizeof path)
        hnd_die(HND_EXIT_BAD_INPUT, "the output folder's name is too long");
    return path;
}

static _Noreturn void cannot_write(const options *given) {
    hnd_die(HND_EXIT_BAD_INPUT, "cannot write in %s: %s", given->out, strerror(errno));
}

/* A shared mapping reaches its file however the process ends. */
static uint32_t *map_suspect(const options *given) {
    int file = open(output_path(given, "suspect"), O_RDWR | O_CREAT | O_TRUNC, 0666);
    uint32_t nobody = 0;
    if (file < 0 || write(file, &nobody, sizeof nobody) != (ssize_t)sizeof nobody)
        cannot_write(given);
    void *mapped = mmap(NULL, sizeof nobody, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        cannot_write(given);
    close(file);
    return mapped;
}

static void add_subjects(const hnd_roster *roster, hnd_round *round) {
    round->subject_count = (uint32_t)roster->count;
    round->subjects = hnd_calloc_or_die(roster->count, sizeof *round->subjects);
    for (size_t i = 0; i < roster->count; i++)
        round->subjects[i] = (hnd_subject){
            .impl = roster->entries[i].impl,
            .is_floor = strcmp(roster->entries[i].name, "floor") == 0,
            .allocator = hnd_system_allocator(),
        };
}

int main(int argc, char **argv) {
    static options given = {
        .roster.modules_only = true, .spawns = UNSET, .lookups = UNSET, .payload = UNSET};
    static hnd_round round;
    hnd_steady_malloc();
    /* A file that cannot grow is a failed write, not a crash to blame on a pool. */
    signal(SIGXFSZ, SIG_IGN);
    parse(argc, argv, &given, &round);
    if (given.trace)
        load_trace(&given, &round.stage);
    round.stage.frame = frame_shape(&given, round.stage.size);
    if (given.simulate && !hnd_stopwatch_simulate(&round.stage.watch))
        hnd_die(HND_EXIT_MISSING_TOOL, "--simulate needs callgrind, and its header at build time");
    if (given.count && !hnd_stopwatch_count(&round.stage.watch, true))
        hnd_die(HND_EXIT_MISSING_TOOL, "the kernel grants no hardware counters (%s)",
                strerror(errno));

    add_subjects(&given.roster, &round);
    round.suspect = map_suspect(&given);
    hnd_round_begin(&round);
    for (size_t i = 0; hnd_workload_at(i); i++)
        if (given.workloads & 1u << i)
            hnd_round_add(&round, hnd_workload_at(i), given.modes);
    if (round.step_count == 0)
        hnd_die(HND_EXIT_BAD_INPUT, "these workloads have no batch mode");
    for (size_t i = 0; i < round.step_count; i++) {
        char name[64];
        hnd_step_name(&round.steps[i], name, sizeof name);
        hnd_shim_add(name, hnd_round_step, &round, i);
    }

    bool written = hnd_shim_run(output_path(&given, "benchmark.json"));
    json_t *notes = json_incref(round.notes);
    hnd_round_end(&round);
    /* Written last: with no complaint, its presence says that the round ended well. */
    if (!written || json_dump_file(notes, output_path(&given, "notes.json"), JSON_COMPACT) != 0)
        cannot_write(&given);
    json_decref(notes);
    free(round.subjects);
    /* Modules still have their destructors to run. */
    hnd_watchdog(0, 1);
    return HND_EXIT_OK;
}
