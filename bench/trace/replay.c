#include "trace/replay.h"

#include "host/cli.h"
#include "host/prng.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    hnd_replay replay;
    uint32_t *position_of_object;
    /* Every position: first the `live` that are in use, then the free ones, latest freed first. */
    uint32_t *order;
    uint32_t *rank_of_position;
    uint32_t live;
    hnd_prng prng;
} replay_planner;

static void add_step(replay_planner *planner, hnd_event_kind kind, uint32_t position) {
    hnd_replay *replay = &planner->replay;
    if (kind == HND_EVENT_RESOLVE)
        replay->checksum += replay->count ^ position;
    replay->steps[replay->count++] = hnd_event_of(kind, position);
}

static void add_random_lookup(replay_planner *planner) {
    uint32_t rank = hnd_random_below(&planner->prng, planner->live);
    add_step(planner, HND_EVENT_RESOLVE, planner->order[rank]);
}

static void add_lookups(replay_planner *planner, uint32_t position) {
    add_step(planner, HND_EVENT_RESOLVE, position);
    add_random_lookup(planner);
    planner->replay.added_lookups += 2;
}

static void add_destroy(replay_planner *planner, uint32_t position) {
    uint32_t last = planner->order[--planner->live];
    uint32_t rank = planner->rank_of_position[position];
    planner->order[rank] = last;
    planner->rank_of_position[last] = rank;
    planner->order[planner->live] = position;
    planner->rank_of_position[position] = planner->live;
    add_step(planner, HND_EVENT_DESTROY, position);
}

static void add_event(replay_planner *planner, hnd_event event, bool with_lookups) {
    uint32_t *position = &planner->position_of_object[hnd_number_of(event)];
    switch (hnd_kind_of(event)) {
    case HND_EVENT_CREATE:
        *position = planner->order[planner->live++];
        add_step(planner, HND_EVENT_CREATE, *position);
        if (with_lookups)
            add_lookups(planner, *position);
        break;
    case HND_EVENT_DESTROY:
        if (with_lookups)
            add_lookups(planner, *position);
        add_destroy(planner, *position);
        break;
    case HND_EVENT_RESOLVE:
        add_step(planner, HND_EVENT_RESOLVE, *position);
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
        .replay = {.steps = hnd_calloc_or_die(room, sizeof(hnd_event)), .peak = trace->peak_live},
        .position_of_object = hnd_calloc_or_die(trace->creates, sizeof(uint32_t)),
        .order = hnd_calloc_or_die(trace->peak_live, sizeof(uint32_t)),
        .rank_of_position = hnd_calloc_or_die(trace->peak_live, sizeof(uint32_t)),
    };
    for (uint32_t position = 0; position < trace->peak_live; position++)
        planner.order[position] = planner.rank_of_position[position] = position;
    for (size_t i = 0; i < trace->count; i++)
        add_event(&planner, trace->events[i], with_lookups);
    planner.replay.added_destroys = planner.live;
    while (planner.live)
        add_destroy(&planner, planner.order[planner.live - 1]);
    free(planner.position_of_object);
    free(planner.order);
    free(planner.rank_of_position);
    return planner.replay;
}

hnd_replay hnd_replay_of_file(const char *path) {
    static hnd_trace trace;
    hnd_trace_load_or_die(&trace, path, NULL);
    hnd_replay replay = hnd_replay_plan(&trace);
    hnd_trace_free(&trace);
    return replay;
}

void hnd_replay_free(hnd_replay *replay) {
    free(replay->steps);
    *replay = (hnd_replay){0};
}

void hnd_replay_save(const hnd_replay *replay, const char *path) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(replay, sizeof *replay, 1, file) != 1 ||
        fwrite(replay->steps, sizeof *replay->steps, replay->count, file) != replay->count ||
        fclose(file) != 0)
        hnd_die(HND_EXIT_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
}

hnd_replay hnd_replay_read(const char *path) {
    hnd_replay replay;
    FILE *file = fopen(path, "rb");
    bool read = file && fread(&replay, sizeof replay, 1, file) == 1;
    if (read)
        replay.steps = hnd_calloc_or_die(replay.count, sizeof *replay.steps);
    if (!read || fread(replay.steps, sizeof *replay.steps, replay.count, file) != replay.count)
        hnd_die(HND_EXIT_BAD_INPUT, "cannot read the steps in %s", path);
    fclose(file);
    return replay;
}
