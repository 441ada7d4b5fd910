#include "driver/suite.h"

#include "driver/findings.h"
#include "driver/verdicts.h"
#include "host/cli.h"
#include "host/prng.h"
#include "program/compose.h"
#include "program/directed.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { RANDOM_PROGRAMS = 1000, HISTORY = 256, QUIET_FAILURES = 4 };
enum { RANDOM = 1000, SOAK };

/* In CPU seconds. They only bind on a slow implementation, and the verdict then says so. */
#define PROGRAM_SECONDS 2.5
#define FAMILY_SECONDS 2.5
#define SOAK_SECONDS 300.0

/* A directed family's number, RANDOM or SOAK, and the program's number in it. */
typedef struct {
    uint32_t family, index;
} program_id;

/* In shared memory, so that the programs before a crash can be written again. */
typedef struct {
    const hnd_session *session;
    const hnd_entry *entry;
    program_id history[HISTORY];
    uint64_t started;
    unsigned seconds_shown;
} suite;

static bool write_program(const suite *check, program_id at, hnd_program *program) {
    const hnd_impl *impl = check->entry->impl;
    if (at.family == RANDOM)
        hnd_random_program(program, hnd_mix(check->session->seed) + at.index,
                           impl->only_capacity <= 8192 ? impl->only_capacity : 0);
    else if (at.family == SOAK)
        hnd_soak_program(program, impl);
    else
        return hnd_directed_family(at.family)->write(program, impl, at.index);
    return true;
}

/* False at a finding, or past the family's end. */
static bool run_numbered(suite *check, program_id at, hnd_monitor *monitor) {
    hnd_program program = {0};
    bool goes_on = write_program(check, at, &program);
    if (goes_on && program.count) {
        check->history[check->started++ % HISTORY] = at;
        goes_on = hnd_run_watching_malloc(&program, check->entry->impl, monitor);
    }
    hnd_program_free(&program);
    return goes_on;
}

static double cpu_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* Each family that runs out of time halves what the later ones get. */
static bool is_out_of_time(hnd_monitor *monitor, double start) {
    bool out = cpu_seconds() - start > FAMILY_SECONDS / (double)(1 + monitor->tally.cut_short);
    monitor->tally.cut_short += out;
    return out;
}

static void run_family(suite *check, uint32_t family, hnd_monitor *monitor) {
    double start = cpu_seconds();
    uint64_t injected = monitor->tally.failures_injected;
    unsigned quiet = 0;
    for (program_id at = {family, 0}; quiet < QUIET_FAILURES && run_numbered(check, at, monitor);
         at.index++) {
        if (hnd_directed_family(family)->follows_allocations)
            quiet = monitor->tally.failures_injected == injected ? quiet + 1 : 0;
        injected = monitor->tally.failures_injected;
        /* A family of a few long programs is paced by the supervisor instead. */
        if (at.index >= 8 && is_out_of_time(monitor, start))
            break;
    }
}

static void run_random(suite *check, hnd_monitor *monitor) {
    double seconds = check->session->seconds / (double)check->session->roster.count;
    double start = cpu_seconds();
    uint64_t deadline = hnd_now_ns() + (uint64_t)(seconds * 1e9);
    for (program_id at = {RANDOM, 0}; run_numbered(check, at, monitor); at.index++)
        if (seconds > 0 ? hnd_now_ns() >= deadline
                        : at.index + 1 == RANDOM_PROGRAMS || is_out_of_time(monitor, start))
            break;
}

static void run_suite(hnd_monitor *monitor, void *check) {
    for (uint32_t family = 0; hnd_directed_family(family) && !monitor->finding.found; family++)
        run_family(check, family, monitor);
    if (!monitor->finding.found)
        run_random(check, monitor);
    if (!monitor->finding.found)
        hnd_search_for_leaks(monitor);
}

static void run_soak(hnd_monitor *monitor, void *check) {
    run_numbered(check, (program_id){SOAK, 0}, monitor);
}

static void show_soak(const hnd_monitor *monitor, void *context) {
    suite *check = context;
    bool live = isatty(STDERR_FILENO);
    if (live || ++check->seconds_shown % 5 == 0)
        fprintf(stderr, "%s: soak, %4.0f of 4295 million cycles%c", check->entry->name,
                (double)monitor->now.round / 1e6, live ? '\r' : '\n');
}

/* The last `count` programs as one. */
static hnd_program recent_programs(const suite *check, uint64_t count) {
    hnd_program joined = {0};
    for (uint64_t i = check->started - count; i < check->started; i++) {
        hnd_program program = {0};
        write_program(check, check->history[i % HISTORY], &program);
        hnd_program_join(&joined, &program);
        hnd_program_free(&program);
    }
    return joined;
}

/* A pool with global state may fail only after earlier programs, so the last 1, 2, 4... are tried
   in a new process. If none of these fails, `program` is the last one and the result is false. */
static bool isolate(const suite *check, hnd_program *program, hnd_trial *trial) {
    hnd_trial *again = hnd_shared_new(sizeof *again);
    hnd_timeouts timeouts = {
        .call_seconds = 0.5, .program_seconds = PROGRAM_SECONDS, .terse = true};
    bool recurs = false;
    for (uint64_t count = 1; !recurs && count <= HISTORY && count < 2 * check->started;
         count *= 2) {
        *program = recent_programs(check, count < check->started ? count : check->started);
        recurs = !hnd_try_program(again, timeouts, program, check->entry->impl, NULL);
        if (!recurs)
            hnd_program_free(program);
        else if (count > 1)
            trial->monitor.finding = again->monitor.finding;
    }
    if (!recurs)
        *program = recent_programs(check, 1);
    hnd_shared_free(again, sizeof *again);
    return recurs;
}

static void report(hnd_session *session, size_t subject, const suite *check, hnd_trial *trial) {
    program_id at = check->history[(check->started - 1) % HISTORY];
    hnd_phrase origin = hnd_say("the soak");
    if (at.family == RANDOM)
        origin = hnd_say("random program %" PRIu32 " of seed %" PRIu64, at.index, session->seed);
    else if (at.family != SOAK)
        origin = hnd_say("a directed program (%s)", hnd_directed_family(at.family)->title);
    hnd_program program = {0};
    if (at.family == SOAK)
        write_program(check, at, &program);
    else if (!isolate(check, &program, trial))
        origin = hnd_say("%s; it does not recur in a new process, so repeat the whole check",
                         origin.text);
    hnd_report_finding(session, subject, &program, trial, origin.text, true);
    hnd_program_free(&program);
}

static void run_stage(hnd_session *session, size_t subject, hnd_timeouts timeouts,
                      void (*work)(hnd_monitor *monitor, void *context)) {
    suite *check = hnd_shared_new(sizeof *check);
    hnd_trial *trial = hnd_shared_new(sizeof *trial);
    check->session = session;
    check->entry = &session->roster.entries[subject];
    bool passed = hnd_supervise(trial, timeouts, work, check);
    hnd_add_trial(&session->verdicts[subject], trial);
    if (timeouts.show_progress && isatty(STDERR_FILENO))
        fputc('\n', stderr);
    if (!passed)
        report(session, subject, check, trial);
    hnd_shared_free(trial, sizeof *trial);
    hnd_shared_free(check, sizeof *check);
}

void hnd_check_subject(hnd_session *session, size_t subject) {
    const hnd_verdict *verdict = &session->verdicts[subject];
    hnd_timeouts timeouts = {.call_seconds = HND_HANG_SECONDS, .program_seconds = PROGRAM_SECONDS};
    run_stage(session, subject, timeouts, run_suite);
    /* A soak has nothing to add once a slot has been seen to wrap or to retire. */
    bool worn_out = verdict->tally.aliased || verdict->tally.reached[HND_RULE_LIFETIMES];
    if (session->soak && !verdict->report && !worn_out) {
        timeouts.program_seconds = SOAK_SECONDS;
        timeouts.show_progress = show_soak;
        run_stage(session, subject, timeouts, run_soak);
    }
    hnd_print_verdict(session, subject);
}
