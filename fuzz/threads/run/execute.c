#include "threads/run/execute.h"

#include "host/cli.h"
#include "host/handle_array.h"
#include "threads/program/text.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    hnd_handle handle;
    uint32_t slot;
    bool was_made;
    /* The step that creates it, plus one; 0 for the fill. */
    uint8_t maker;
} known_object;

enum { MOST_NAMED = HND_MAX_FILL + HND_MAX_THREAD_STEPS * HND_BATCH };

/* One execution at a time. While threads overlap, each writes only to its own steps' records. */
static struct {
    const hnd_threaded_program *program;
    const hnd_impl *impl;
    const hnd_stage *stage;
    hnd_result *result;
    void *pool;
    uint32_t safe_steps;
    hnd_model model;
    hnd_tally tally;
    known_object objects[MOST_NAMED];
} run;

hnd_phrase hnd_say_call(const hnd_call *call) {
    hnd_phrase text = hnd_say("%s", hnd_call_word(call->kind, call->length));
    for (uint32_t i = 0; i < call->length; i++)
        text = hnd_say("%s @%" PRIu32, text.text, call->objects[i]);
    return text;
}

static void call_batch(hnd_call *call) {
    const hnd_impl *impl = run.impl;
    hnd_handle array[HND_BATCH];
    for (uint32_t i = 0; i < call->length; i++)
        hnd_array_put(array, impl->handle_bytes, i, call->handles[i]);
    size_t done = 0;
    if (call->kind == HND_RESOLVES)
        impl->resolve_many(run.pool, array, call->slots, call->length);
    else if (call->kind == HND_DESTROYS)
        done = impl->destroy_many(run.pool, array, call->length);
    else
        done = impl->create_many(run.pool, array, call->length);
    call->done = done < call->length ? (uint32_t)done : call->length;
    for (uint32_t i = 0; call->kind == HND_CREATES && i < call->done; i++)
        call->handles[i] = hnd_array_get(array, impl->handle_bytes, i);
}

static void make_call(hnd_call *call) {
    call->start = run.stage->enter(call->kind);
    if (call->length > 1)
        call_batch(call);
    else if (call->kind == HND_RESOLVES)
        call->slots[0] = run.impl->resolve(run.pool, call->handles[0]);
    else if (call->kind == HND_DESTROYS)
        call->status = run.impl->destroy(run.pool, call->handles[0]);
    else
        call->status = run.impl->create(run.pool, call->handles);
    call->end = run.stage->leave(call->kind);
    if (call->length == 1)
        call->done = call->kind != HND_RESOLVES && call->status == HND_OK;
}

/* As a caller would: it resolves each new handle and writes its data into that slot. */
static void create(hnd_call *calls) {
    hnd_call *call = calls;
    make_call(call);
    for (uint32_t i = 0; i < call->done; i++) {
        hnd_call *resolve = &calls[1 + i];
        *resolve = (hnd_call){call->thread, HND_RESOLVES, 1, .objects = {call->objects[i]},
                              .handles = {call->handles[i]}};
        make_call(resolve);
        call->slots[i] = resolve->slots[0];
        if (call->slots[i] != HND_NO_SLOT)
            run.stage->use_slot(call->slots[i]);
    }
}

static void remember(const hnd_call *call) {
    for (uint32_t i = 0; i < call->done; i++) {
        known_object *object = &run.objects[call->objects[i]];
        object->handle = call->handles[i];
        object->slot = call->slots[i];
        object->was_made = true;
    }
}

/* False if an object was never made. */
static bool fetch_handles(hnd_call *call) {
    for (uint32_t i = 0; i < call->length; i++) {
        const known_object *object = &run.objects[call->objects[i]];
        if (object->maker && run.safe_steps >> (object->maker - 1) & 1)
            run.stage->receive(object->maker - 1);
        if (!object->was_made)
            return false;
        call->handles[i] = object->handle;
    }
    return true;
}

static void take_step(uint8_t index) {
    const hnd_thread_step *step = &run.program->steps[index];
    hnd_call *call = run.result->history.calls[index];
    *call = (hnd_call){step->thread, step->kind, step->length,
                       .objects = {step->objects[0], step->objects[1]}};
    run.stage->begin_step(index);
    if (step->kind == HND_CREATES) {
        create(call);
        remember(call);
        run.stage->hand_over(index);
    } else if (fetch_handles(call)) {
        /* Only a thread that alone destroys an object may touch its data first. */
        for (uint32_t i = 0; step->kind == HND_DESTROYS && i < step->length; i++)
            if (hnd_count_destroys(run.program, step->objects[i], run.safe_steps) == 1)
                run.stage->use_slot(run.objects[step->objects[i]].slot);
        make_call(call);
    }
}

void hnd_take_steps(uint32_t thread) {
    for (uint8_t i = 0; i < run.program->count; i++)
        if (run.program->steps[i].thread == thread && run.safe_steps >> i & 1)
            take_step(i);
}

static bool blame(hnd_phrase call) {
    run.result->failed = true;
    run.result->blamed = call;
    return false;
}

static bool judge(const hnd_call *call) {
    return hnd_judge_call(&run.model, call, 0, call->status, &run.result->ruling) ||
           blame(hnd_say_call(call));
}

static bool judge_steps(uint32_t first, uint32_t end, uint32_t threads) {
    hnd_result *result = run.result;
    const hnd_call *call = NULL;
    return hnd_explain_history(&run.model, &result->history, first, end, threads, &result->ruling,
                               &call) ||
           blame(hnd_say("%s's %s", hnd_thread_name(call->thread), hnd_say_call(call).text));
}

static bool open_pool(void) {
    hnd_config config = hnd_threaded_config(run.program, run.impl);
    config.allocator = run.stage->allocator;
    hnd_model_free(&run.model);
    run.model = hnd_model_new(run.impl, &config, 0);
    run.stage->enter(HND_CREATES);
    hnd_outcome outcome = {.status = run.impl->open(&config, &run.pool)};
    run.stage->leave(HND_CREATES);
    if (!hnd_judge_open(&run.model, &outcome, &run.result->ruling))
        return blame(hnd_say("open"));
    return outcome.status == HND_OK;
}

/* Until one fails. Returns how many were made. */
static uint32_t create_alone(uint32_t first, uint64_t count) {
    for (uint32_t made = 0;; made++) {
        hnd_call calls[2] = {{HND_MAIN_THREAD, HND_CREATES, 1, .objects = {first + made}}};
        if (made == count)
            return made;
        create(calls);
        if (run.result->phase == HND_FILLING)
            remember(calls);
        if (!judge(calls) || !calls->done)
            return made;
    }
}

static bool prepare(uint32_t *main_steps) {
    const hnd_threaded_program *program = run.program;
    memset(run.objects, 0, hnd_count_objects(program) * sizeof *run.objects);
    for (uint8_t i = 0; i < program->count; i++)
        for (uint32_t j = 0; program->steps[i].kind == HND_CREATES && j < program->steps[i].length;
             j++)
            run.objects[program->steps[i].objects[j]].maker = i + 1;
    create_alone(0, program->filled);
    if (run.result->failed)
        return false;
    hnd_take_steps(HND_MAIN_THREAD);
    while (*main_steps < program->count && !program->steps[*main_steps].thread)
        ++*main_steps;
    return !*main_steps || judge_steps(0, *main_steps, 1);
}

static bool resolve_all(bool only_dead) {
    uint32_t objects = hnd_count_objects(run.program);
    for (uint32_t number = 0; number < objects; number++) {
        const hnd_object *object = hnd_model_object(&run.model, number);
        if (!object || (only_dead && object->life == HND_LIVE) ||
            hnd_expect(&run.model, object->handle, object).demand == HND_DO_NOT_SEND)
            continue;
        hnd_call call = {HND_MAIN_THREAD, HND_RESOLVES, 1, .objects = {number},
                         .handles = {object->handle}};
        make_call(&call);
        if (!judge(&call))
            return false;
    }
    return true;
}

static bool check_count(void) {
    if (!run.impl->count)
        return true;
    run.stage->enter(HND_RESOLVES);
    size_t count = run.impl->count(run.pool);
    run.stage->leave(HND_RESOLVES);
    return hnd_judge_count(&run.model, count, &run.result->ruling) || blame(hnd_say("count"));
}

static bool check_list(void) {
    static hnd_handle handles[MOST_NAMED + 1];
    if (!run.impl->list)
        return true;
    size_t room = run.model.live + 1;
    run.stage->enter(HND_RESOLVES);
    size_t written = run.impl->list(run.pool, handles, room);
    run.stage->leave(HND_RESOLVES);
    return hnd_judge_list(&run.model, room, handles, written, &run.result->ruling) ||
           blame(hnd_say("list"));
}

/* Enough creates to use every slot that should be free, and one more. A lost slot then shows as an
   early HND_FULL, or as a slot above the bound. */
static bool refill(void) {
    const hnd_model *model = &run.model;
    const hnd_impl *impl = run.impl;
    uint64_t slots = model->peak + impl->spare_slots;
    if (hnd_promises(impl, HND_FIXED_CAPACITY))
        slots = model->capacity;
    else if (impl->max_slots && impl->max_slots <= HND_MAX_FILL)
        slots = impl->max_slots;
    uint64_t wanted = slots + 1 - model->live - model->retired;
    run.result->refilled =
        create_alone(hnd_count_objects(run.program),
                     wanted < run.program->refill ? wanted : run.program->refill);
    return !run.result->failed && resolve_all(true) && check_count();
}

void hnd_execute(const hnd_threaded_program *program, const hnd_impl *impl, const hnd_stage *stage,
                 hnd_result *result) {
    run.program = program;
    run.impl = impl;
    run.stage = stage;
    run.result = result;
    run.safe_steps = hnd_safe_steps(program, impl);
    result->failed = false;
    result->fault.kind = HND_NO_FAULT;
    result->ruling.tally = &run.tally;
    result->refilled = 0;
    memset(&result->history, 0, sizeof result->history);

    uint32_t main_steps = 0, threads = hnd_count_threads(program);
    result->phase = HND_OPENING;
    if (!open_pool())
        return;
    result->phase = HND_FILLING;
    if (!prepare(&main_steps))
        return;
    /* While others free slots, the main thread's cache may hold higher ones, to issue later. */
    run.model.peak += impl->cached_slots;
    result->phase = HND_OVERLAPPING;
    stage->fork_and_join(threads);
    if (!judge_steps(main_steps, program->count, threads + 1))
        return;
    result->phase = HND_AUDITING;
    if (!resolve_all(false) || !check_count() || !check_list())
        return;
    result->phase = HND_REFILLING;
    if (!refill())
        return;
    result->phase = HND_CLOSING;
    stage->enter(HND_DESTROYS);
    impl->close(run.pool);
    stage->leave(HND_DESTROYS);
}
