#include "check/lockstep.h"

#include "check/run.h"
#include "host/cli.h"

#include <stdlib.h>

static const hnd_answer done = {.form = HND_ANSWER_DONE};

static void run_batch(hnd_run *run, hnd_pool *pool, const hnd_step *step, const hnd_step *end) {
    hnd_batch batch = {.offset = step->offset};
    for (const hnd_step *item = step + 1; item < end; item++)
        batch.length += (size_t)item->n;
    hnd_ref *refs = hnd_calloc_or_die(batch.length, sizeof *refs), *next = refs;
    for (const hnd_step *item = step + 1; item < end; item++) {
        for (uint32_t i = 0; i < item->n; i++, next++) {
            *next = item->ref;
            next->object += i;
        }
    }
    batch.refs = refs;
    if (step->kind == HND_STEP_DESTROY_MANY) {
        hnd_check_destroy_many(run, pool, batch);
    } else {
        hnd_check_resolve_many(run, pool, batch);
        run->answer = done;
    }
    free(refs);
}

static void audit_and_close(hnd_run *run, hnd_pool *pool) {
    hnd_audit(run, pool);
    hnd_check_close(run, pool);
}

static hnd_answer run_on_pool(hnd_run *run, hnd_pool *pool, const hnd_step *step,
                              const hnd_step *end) {
    switch (step->kind) {
    case HND_STEP_CLOSE:
        audit_and_close(run, pool);
        return done;
    case HND_STEP_CREATE:
        hnd_check_create(run, pool, run->named);
        break;
    case HND_STEP_DESTROY:
        hnd_check_destroy(run, pool, step->ref, NULL);
        break;
    case HND_STEP_RESOLVE:
        hnd_check_resolve(run, pool, step->ref, NULL);
        break;
    case HND_STEP_COUNT:
        hnd_check_count(run, pool);
        break;
    case HND_STEP_LIST:
        hnd_check_list(run, pool, (size_t)step->n, step->offset);
        break;
    case HND_STEP_CLEAR:
        hnd_check_clear(run, pool);
        return done;
    case HND_STEP_CREATE_MANY:
        return hnd_number_answer(
            hnd_check_create_many(run, pool, run->named, (size_t)step->n, step->offset));
    case HND_STEP_FILL:
        return hnd_number_answer(hnd_fill(run, pool, (uint32_t)step->n));
    case HND_STEP_DRAIN:
        return hnd_number_answer(hnd_drain(run, pool, step->n, step->manner));
    case HND_STEP_CHURN:
        return hnd_number_answer(hnd_churn(run, pool, step->n, step->manner));
    case HND_STEP_PROBE:
        hnd_probe(run, pool, step->ref.object, NULL);
        return run->answer.form == HND_NOT_ASKED ? run->answer : done;
    case HND_STEP_AUDIT:
        hnd_audit(run, pool);
        return done;
    default:
        run_batch(run, pool, step, end);
    }
    return run->answer;
}

static hnd_answer run_step(hnd_run *run, const hnd_step *step, const hnd_step *end) {
    run->answer = (hnd_answer){.form = HND_NOT_ASKED};
    if (!hnd_step_has(step, HND_HAS_POOL)) {
        hnd_heap_fail(&run->heap, step->kind == HND_STEP_HEAL ? 0 : step->n,
                      step->kind == HND_STEP_FAIL_FROM);
        return hnd_promises(run->impl, HND_USES_ALLOCATOR) ? done : run->answer;
    }
    if (step->kind == HND_STEP_OPEN)
        hnd_check_open(run, step);
    else if (run->pools[step->pool])
        return run_on_pool(run, run->pools[step->pool], step, end);
    return run->answer;
}

static void start_step(hnd_monitor *monitor, size_t index) {
    monitor->now.step = (uint32_t)index;
    monitor->now.round = 0;
}

bool hnd_run_program(const hnd_program *program, const hnd_impl *impl, hnd_monitor *monitor) {
    hnd_count_mallocs();
    monitor->finding.found = false;
    monitor->tally.programs++;
    hnd_run run = {.impl = impl, .monitor = monitor, .heap = {.impl = impl, .monitor = monitor}};
    run.objects = hnd_calloc_or_die(program->objects, sizeof *run.objects);

    for (size_t index = 0, next = 0; index < program->count && !hnd_stopped(&run); index = next) {
        next = hnd_program_next(program, index);
        start_step(monitor, index);
        hnd_answer answer = run_step(&run, &program->steps[index], program->steps + next);
        if (monitor->logging && index < HND_LOGGED_STEPS)
            monitor->step_answers[index] = answer;
        run.named += hnd_step_objects(&program->steps[index]);
    }
    start_step(monitor, program->count);
    for (size_t pool = 0; pool < HND_MAX_POOLS; pool++)
        if (run.pools[pool])
            audit_and_close(&run, run.pools[pool]);

    monitor->tally.cut_short += monitor->cut_program == monitor->tally.programs;
    hnd_reach(&run, HND_RULE_NO_CRASH);
    hnd_reach(&run, HND_RULE_NO_HANG);
    hnd_free_pools(&run);
    hnd_heap_free(&run.heap);
    free(run.objects);
    return !monitor->finding.found;
}
