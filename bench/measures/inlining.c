/* While a loop makes one operation, the rest of the plug-in's code is not executable. So a call
 * into it faults, and the handler counts that and lets the call go on. A disassembly could not
 * tell a call that every operation makes from one that grows a table now and then.
 */
#include "measures/inlining.h"

#include "host/cli.h"

#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_RANGES = 1024, TRIALS = 64 };

/* The handler has no argument for these. */
static struct { uintptr_t start, end; } ranges[MAX_RANGES];
static size_t range_count, own_libraries;
static volatile sig_atomic_t left_the_loop;

static int count_library(struct dl_phdr_info *library, size_t size, void *count) {
    (void)library, (void)size;
    ++*(size_t *)count;
    return 0;
}

void hnd_note_own_libraries(void) {
    dl_iterate_phdr(count_library, &own_libraries);
}

static bool is_runtime(const char *path) {
    static const char *const runtimes[] = {"/libstdc++.", "/libc++.", "/libc++abi.", "/libgcc_s.",
                                           "/libatomic.", "/libm.",   "/libpthread."};
    for (size_t i = 0; i < HND_COUNT_OF(runtimes); i++)
        if (strstr(path, runtimes[i]))
            return true;
    return false;
}

static void add_range(uintptr_t start, uintptr_t end) {
    if (start < end && range_count < MAX_RANGES) {
        ranges[range_count].start = start & -(uintptr_t)sysconf(_SC_PAGESIZE);
        ranges[range_count++].end = end;
    }
}

typedef struct {
    const hnd_inline_loops *loops;
    size_t libraries_seen;
} code_search;

static int add_code_of(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    code_search *search = context;
    if (search->libraries_seen++ < own_libraries || is_runtime(library->dlpi_name))
        return 0;
    uintptr_t loops_start = (uintptr_t)search->loops->start;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        uintptr_t start = library->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (start <= loops_start && loops_start < end) {
            add_range(start, loops_start);
            start = (uintptr_t)search->loops->end;
        }
        add_range(start, end);
    }
    return 0;
}

static void protect(int protection) {
    for (size_t i = 0; i < range_count; i++)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        if (mprotect((void *)ranges[i].start, ranges[i].end - ranges[i].start, protection) != 0)
            _exit(HND_EXIT_MISSING_TOOL);
}

static void on_fault(int number, siginfo_t *fault, void *context) {
    (void)context;
    uintptr_t address = (uintptr_t)fault->si_addr;
    for (size_t i = 0; i < range_count; i++)
        if (ranges[i].start <= address && address < ranges[i].end) {
            left_the_loop = true;
            protect(PROT_READ | PROT_EXEC);
            return;
        }
    signal(number, SIG_DFL);
}

/* Every loop that makes each call. */
typedef enum {
    CREATE,
    REPLAYED_CREATE,
    RESOLVE,
    SUM,
    WALK,
    REPLAYED_RESOLVE,
    DESTROY,
    REPLAYED_DESTROY,
    CREATE_AT,
    LOOP_COUNT
} loop_kind;

static void replay_one(hnd_subject *subject, hnd_event_kind kind, void *handle) {
    hnd_event step = hnd_event_of(kind, 0);
    hnd_handle wide = hnd_array_get(handle, subject->impl->handle_bytes, 0);
    hnd_subject_replay(subject, HND_MODE_INLINE, &(hnd_replay){.steps = &step, .count = 1}, &wide);
    hnd_array_put(handle, subject->impl->handle_bytes, 0, wide);
}

/* Whether one operation of this loop leaves it. `slot` is the handle's, if it is alive. */
static bool leaves(hnd_subject *subject, loop_kind loop, void *handle, uint32_t slot) {
    uint32_t width = subject->impl->handle_bytes, first_link = 0;
    /* A walk reads the link at its slot, so the array of links is made to have the handle there. */
    subject->bodies = (void *)((uintptr_t)handle - 2 * (uintptr_t)slot * width); /* NOLINT */
    left_the_loop = false;
    protect(PROT_READ);
    if (loop == CREATE)
        hnd_subject_create(subject, HND_MODE_INLINE, handle, 1);
    else if (loop == RESOLVE)
        hnd_subject_resolve(subject, HND_MODE_INLINE, handle, &slot, 1);
    else if (loop == SUM)
        hnd_subject_sum(subject, HND_MODE_INLINE, handle, 1);
    else if (loop == WALK)
        hnd_subject_walk(subject, HND_MODE_INLINE, hnd_array_get(handle, width, 0), &first_link, 1);
    else if (loop == DESTROY)
        hnd_subject_destroy(subject, HND_MODE_INLINE, handle, 1);
    else if (loop == CREATE_AT)
        hnd_subject_create_at(subject, HND_MODE_INLINE, handle, 1);
    else
        replay_one(subject,
                   loop == REPLAYED_CREATE    ? HND_EVENT_CREATE
                   : loop == REPLAYED_DESTROY ? HND_EVENT_DESTROY
                                              : HND_EVENT_RESOLVE,
                   handle);
    protect(PROT_READ | PROT_EXEC);
    subject->bodies = NULL;
    return left_the_loop;
}

static uint32_t objects_that_fit(const hnd_subject *subject) {
    uint32_t count = TRIALS;
    while (count > 1 && !hnd_subject_fits(&(hnd_subject){.impl = subject->impl}, count))
        count /= 2;
    return count;
}

unsigned hnd_find_inlined_calls(hnd_subject *subject) {
    if (!subject->inlined)
        return 0;
    dl_iterate_phdr(add_code_of, &(code_search){.loops = subject->inlined});
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);

    uint32_t count = objects_that_fit(subject), departures[LOOP_COUNT] = {0};
    hnd_handle handles[TRIALS] = {{0}};
    if (!hnd_subject_open(subject, count, true) ||
        !hnd_subject_create(subject, HND_MODE_SINGLE, handles, count))
        return 0;
    /* Each object is looked up and replaced twice, in a pool that has stopped growing. */
    static const loop_kind order[] = {
        RESOLVE, SUM, WALK, REPLAYED_RESOLVE, DESTROY, CREATE, REPLAYED_DESTROY, REPLAYED_CREATE};
    uint32_t tried = 0;
    for (; tried < count && !subject->stopped; tried++) {
        void *handle = hnd_subject_at(subject, handles, tried);
        uint32_t slot = hnd_subject_sum(subject, HND_MODE_SINGLE, handle, 1);
        subject->placement = tried % HND_PLACEMENTS;
        for (size_t i = 0; i < HND_COUNT_OF(order) && !subject->stopped; i++)
            departures[order[i]] += leaves(subject, order[i], handle, slot);
    }
    bool loads = !subject->stopped && subject->impl->create_at;
    hnd_subject_close_pool(subject);
    loads = loads && hnd_subject_open(subject, count, true);
    for (uint32_t i = 0; loads && i < count; i++)
        departures[CREATE_AT] += leaves(subject, CREATE_AT, hnd_subject_at(subject, handles, i), 0);
    hnd_subject_close_pool(subject);

    unsigned inlined =
        HND_CALLS_CREATE | HND_CALLS_DESTROY | HND_CALLS_RESOLVE | HND_CALLS_CREATE_AT;
    for (loop_kind loop = 0; loop < LOOP_COUNT; loop++)
        if (2 * departures[loop] > tried)
            inlined &= ~(unsigned)(loop <= REPLAYED_CREATE    ? HND_CALLS_CREATE
                                   : loop <= REPLAYED_RESOLVE ? HND_CALLS_RESOLVE
                                   : loop <= REPLAYED_DESTROY ? HND_CALLS_DESTROY
                                                              : HND_CALLS_CREATE_AT);
    return inlined;
}
