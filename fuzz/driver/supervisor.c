#include "driver/supervisor.h"

#include "check/lockstep.h"
#include "check/sanitizer.h"
#include "host/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_SANITIZER = 99, EAGER_LEAK_SEARCHES = 4 };
enum { HANDLES_PER_ALLOWANCE = 2048, MOST_ALLOWANCES = 29 };

#define POLL_MS 10
/* A call that blocks uses no CPU, so it is given this many times as long by the clock. */
#define BLOCKED_FACTOR 2.0
/* A sanitizer waits on helper processes while it searches or reports. */
#define SANITIZER_SECONDS 120.0

static bool is_terse_child, searches_for_leaks;
/* In a child: its trial, and how many programs ended with more blocks from malloc than before. */
static hnd_trial *own_trial;
static uint64_t suspect_programs, searched_programs;

#if HND_HAS_ASAN
/* NOLINTBEGIN(bugprone-reserved-identifier) */
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);
void __asan_on_error(void);
void __ubsan_on_report(void);

const char *__asan_default_options(void) {
    return "exitcode=99:leak_check_at_exit=0:allocator_may_return_null=1:print_legend=0:"
           "quarantine_size_mb=32:malloc_context_size=8";
}

const char *__ubsan_default_options(void) {
    return "exitcode=99";
}

void __asan_on_error(void) {
    if (is_terse_child)
        _exit(EXIT_SANITIZER);
    if (own_trial)
        own_trial->in_sanitizer = true;
}

void __ubsan_on_report(void) {
    __asan_on_error();
}
/* NOLINTEND(bugprone-reserved-identifier) */
#endif

void *hnd_shared_new(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        hnd_die(HND_EXIT_MISSING_TOOL, "cannot map shared memory: %s", strerror(errno));
    return memory;
}

void hnd_shared_free(void *memory, size_t size) {
    munmap(memory, size);
}

static void become_child(int output, bool terse) {
    /* A pool's first printf would otherwise allocate this. */
    static char buffer[BUFSIZ];
    is_terse_child = terse;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int nothing = open("/dev/null", O_RDWR);
    if (nothing >= 0)
        dup2(nothing, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
}

typedef struct {
    hnd_trial *trial;
    hnd_timeouts timeouts;
    pid_t child;
    int output;
    size_t kept;
    /* When each counter was last seen to move. */
    uint64_t operations, programs;
    double cpu, cpu_at_call, cpu_at_program, waited_in_call;
} watchdog;

/* False at the end of the output. */
static bool keep_output(watchdog *watch) {
    char *text = watch->trial->output;
    if (watch->kept > HND_KEPT_OUTPUT * 3 / 4) {
        memmove(text, text + watch->kept - HND_KEPT_OUTPUT / 2, HND_KEPT_OUTPUT / 2);
        watch->kept = HND_KEPT_OUTPUT / 2;
    }
    ssize_t got = read(watch->output, text + watch->kept, HND_KEPT_OUTPUT - 1 - watch->kept);
    watch->kept += got > 0 ? (size_t)got : 0;
    text[watch->kept] = '\0';
    return got > 0 || (got < 0 && errno == EINTR);
}

static double cpu_seconds_of(pid_t child, double otherwise) {
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(child, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return otherwise;
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* As opposed to waiting for a core on a busy machine. */
static bool is_asleep(pid_t child) {
    char text[128] = {0};
    snprintf(text, sizeof text, "/proc/%ld/stat", (long)child);
    FILE *file = fopen(text, "r");
    if (!file)
        return true;
    const char *name_end = fgets(text, sizeof text, file) ? strrchr(text, ')') : NULL;
    fclose(file);
    return !name_end || (strncmp(name_end, ") R", 3) != 0 && strncmp(name_end, ") D", 3) != 0);
}

/* Polls the child once, and cuts a slow program short. */
static bool is_hung(watchdog *watch) {
    hnd_monitor *monitor = &watch->trial->monitor;
    double cpu = cpu_seconds_of(watch->child, watch->cpu + POLL_MS / 1e3);
    /* Polls are counted, not timed, so that being suspended is not taken for a hang. */
    if (cpu - watch->cpu < POLL_MS / 1e5 && is_asleep(watch->child))
        watch->waited_in_call += POLL_MS / 1e3;
    watch->cpu = cpu;
    if (monitor->tally.operations != watch->operations) {
        watch->operations = monitor->tally.operations;
        watch->cpu_at_call = cpu;
        watch->waited_in_call = 0;
    }
    if (monitor->tally.programs != watch->programs) {
        watch->programs = monitor->tally.programs;
        watch->cpu_at_program = cpu;
    }
    double *allowed = &watch->timeouts.program_seconds;
    if (*allowed > 0 && cpu - watch->cpu_at_program > *allowed &&
        monitor->cut_program != watch->programs) {
        monitor->cut_program = watch->programs;
        *allowed = *allowed / 4 + 0.05;
    }
    /* A long batch is many calls in one, and an honest pool may scan its slots in each. */
    uint32_t extra = monitor->now.length / HANDLES_PER_ALLOWANCE;
    if (watch->trial->in_sanitizer)
        return watch->waited_in_call + cpu - watch->cpu_at_call > SANITIZER_SECONDS;
    double allowances = 1 + (extra < MOST_ALLOWANCES ? extra : MOST_ALLOWANCES);
    return cpu - watch->cpu_at_call > allowances * watch->timeouts.call_seconds ||
           watch->waited_in_call > BLOCKED_FACTOR * watch->timeouts.call_seconds;
}

/* Returns the child's wait status, having killed it if it `*hung`. */
static int wait_for_child(watchdog *watch, void *context, bool *hung) {
    struct pollfd output = {.fd = watch->output, .events = POLLIN};
    struct rusage usage = {0};
    uint64_t last_poll = hnd_now_ns(), last_shown = last_poll;
    int status = 0;
    while (wait4(watch->child, &status, *hung ? 0 : WNOHANG, &usage) == 0) {
        if (output.fd < 0)
            nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
        else if (poll(&output, 1, POLL_MS) > 0 && !keep_output(watch))
            output.fd = -1;
        uint64_t now = hnd_now_ns();
        if (now - last_poll >= POLL_MS * UINT64_C(1000000)) {
            last_poll = now;
            *hung = is_hung(watch) && kill(watch->child, SIGKILL) == 0;
        }
        if (watch->timeouts.show_progress && now - last_shown >= 1000000000u) {
            last_shown = now;
            watch->timeouts.show_progress(&watch->trial->monitor, context);
        }
    }
    for (int reads = 0; reads < 64 && poll(&output, 1, 0) > 0 && keep_output(watch); reads++)
        continue;
    watch->trial->cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                                (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    return status;
}

static hnd_phrase describe_exit(const hnd_trial *trial, int status) {
    const char *summary = strstr(trial->output, "SUMMARY: ");
    if (summary) {
        summary += strlen("SUMMARY: ");
        return hnd_say("was stopped by %.*s", (int)strcspn(summary, "\n"), summary);
    }
    if (WIFSIGNALED(status))
        return hnd_say("crashed (%s)", strsignal(WTERMSIG(status)));
    return hnd_say("exited the process with code %d", WEXITSTATUS(status));
}

bool hnd_supervise(hnd_trial *trial, hnd_timeouts timeouts,
                   void (*work)(hnd_monitor *monitor, void *context), void *context) {
    hnd_monitor *monitor = &trial->monitor;
    monitor->finding.found = trial->finished = trial->in_sanitizer = false;
    trial->output[0] = '\0';
    int ends[2];
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL);
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        hnd_die(HND_EXIT_MISSING_TOOL, "cannot start a process: %s", strerror(errno));
    if (child == 0) {
        close(ends[0]);
        own_trial = trial;
        become_child(ends[1], timeouts.terse);
        work(monitor, context);
        fflush(stdout);
        trial->finished = true;
        _exit(0);
    }
    close(ends[1]);
    watchdog watch = {.trial = trial, .timeouts = timeouts, .child = child, .output = ends[0]};
    bool hung = false;
    int status = wait_for_child(&watch, context, &hung);
    close(ends[0]);
    if (!trial->finished)
        hnd_fail(monitor, hung ? HND_RULE_NO_HANG : HND_RULE_NO_CRASH, hnd_say("the call returns"),
                 hung ? hnd_say("hung for more than %g s", timeouts.call_seconds)
                      : describe_exit(trial, status));
    return !monitor->finding.found;
}

bool hnd_search_for_leaks(hnd_monitor *monitor) {
    if (!searches_for_leaks || searched_programs == suspect_programs)
        return true;
    searched_programs = suspect_programs;
    own_trial->in_sanitizer = true;
    bool leaked = hnd_has_leaked();
    own_trial->in_sanitizer = false;
    if (leaked)
        hnd_fail(monitor, HND_RULE_MEMORY, hnd_say("every block is given back"),
                 hnd_say("leaked memory from malloc"));
    return !leaked;
}

bool hnd_run_watching_malloc(const hnd_program *program, const hnd_impl *impl,
                             hnd_monitor *monitor) {
    hnd_malloc_counts before = hnd_mallocs;
    if (!hnd_run_program(program, impl, monitor))
        return false;
    if (hnd_mallocs.allocations - before.allocations <= hnd_mallocs.frees - before.frees)
        return true;
    /* An honest global cache also grows, and the search is slow, so it backs off. */
    suspect_programs++;
    bool put_off =
        suspect_programs > EAGER_LEAK_SEARCHES && suspect_programs & (suspect_programs - 1);
    return put_off || hnd_search_for_leaks(monitor);
}

typedef struct {
    const hnd_program *program;
    const hnd_impl *impl;
} program_job;

static void run_job(hnd_monitor *monitor, void *context) {
    const program_job *job = context;
    hnd_run_watching_malloc(job->program, job->impl, monitor);
}

bool hnd_try_program(hnd_trial *trial, hnd_timeouts timeouts, const hnd_program *program,
                     const hnd_impl *impl, const hnd_question *watched) {
    memset(&trial->monitor, 0, sizeof trial->monitor);
    trial->monitor.logging = watched != NULL;
    if (watched)
        trial->monitor.watched = *watched;
    return hnd_supervise(trial, timeouts, run_job, &(program_job){program, impl});
}

static void expect_no_leak(hnd_monitor *monitor, void *context) {
    (void)context;
    own_trial->in_sanitizer = true;
    monitor->finding.found = hnd_has_leaked();
}

bool hnd_enable_leak_search(void) {
    /* The search needs ptrace, which a container or a debugger can take away. */
    hnd_trial *trial = hnd_shared_new(sizeof *trial);
    hnd_timeouts timeouts = {.call_seconds = HND_HANG_SECONDS};
    searches_for_leaks = HND_HAS_ASAN && hnd_supervise(trial, timeouts, expect_no_leak, NULL);
    hnd_shared_free(trial, sizeof *trial);
    return searches_for_leaks;
}
