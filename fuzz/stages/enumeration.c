#include "stages/enumeration.h"

#include "check/lockstep.h"
#include "check/run.h"

enum { MOST_POSSIBLE = 32 };

typedef struct {
    hnd_enumeration *programs;
    hnd_run run;
    /* How many object numbers the steps have taken. */
    uint32_t objects;
} walker;

static hnd_step step_on(hnd_step_kind kind, uint32_t object) {
    return (hnd_step){.kind = (uint8_t)kind, .ref = {.object = object}};
}

static void take(walker *walk, hnd_step step) {
    walk->programs->steps[walk->programs->step_count++] = step;
    hnd_run_step(&walk->run, &step);
    walk->objects += hnd_step_objects(&step);
    for (uint32_t object = 0; object < walk->objects; object++) {
        hnd_step resolve = step_on(HND_STEP_RESOLVE, object);
        hnd_run_step(&walk->run, &resolve);
    }
}

static bool is_alive(hnd_pool *pool, uint32_t number) {
    const hnd_object *object = hnd_model_object(&pool->model, number);
    return object && object->life == HND_LIVE;
}

static unsigned list_possible(walker *walk, hnd_step *possible) {
    hnd_bounds bounds = walk->programs->bounds;
    hnd_pool *pool = walk->run.pools[0];
    unsigned count = 0;
    if (pool->model.live + pool->model.retired < bounds.capacity && walk->objects < bounds.creates)
        possible[count++] = step_on(HND_STEP_CREATE, 0);
    for (uint32_t object = 0; object < walk->objects; object++)
        if (is_alive(pool, object))
            possible[count++] = step_on(HND_STEP_DESTROY, object);
    if (pool->model.live && walk->run.impl->clear)
        possible[count++] = step_on(HND_STEP_CLEAR, 0);
    return count;
}

bool hnd_run_next_program(hnd_enumeration *programs, const hnd_impl *impl, hnd_monitor *monitor) {
    walker walk = {.programs = programs};
    hnd_start_run(&walk.run, impl, monitor);
    programs->step_count = 0;
    take(&walk, (hnd_step){.kind = HND_STEP_OPEN,
                           .capacity = programs->bounds.capacity,
                           .dirt = HND_USUAL_DIRT,
                           .n = programs->bounds.limit});
    unsigned known = programs->choices;
    for (programs->choices = 0; walk.run.pools[0] && !monitor->finding.found; programs->choices++) {
        hnd_step possible[MOST_POSSIBLE];
        unsigned count = list_possible(&walk, possible), at = programs->choices;
        if (count == 0)
            break;
        /* A pool that does not repeat itself may offer fewer steps than it did last time. */
        if (at >= known || programs->taken[at] >= count)
            programs->taken[at] = (uint8_t)(at >= known ? 0 : count - 1);
        programs->possible[at] = (uint8_t)count;
        take(&walk, possible[programs->taken[at]]);
    }
    /* A pool whose slots have all retired must refuse this. */
    take(&walk, step_on(HND_STEP_CREATE, 0));
    hnd_finish_run(&walk.run);
    return !monitor->finding.found;
}

bool hnd_advance(hnd_enumeration *programs) {
    for (; programs->choices > 0; programs->choices--)
        if (++programs->taken[programs->choices - 1] < programs->possible[programs->choices - 1])
            return true;
    return false;
}

hnd_program hnd_last_program(const hnd_enumeration *programs) {
    hnd_program program = {0};
    for (unsigned i = 0; i < programs->step_count; i++) {
        hnd_program_add(&program, programs->steps[i]);
        for (uint32_t object = 0; object < program.objects; object++)
            hnd_program_add(&program, step_on(HND_STEP_RESOLVE, object));
    }
    return program;
}
