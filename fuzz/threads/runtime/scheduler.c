#include "threads/runtime/scheduler.h"

#include "host/cli.h"
#include "host/prng.h"
#include "threads/runtime/cxx.h"

#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 1 << 16 };

/* A thread spins once this many of its accesses in a row repeat earlier ones. Those are kept as
   bits of a hash, and forgotten before too many are set. */
enum { SPIN_ACCESSES = 8, RECENT_BITS = 4096, MOST_RECENT = RECENT_BITS / 8 };

/* No thread runs for longer while others could, even in a loop too long to be seen as a spin. */
enum { LONGEST_TURN = 100000 };

enum { UNWATCHED_ACCESSES = 20000 };

typedef struct {
    hnd_thread thread;
    enum { FINISHED, RUNNABLE, BLOCKED } state;
    const void *awaited;
    const char *awaited_name;
    uint32_t point, repeats, turn, recent_count;
    uint64_t recent[RECENT_BITS / 64];
    /* The C++ runtime's record of the exceptions in flight, which it keeps for each thread. */
    void *exceptions[2];
    char *stack;
    ucontext_t context;
} fiber;

static fiber fibers[HND_MAX_THREADS];
hnd_thread *hnd_self = &fibers[HND_MAIN_THREAD].thread;
bool hnd_overlapping;
uint64_t hnd_unwatched_until;

static hnd_run_settings settings = {.patience = UINT64_MAX};
static hnd_prng prng;
static ucontext_t outside;
static bool running;
static void (*main_body)(void), (*thread_body)(void);
static uint32_t worker_count;
static uint64_t calls, idle_accesses, last_place;
static void *cxx_exceptions;

static fiber *self(void) {
    return &fibers[hnd_self->index];
}

static uint64_t place_of(const void *pc) {
    return hnd_relative((uintptr_t)pc) * UINT64_C(0xbf58476d1ce4e5b9) >> 24;
}

static _Noreturn void leave(hnd_fault_kind kind, hnd_phrase text) {
    if (!running)
        hnd_die(HND_EXIT_FINDING, "while it was loaded: %s", text.text);
    hnd_observed.stop.kind = kind;
    hnd_observed.stop.text = text;
    setcontext(&outside);
    __builtin_unreachable();
}

void hnd_stop_run(hnd_fault_kind kind, hnd_phrase text, const char *did, const hnd_deed *other) {
    hnd_fault *stop = &hnd_observed.stop;
    if (other)
        stop->deeds[stop->deed_count++] = *other;
    if (did)
        stop->deeds[stop->deed_count++] = hnd_deed_now(did);
    leave(kind, text);
}

static _Noreturn void stop_stuck(hnd_fault_kind kind, const char *text) {
    hnd_fault *stop = &hnd_observed.stop;
    for (const fiber *each = fibers; each < fibers + HND_MAX_THREADS; each++) {
        const char *did = each->state == BLOCKED ? each->awaited_name : "spins";
        if (each->state != FINISHED && each->thread.in_call)
            stop->deeds[stop->deed_count++] = hnd_deed_of(&each->thread, did);
    }
    leave(kind, hnd_say("%s", text));
}

static void switch_to(fiber *next) {
    fiber *from = self();
    next->repeats = next->turn = 0;
    if (next == from)
        return;
    if (cxx_exceptions) {
        memcpy(from->exceptions, cxx_exceptions, sizeof from->exceptions);
        memcpy(cxx_exceptions, next->exceptions, sizeof next->exceptions);
    }
    hnd_self = &next->thread;
    last_place = ~last_place;
    swapcontext(&from->context, &next->context);
}

/* The other threads that can run, in turn from the present one. */
static uint32_t list_others(fiber **others) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < worker_count; i++) {
        fiber *each = &fibers[(hnd_self->index + i) % worker_count + 1];
        if (each != self() && each->state == RUNNABLE)
            others[count++] = each;
    }
    return count;
}

static uint32_t given_choice(hnd_choice_kind kind) {
    const hnd_schedule *given = settings.policy.given;
    for (const hnd_choice *each = given->choices; each < given->choices + given->count; each++)
        if (each->point + 1 == self()->point && each->step == hnd_self->step && each->kind == kind)
            return each->value;
    return 0;
}

static bool record_choice(hnd_choice_kind kind, uint32_t value) {
    hnd_schedule *schedule = &hnd_observed.schedule;
    if (schedule->count == HND_MAX_CHOICES)
        return false;
    schedule->choices[schedule->count++] =
        (hnd_choice){hnd_self->step, self()->point - 1, (uint8_t)kind, (uint8_t)value};
    return true;
}

static bool by_chance(uint32_t odds) {
    return odds && hnd_random_below(&prng, odds) == 0;
}

static bool wants_to_switch(void) {
    if (!hnd_self->in_call)
        return !(settings.policy.holds_up && hnd_observed.preemptions) && by_chance(4);
    return hnd_observed.preemptions < settings.policy.most_preemptions &&
           by_chance(settings.policy.preempt_odds);
}

/* A switching point. With a `reason` the thread gives way of its own accord. */
static void choose_thread(const char *reason) {
    const hnd_policy *policy = &settings.policy;
    self()->point++;
    hnd_observed.points++;
    uint32_t wanted = policy->given ? given_choice(HND_SWITCH) : 0;
    if (!reason && (policy->given ? !wanted : !wants_to_switch()))
        return;

    fiber *others[HND_MAX_THREADS];
    uint32_t count = list_others(others);
    if (!count && self()->state != RUNNABLE)
        stop_stuck(HND_DEADLOCK, "deadlock: every thread that has not finished is waiting");
    fiber *next = reason && count ? others[0] : self();
    if (!policy->given && count)
        wanted = others[hnd_random_below(&prng, count)]->thread.index;
    for (uint32_t i = 0; i < count; i++)
        if (others[i]->thread.index == wanted && others[i] != next &&
            record_choice(HND_SWITCH, wanted))
            next = others[i];
    if (next != self() && hnd_self->in_call) {
        hnd_observed.preemptions += !reason;
        hnd_add_note(hnd_deed_now(reason ? reason : "is preempted"), (hnd_deed){0});
    }
    switch_to(next);
}

uint32_t hnd_choose_older(uint32_t most) {
    uint32_t back = 0;
    if (settings.policy.given)
        back = given_choice(HND_READ_OLDER);
    else if (by_chance(settings.policy.older_odds))
        back = 1 + hnd_random_below(&prng, most);
    back = back < most ? back : most;
    if (!back || !record_choice(HND_READ_OLDER, back))
        return 0;
    hnd_observed.older_reads++;
    return back;
}

static void forget_recent(fiber *me) {
    if (me->recent_count)
        memset(me->recent, 0, sizeof me->recent);
    me->recent_count = 0;
}

static void watch_for_spin(fiber *me, uint64_t access) {
    uint64_t bit = (access * UINT64_C(0x9e3779b97f4a7c15) >> 32) % RECENT_BITS;
    if (me->recent[bit / 64] >> bit % 64 & 1) {
        me->repeats++;
        if (++idle_accesses > settings.patience)
            stop_stuck(HND_LIVELOCK, "livelock: the threads repeat the same accesses without end");
        return;
    }
    if (me->recent_count == MOST_RECENT)
        forget_recent(me);
    me->recent[bit / 64] |= UINT64_C(1) << bit % 64;
    me->recent_count++;
    me->repeats = 0;
    idle_accesses = 0;
}

static void tick(void) {
    hnd_view *view = &hnd_self->view;
    view->visible.ticks[hnd_self->index] = ++view->ordered.ticks[hnd_self->index];
}

void hnd_before_access(const void *pc, const volatile void *address, bool synchronises) {
    fiber *me = self();
    uint64_t place = place_of(pc);
    me->thread.pc = (uintptr_t)pc;
    hnd_observed.accesses++;
    watch_for_spin(me, place + hnd_relative((uintptr_t)address));
    if (!hnd_overlapping)
        return;
    hnd_observed.synchronised |= synchronises;
    bool is_local = (uintptr_t)address - (uintptr_t)me->stack < STACK_BYTES;
    /* Turns grow longer as the spinning goes on, so that two threads that only get in each other's
       way while they run in step are not taken for stuck. */
    if (me->repeats > SPIN_ACCESSES + idle_accesses / 8 || ++me->turn > LONGEST_TURN)
        choose_thread("loops");
    else if (synchronises || (settings.switch_at_every_access && !is_local))
        choose_thread(NULL);
    tick();
    if (settings.coverage)
        settings.coverage[(last_place / 2 ^ place) % HND_COVERAGE] = 1;
    last_place = place;
}

void hnd_yield(const void *pc) {
    hnd_self->pc = (uintptr_t)pc;
    hnd_observed.accesses++;
    watch_for_spin(self(), place_of(pc));
    /* For the same reason, only some yields are taken once the spinning has gone on for long. */
    if (hnd_overlapping && self()->repeats >= idle_accesses / 256)
        choose_thread("yields");
}

void hnd_between_calls(void) {
    if (hnd_overlapping)
        choose_thread(NULL);
    tick();
}

void hnd_wait(const void *object, const char *what) {
    self()->state = BLOCKED;
    self()->awaited = object;
    self()->awaited_name = what;
    choose_thread(what ? what : "waits");
    tick();
}

void hnd_wake(const void *object) {
    for (fiber *each = fibers + 1; each <= fibers + worker_count; each++)
        if (each->state == BLOCKED && each->awaited == object)
            each->state = RUNNABLE;
}

void hnd_begin_step(uint8_t step) {
    hnd_self->step = step;
    hnd_self->finished_calls = 0;
    self()->point = 0;
    hnd_between_calls();
}

uint64_t hnd_begin_pool_call(void) {
    forget_recent(self());
    hnd_self->in_call = true;
    hnd_self->pc = hnd_self->depth = 0;
    hnd_unwatched_until = hnd_observed.accesses + UNWATCHED_ACCESSES;
    calls++;
    return ++hnd_observed.time;
}

uint64_t hnd_end_pool_call(void) {
    hnd_self->in_call = false;
    hnd_self->finished_calls++;
    idle_accesses = 0;
    tick();
    return ++hnd_observed.time;
}

bool hnd_in_pool_call(void) {
    return running && hnd_self->in_call;
}

uint64_t hnd_calls_so_far(void) {
    return calls;
}

static void run_worker(void) {
    thread_body();
    self()->state = FINISHED;
    hnd_view_join(&fibers[HND_MAIN_THREAD].thread.view, &hnd_self->view);
    for (uint32_t i = 1; i <= worker_count; i++)
        if (fibers[i].state != FINISHED)
            choose_thread("ends");
    switch_to(&fibers[HND_MAIN_THREAD]);
}

static void run_main(void) {
    main_body();
    setcontext(&outside);
}

/* At an address of our choosing, since a pool may hash that of a local to tell threads apart. */
static char *map_stack(uint32_t index) {
    uintptr_t wish = (UINT64_C(0x21) << 32) + (uintptr_t)index * 2 * STACK_BYTES;
    char *stack = mmap((void *)wish, STACK_BYTES, // NOLINT(performance-no-int-to-ptr)
                       PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, GUARD_BYTES, PROT_NONE) != 0)
        hnd_die_of_no_memory();
    return stack;
}

static void start_fiber(uint32_t index, void (*entry)(void), const hnd_view *view) {
    fiber *each = &fibers[index];
    if (!each->stack) {
        each->stack = map_stack(index);
        getcontext(&each->context);
    }
    each->thread.index = (uint8_t)index;
    each->thread.in_call = false;
    each->thread.view = *view;
    each->thread.fenced = each->thread.unfenced = (hnd_view){0};
    each->state = RUNNABLE;
    each->repeats = each->turn = 0;
    memset(each->exceptions, 0, sizeof each->exceptions);
    each->context.uc_stack = (stack_t){.ss_sp = each->stack, .ss_size = STACK_BYTES};
    makecontext(&each->context, entry, 0);
}

void hnd_fork_and_join(uint32_t count, void (*body)(void)) {
    thread_body = body;
    worker_count = count;
    for (uint32_t i = 1; i <= count; i++)
        start_fiber(i, run_worker, &hnd_self->view);
    hnd_overlapping = true;
    if (count)
        switch_to(&fibers[1]);
    hnd_overlapping = false;
    worker_count = 0;
}

void hnd_run_fibers(const hnd_run_settings *wanted, void (*body)(void)) {
    if (!main_body)
        cxx_exceptions = hnd_cxx_exceptions();
    settings = *wanted;
    main_body = body;
    prng.state = settings.policy.seed;
    idle_accesses = last_place = 0;
    hnd_reset_observations(settings.traced);
    for (uint32_t i = 0; i < HND_MAX_THREADS; i++)
        fibers[i].state = FINISHED;
    start_fiber(HND_MAIN_THREAD, run_main, &(hnd_view){0});
    hnd_self = &fibers[HND_MAIN_THREAD].thread;
    running = true;
    swapcontext(&outside, &fibers[HND_MAIN_THREAD].context);
    running = hnd_overlapping = false;
    worker_count = 0;
    if (cxx_exceptions)
        memset(cxx_exceptions, 0, sizeof fibers->exceptions);
}
