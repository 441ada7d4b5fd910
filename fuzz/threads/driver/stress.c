#include "threads/driver/stress.h"

#include "host/cli.h"
#include "threads/driver/interrupt.h"

#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { RUNS_A_PROGRAM = 24, MOST_FILLED = 300, POLL_MICROSECONDS = 20000, HANG_SECONDS = 5 };
enum { HOLD_POLLS = 4 };

/* A busy machine stretches a run's CPU seconds, but no further than this. */
enum { MOST_WALL_SECONDS_A_CPU_SECOND = 4 };

/* Shared with the parent, which watches the time for signs of life. */
static struct {
    hnd_findings findings;
    _Atomic uint64_t time;
    bool finished;
} * shared;

static const hnd_impl *impl;
static uint32_t thread_count;
static _Atomic uint32_t arrived, finished_steps, may_exit, handed_over;
/* A byte for each kind of call: how many are in progress. */
static _Atomic uint32_t inside;
static _Thread_local hnd_prng jitter;

/* In half the runs one thread goes first, and one of its calls is held up while the others run. */
static struct {
    bool planned;
    uint8_t step;
    uint32_t thread, calls_before, instructions;
    _Atomic uint32_t others_may_start;
} held;
static _Thread_local bool in_held_step;

static void spin(uint32_t *spins) {
    if (++*spins > 200)
        sched_yield();
}

static void wait_until(const _Atomic uint32_t *counter, uint32_t least) {
    for (uint32_t spins = 0; *counter < least;)
        spin(&spins);
}

/* Freed memory is overwritten, so that a use of it is more likely to give a wrong answer. */
static void *resize(void *context, void *block, size_t old_size, size_t new_size) {
    (void)context;
    void *moved = new_size ? malloc(new_size) : NULL;
    if (new_size && !moved)
        hnd_die_of_no_memory();
    if (moved)
        memset(moved, 0xa5, new_size);
    if (moved && block)
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
    if (block)
        explicit_bzero(block, old_size);
    free(block);
    if (jitter.state && hnd_random_below(&jitter, 2))
        sched_yield();
    return moved;
}

static void begin_step(uint8_t step) {
    in_held_step = held.planned && step == held.step;
    for (volatile uint32_t delay = hnd_random_below(&jitter, 64); delay; delay = delay - 1)
        ;
}

static void hand_over(uint8_t step) {
    handed_over |= 1u << step;
}

static void receive(uint8_t step) {
    for (uint32_t spins = 0; !(handed_over >> step & 1);) {
        held.others_may_start = 1;
        spin(&spins);
    }
}

static uint64_t enter(hnd_call_kind kind) {
    uint32_t barred = 0, spins = 0;
    for (hnd_call_kind other = 0; other < HND_CALL_KINDS; other++)
        barred |= impl->overlaps & hnd_overlap_of(kind, other) ? 0 : 0xffu << 8 * other;
    for (uint32_t now = inside;
         barred &&
         (now & barred || !atomic_compare_exchange_weak(&inside, &now, now + (1u << 8 * kind)));
         now = inside)
        spin(&spins);
    uint64_t time = ++shared->time;
    if (in_held_step && held.calls_before-- == 0)
        hnd_interrupt_after(held.instructions);
    return time;
}

/* Until the others have finished, or have stopped to wait for this thread. */
static void hold_up(void) {
    held.others_may_start = 1;
    for (uint32_t idle = 0; idle < HOLD_POLLS && finished_steps + 1 < thread_count; idle++) {
        uint64_t before = shared->time;
        nanosleep(&(struct timespec){0, 1000}, NULL);
        idle = shared->time == before ? idle : 0;
    }
}

static void plan_hold_up(hnd_prng *prng, const hnd_threaded_program *program) {
    held.step = (uint8_t)hnd_random_below(prng, program->count);
    held.thread = program->steps[held.step].thread;
    held.planned = held.thread != HND_MAIN_THREAD && hnd_random_below(prng, 2);
    held.calls_before = hnd_random_below(prng, 4) == 0;
    held.instructions = 1 + hnd_random_below(prng, 64u << hnd_random_below(prng, 3));
    held.others_may_start = !held.planned;
}

static uint64_t leave(hnd_call_kind kind) {
    hnd_cancel_interrupt();
    uint64_t time = ++shared->time;
    for (hnd_call_kind other = 0; other < HND_CALL_KINDS; other++)
        if (!(impl->overlaps & hnd_overlap_of(kind, other))) {
            inside -= 1u << 8 * kind;
            break;
        }
    return time;
}

static void use_slot(uint32_t slot) {
    (void)slot;
}

static void *run_thread(void *argument) {
    uint32_t thread = *(const uint32_t *)argument;
    jitter.state = hnd_mix(shared->time + thread);
    arrived++;
    wait_until(&arrived, thread_count);
    wait_until(&held.others_may_start, thread != held.thread);
    hnd_take_steps(thread);
    held.others_may_start = 1;
    finished_steps++;
    wait_until(&may_exit, thread);
    return NULL;
}

/* Unless any calls may overlap, the threads exit one by one, since destructors give slots back. */
static void fork_and_join(uint32_t count) {
    static const uint32_t numbers[HND_MAX_THREADS] = {0, 1, 2, 3, 4};
    pthread_t threads[HND_MAX_THREADS];
    thread_count = count;
    arrived = finished_steps = 0;
    may_exit = impl->overlaps == HND_ANY_OVERLAP ? count : 0;
    for (uint32_t i = 1; i <= count; i++)
        if (pthread_create(&threads[i], NULL, run_thread, (void *)&numbers[i]) != 0)
            hnd_die(HND_EXIT_MISSING_TOOL, "cannot start a thread");
    while (!may_exit && finished_steps < count)
        usleep(10);
    for (uint32_t i = 1; i <= count; i++) {
        may_exit++;
        pthread_join(threads[i], NULL);
    }
}

static const hnd_stage stage = {{resize, NULL}, fork_and_join, begin_step, hand_over,
                                receive,        enter,         leave,      use_slot};

static hnd_threaded_program next_program(hnd_search *search) {
    static const hnd_edges usual_edges = {8, {0, 2, 4, 8, 16, 32, 64, 256}};
    if (search->only)
        return *search->only;
    hnd_threaded_program program;
    do
        program = hnd_random_threaded_program(&search->prng, impl, &usual_edges);
    while (program.filled > MOST_FILLED);
    program.refill = program.refill < MOST_FILLED ? program.refill : MOST_FILLED;
    return program;
}

static void run_programs(hnd_search *search, hnd_findings *findings) {
    uint64_t deadline =
        hnd_now_ns() + (uint64_t)(search->most_seconds * MOST_WALL_SECONDS_A_CPU_SECOND * 1e9);
    while (findings->schedules < search->most_schedules &&
           hnd_cpu_seconds() < search->most_seconds && hnd_now_ns() < deadline) {
        if (findings->schedules++ % RUNS_A_PROGRAM == 0) {
            findings->program = next_program(search);
            findings->programs = search->only ? 1 : findings->programs + 1;
        }
        handed_over = 0;
        plan_hold_up(&search->prng, &findings->program);
        hnd_execute(&findings->program, impl, &stage, &findings->result);
        findings->tested |= hnd_overlaps_in(&findings->result.history, true);
        if (findings->result.failed)
            return;
    }
}

static void fail(hnd_result *result, hnd_rule rule, hnd_fault_kind kind, hnd_phrase text) {
    result->failed = true;
    result->ruling.rule = rule;
    result->fault = (hnd_fault){.kind = kind, .text = text};
}

/* The wait status, or -1 after a hang. Counting polls leaves out any time spent suspended. */
static int watch(pid_t child) {
    int status = 0;
    uint64_t last_time = 0, idle_polls = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        usleep(POLL_MICROSECONDS);
        idle_polls = shared->time == last_time ? idle_polls + 1 : 0;
        last_time = shared->time;
        if (idle_polls * POLL_MICROSECONDS > HANG_SECONDS * 1000000) {
            kill(child, SIGKILL);
            waitpid(child, &status, 0);
            return -1;
        }
    }
    return status;
}

bool hnd_stress(hnd_search *search, hnd_loader *load, hnd_findings *findings) {
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t parent = getpid(), child = shared == MAP_FAILED ? -1 : fork();
    if (child < 0)
        hnd_die(HND_EXIT_MISSING_TOOL, "cannot start a process");
    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
            _exit(HND_EXIT_MISSING_TOOL);
        impl = load();
        hnd_on_interrupt(hold_up);
        mallopt(M_PERTURB, 0x5a);
        run_programs(search, &shared->findings);
        shared->finished = true;
        _exit(HND_EXIT_OK);
    }
    int status = watch(child);
    *findings = shared->findings;
    /* hnd_die has left its cause in a file, and the failure is not the pool's. */
    char cause[PATH_MAX];
    snprintf(cause, sizeof cause, "%s.cause", hnd_answer_path ? hnd_answer_path : "");
    if (status != -1 && !shared->finished && hnd_answer_path && access(cause, F_OK) == 0)
        _exit(WEXITSTATUS(status));
    if (status == -1)
        fail(&findings->result, HND_RULE_NO_HANG, HND_ENDLESS_CALL,
             hnd_say("no call began or returned for %d s", HANG_SECONDS));
    else if (WIFSIGNALED(status))
        fail(&findings->result, HND_RULE_NO_CRASH, HND_CRASH,
             hnd_say("a crash: %s", strsignal(WTERMSIG(status))));
    else if (!shared->finished)
        fail(&findings->result, HND_RULE_NO_CRASH, HND_CRASH,
             hnd_say("it exits with code %d", WEXITSTATUS(status)));
    munmap(shared, sizeof *shared);
    return !findings->result.failed;
}
