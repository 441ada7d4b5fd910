#include "check/lockstep.h"

#include "check/batches.h"
#include "check/calls.h"
#include "check/churn.h"
#include "check/pools.h"
#include "check/sweeps.h"

#include <stdlib.h>

static hnd_handler *handler_for(const hnd_impl *impl, hnd_step_kind kind) {
    switch (kind) {
#define STEP(constant, word, operands, needs, handler) \
    case HND_STEP_##constant:                          \
        return (needs) ? (handler) : NULL;
#include "program/steps.def" /* NOLINT(bugprone-branch-clone) */
    case HND_STEP_ITEM:
        break;
    }
    return NULL;
}

void hnd_start_run(hnd_run *run, const hnd_impl *impl, hnd_monitor *monitor) {
    hnd_count_mallocs();
    monitor->finding.found = false;
    monitor->tally.programs++;
    monitor->now.step = 0;
    *run = (hnd_run){.impl = impl,
                     .monitor = monitor,
                     .heap = hnd_heap_new(impl, monitor),
                     .ruling.tally = &monitor->tally};
}

bool hnd_run_step(hnd_run *run, const hnd_step *step) {
    hnd_monitor *monitor = run->monitor;
    hnd_handler *handler = handler_for(run->impl, step->kind);
    bool needs_pool = hnd_step_has(step, HND_HAS_POOL) && step->kind != HND_STEP_OPEN;
    hnd_pool *pool = needs_pool ? run->pools[step->pool] : NULL;
    monitor->now.round = 0;
    run->answer = (hnd_answer){.form = HND_NOT_ASKED};
    if (handler && (pool || !needs_pool) && !hnd_stopped(run))
        handler(run, pool, step);
    if (monitor->logging && monitor->now.step < HND_LOGGED_STEPS)
        monitor->step_answers[monitor->now.step] = run->answer;
    for (uint32_t end = run->named + hnd_step_objects(step); run->named < end; run->named++) {
        run->makers = hnd_make_room(run->makers, run->named, &run->maker_room, 1);
        run->makers[run->named] = pool ? (uint8_t)pool->model.owner : 0;
    }
    monitor->now.step++;
    return !hnd_stopped(run);
}

bool hnd_finish_run(hnd_run *run) {
    hnd_tally *tally = &run->monitor->tally;
    run->monitor->now.round = 0;
    for (size_t letter = 0; letter < HND_MAX_POOLS; letter++)
        if (run->pools[letter])
            hnd_step_close(run, run->pools[letter], NULL);
    tally->cut_short += run->monitor->cut_program == tally->programs;
    tally->reached[HND_RULE_NO_CRASH] = tally->reached[HND_RULE_NO_HANG] = true;
    for (hnd_pool **pool = run->opened + 1; pool <= run->opened + run->openings; pool++) {
        if (*pool) {
            hnd_model_free(&(*pool)->model);
            hnd_guarded_free(&(*pool)->config);
        }
        free(*pool);
    }
    hnd_heap_free(&run->heap);
    free(run->makers);
    return !run->monitor->finding.found;
}

bool hnd_run_program(const hnd_program *program, const hnd_impl *impl, hnd_monitor *monitor) {
    hnd_run run;
    hnd_start_run(&run, impl, monitor);
    for (size_t index = 0, next = 0; index < program->count && !hnd_stopped(&run); index = next) {
        next = hnd_program_next(program, index);
        run.items_end = program->steps + next;
        monitor->now.step = (uint32_t)index;
        hnd_run_step(&run, &program->steps[index]);
    }
    monitor->now.step = (uint32_t)program->count;
    return hnd_finish_run(&run);
}
