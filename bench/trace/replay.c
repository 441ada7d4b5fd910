#include "trace/replay.h"

#include "host/cli.h"
#include "host/prng.h"

#include <stdlib.h>

typedef struct {
    hnd_replay replay;
    uint32_t *cell_of_object;
    /* Every cell: first the `live` that are in use, then the free ones, latest freed first. */
    uint32_t *order;
    uint32_t *place_of_cell;
    uint32_t live;
    hnd_prng prng;
} replay_planner;

static void add_step(replay_planner *planner, hnd_event_kind kind, uint32_t cell) {
    hnd_replay *replay = &planner->replay;
    if (kind == HND_EVENT_RESOLVE)
        replay->checksum += replay->count ^ cell;
    replay->steps[replay->count++] = hnd_event_of(kind, cell);
}

static void add_random_lookup(replay_planner *planner) {
    uint32_t place = hnd_random_below(&planner->prng, planner->live);
    add_step(planner, HND_EVENT_RESOLVE, planner->order[place]);
}

static void add_lookups(replay_planner *planner, uint32_t cell) {
    add_step(planner, HND_EVENT_RESOLVE, cell);
    add_random_lookup(planner);
    planner->replay.added_lookups += 2;
}

static void add_destroy(replay_planner *planner, uint32_t cell) {
    uint32_t last = planner->order[--planner->live];
    uint32_t place = planner->place_of_cell[cell];
    planner->order[place] = last;
    planner->place_of_cell[last] = place;
    planner->order[planner->live] = cell;
    planner->place_of_cell[cell] = planner->live;
    add_step(planner, HND_EVENT_DESTROY, cell);
}

static void add_event(replay_planner *planner, hnd_event event, bool with_lookups) {
    uint32_t *cell = &planner->cell_of_object[hnd_number_of(event)];
    switch (hnd_kind_of(event)) {
    case HND_EVENT_CREATE:
        *cell = planner->order[planner->live++];
        add_step(planner, HND_EVENT_CREATE, *cell);
        if (with_lookups)
            add_lookups(planner, *cell);
        break;
    case HND_EVENT_DESTROY:
        if (with_lookups)
            add_lookups(planner, *cell);
        add_destroy(planner, *cell);
        break;
    case HND_EVENT_RESOLVE:
        add_step(planner, HND_EVENT_RESOLVE, *cell);
        break;
    case HND_EVENT_RESOLVE_DEAD:
        planner->replay.redirected_lookups++;
        if (planner->live)
            add_random_lookup(planner);
        break;
    }
}

hnd_replay hnd_replay_plan(const hnd_trace *trace) {
    bool with_lookups = trace->resolves == 0;
    size_t room = trace->count * (with_lookups ? 3 : 1) + trace->creates - trace->destroys;
    replay_planner planner = {
        .replay = {.steps = hnd_calloc_or_die(room, sizeof(hnd_event)), .cells = trace->peak_live},
        .cell_of_object = hnd_calloc_or_die(trace->creates, sizeof(uint32_t)),
        .order = hnd_calloc_or_die(trace->peak_live, sizeof(uint32_t)),
        .place_of_cell = hnd_calloc_or_die(trace->peak_live, sizeof(uint32_t)),
    };
    for (uint32_t cell = 0; cell < trace->peak_live; cell++)
        planner.order[cell] = planner.place_of_cell[cell] = cell;
    for (size_t i = 0; i < trace->count; i++)
        add_event(&planner, trace->events[i], with_lookups);
    planner.replay.added_destroys = planner.live;
    while (planner.live)
        add_destroy(&planner, planner.order[planner.live - 1]);
    free(planner.cell_of_object);
    free(planner.order);
    free(planner.place_of_cell);
    return planner.replay;
}

void hnd_replay_free(hnd_replay *replay) {
    free(replay->steps);
    *replay = (hnd_replay){0};
}

hnd_pass hnd_replay_pass(const hnd_replay *replay, const hnd_impl *impl, void *pool,
                         hnd_handle *cells) {
    const hnd_event *steps = replay->steps;
    size_t count = replay->count;
    hnd_pass pass = {.status = HND_OK};
    size_t done = 0;
    for (; done < count; done++) {
        hnd_event_kind kind = hnd_kind_of(steps[done]);
        uint32_t cell = hnd_number_of(steps[done]);
        if (kind == HND_EVENT_RESOLVE) {
            uint32_t slot = impl->resolve(pool, cells[cell]);
            pass.slot_sum += slot;
            pass.checksum += done ^ cell;
            pass.status = slot == HND_NO_SLOT ? HND_NOT_ALIVE : HND_OK;
        } else if (kind == HND_EVENT_CREATE) {
            pass.status = impl->create(pool, &cells[cell]);
        } else {
            pass.status = impl->destroy(pool, cells[cell]);
        }
        if (pass.status != HND_OK)
            break;
    }
    pass.operations = done;
    return pass;
}
