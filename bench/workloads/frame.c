/* frame: some objects die, as many spawn, and bodies follow handles to other bodies.
 *
 * Bodies live in one array indexed by slot, so the order of reuse decides their locality. The pool
 * has been a quarter fuller than it is: without holes to choose from, every order of reuse would
 * hand out the same slots.
 */
#include "host/cli.h"
#include "machine/process.h"
#include "workloads/frame_script.h"
#include "workloads/workload.h"

#include <stdlib.h>
#include <string.h>

enum { LINE = 64, MOST_BODY_BYTES_WARMED = 32 << 20 };

/* The start of a payload. */
typedef struct {
    hnd_handle target;
    uint32_t serial;
    uint32_t died_in_frame;
} body;
_Static_assert(sizeof(body) <= HND_MIN_PAYLOAD, "the smallest payload holds a body");

/* The start of subject->bodies. A warm spawn lands on a body that was freed in the same frame. */
typedef struct {
    uint64_t spawns, warm_spawns;
} spawn_counts;
enum { SLOT_SPAN, WARM_SPAWNS };

/* One subject's way through one slice. */
typedef struct {
    const hnd_stage *stage;
    hnd_subject *subject;
    hnd_mode mode;
    char *bodies;
    size_t stride;
    uint32_t frame;
    uint32_t serial;
    uint32_t follower;
    const uint32_t *death_count;
    const uint32_t *deaths;
    const uint32_t *new_targets;
    uint64_t sum;
} playback;

static size_t stride_of(const hnd_stage *stage) {
    size_t payload = (stage->frame.payload + 7u) & ~7u;
    return payload < HND_MIN_PAYLOAD ? HND_MIN_PAYLOAD : payload;
}

static playback begin_playback(const hnd_stage *stage, hnd_subject *subject, hnd_mode mode) {
    const hnd_frame_script *script = stage->script;
    const hnd_frame_slice *slice = &script->slices[stage->plan_index];
    char *aligned = (char *)subject->bodies + LINE + -(uintptr_t)subject->bodies % LINE;
    return (playback){
        .stage = stage,
        .subject = subject,
        .mode = mode,
        .bodies = aligned,
        .stride = stride_of(stage),
        .frame = slice->first_frame,
        .serial = slice->first_serial,
        .follower = slice->first_follower,
        .death_count = slice->death_counts,
        .deaths = slice->deaths,
        .new_targets = slice->new_targets,
    };
}

static bool find_bodies(const playback *play, const void *handles, body **bodies, size_t n) {
    uint32_t slots[HND_BATCH];
    if (!hnd_resolve_bodies(play->stage, play->subject, play->mode, handles, slots, n))
        return false;
    for (size_t i = 0; i < n; i++)
        bodies[i] = (body *)(play->bodies + slots[i] * play->stride);
    return true;
}

/* Reads from every cache line of the payload after the first. */
static void touch_rest(const body *start, size_t stride) {
    for (size_t at = LINE; at < stride; at += LINE)
        (void)((const volatile char *)start)[at];
}

static bool despawn(playback *play, const uint32_t *positions, size_t n) {
    hnd_handle handles[HND_BATCH];
    body *bodies[HND_BATCH];
    hnd_subject_gather(play->subject, positions, handles, n);
    if (!find_bodies(play, handles, bodies, n))
        return false;
    for (size_t i = 0; i < n; i++)
        bodies[i]->died_in_frame = play->frame;
    return hnd_subject_destroy(play->subject, play->mode, handles, n);
}

static bool spawn(playback *play, const uint32_t *positions, size_t n) {
    hnd_handle handles[HND_BATCH];
    body *bodies[HND_BATCH];
    if (!hnd_subject_create(play->subject, play->mode, handles, n) ||
        !find_bodies(play, handles, bodies, n))
        return false;
    hnd_subject_scatter(play->subject, positions, handles, n);
    uint32_t warm = 0;
    for (size_t i = 0; i < n; i++) {
        warm += bodies[i]->died_in_frame == play->frame;
        memset(bodies[i], 0, play->stride);
        bodies[i]->serial = play->serial++;
    }
    spawn_counts *counts = play->subject->bodies;
    counts->spawns += n;
    counts->warm_spawns += warm;
    return true;
}

static bool follow(playback *play, size_t n) {
    const hnd_subject *subject = play->subject;
    uint32_t width = subject->impl->handle_bytes;
    hnd_handle targets[HND_BATCH];
    body *bodies[HND_BATCH];
    if (!find_bodies(play, hnd_subject_at(subject, subject->handles, play->follower), bodies, n))
        return false;
    for (size_t i = 0; i < n; i++) {
        if (play->new_targets[i] != HND_KEEP_TARGET)
            bodies[i]->target = hnd_array_get(subject->handles, width, play->new_targets[i]);
        hnd_array_put(targets, width, i, bodies[i]->target);
        touch_rest(bodies[i], play->stride);
    }
    if (!find_bodies(play, targets, bodies, n))
        return false;
    uint64_t sum = 0;
    for (size_t i = 0; i < n; i++) {
        sum += bodies[i]->serial;
        touch_rest(bodies[i], play->stride);
    }
    play->sum += sum;
    play->new_targets += n;
    play->follower = (uint32_t)((play->follower + n) % play->stage->size);
    return true;
}

static bool play_frame(playback *play) {
    const hnd_frame_script *script = play->stage->script;
    size_t deaths = *play->death_count++;
    bool going = true;
    for (size_t at = 0; going && at < deaths; at += HND_BATCH)
        going = despawn(play, play->deaths + at, hnd_next_batch(at, deaths));
    for (size_t at = 0; going && at < deaths; at += HND_BATCH)
        going = spawn(play, play->deaths + at, hnd_next_batch(at, deaths));
    for (size_t at = 0, n = 0; going && at < script->visits; at += n) {
        size_t before_the_end = play->stage->size - play->follower;
        n = hnd_next_batch(at, script->visits);
        n = n < before_the_end ? n : before_the_end;
        going = follow(play, n);
    }
    play->deaths += deaths;
    play->frame++;
    return going;
}

/* Fills to the peak, thins to the size, then spawns the size once over in the frame's pattern.
   A scenario has no such peak, and says how many spawns there are. */
static bool age(const hnd_stage *stage, hnd_subject *subject) {
    const hnd_frame_script *script = stage->script;
    const hnd_frame_shape *shape = &stage->frame;
    uint32_t size = stage->size, width = subject->impl->handle_bytes;
    uint32_t peak = shape->capacity ? size : size + size / 4;
    uint32_t wanted = shape->capacity > peak ? shape->capacity : peak;
    if (!hnd_subject_fits(subject, peak) ||
        !hnd_subject_open_exactly(
            subject, hnd_choose_capacity(subject->impl, wanted, shape->capacity != 0), 0))
        return false;
    subject->handles = hnd_table(peak, width);
    bool going = hnd_subject_create(subject, HND_MODE_BATCH, subject->handles, peak);
    hnd_prng prng = {script->ageing_seed};
    for (uint32_t i = 0, kept = 0; going && i < peak; i++) {
        const void *handle = hnd_subject_at(subject, subject->handles, i);
        if (hnd_random_below(&prng, peak - i) < size - kept)
            memmove(hnd_subject_at(subject, subject->handles, kept++), handle, width);
        else
            going = hnd_subject_destroy(subject, HND_MODE_SINGLE, handle, 1);
    }

    bool singly = shape->capacity && shape->lifetime == HND_LIFETIME_AT_ONCE;
    hnd_lifetimes lifetimes =
        hnd_lifetimes_begin(shape->lifetime, size, singly ? 1 : shape->spawns, script->ageing_seed);
    uint32_t spawns = !shape->spawns ? 0 : shape->capacity ? shape->age : size;
    for (uint32_t spawned = 0; going && spawned < spawns;) {
        const uint32_t *dying = NULL;
        uint32_t count = hnd_lifetimes_next(&lifetimes, &dying);
        going = hnd_stage_replace(stage, subject, dying, count, NULL);
        spawned += count;
    }
    hnd_lifetimes_end(&lifetimes);
    return going;
}

static void prepare(hnd_stage *stage, hnd_subject *subject) {
    const hnd_frame_script *script = stage->script;
    if (age(stage, subject))
        hnd_audit_pool(stage, subject);
    if (subject->stopped)
        return;
    /* Only the pages that are written take memory. */
    subject->bodies = calloc((size_t)hnd_stage_slot_limit(stage) + LINE, stride_of(stage));
    if (!subject->bodies) {
        hnd_subject_skip(subject, "there is not enough address space for its bodies");
        return;
    }
    playback play = begin_playback(stage, subject, HND_MODE_BATCH);
    body *bodies[HND_BATCH];
    size_t highest = 0;
    for (size_t at = 0; at < stage->size; at += HND_BATCH) {
        size_t n = hnd_next_batch(at, stage->size);
        if (!find_bodies(&play, hnd_subject_at(subject, subject->handles, at), bodies, n))
            return;
        for (size_t i = 0; i < n; i++) {
            const hnd_modelled_body *model = &script->world[at + i];
            memset(bodies[i], 0, play.stride);
            bodies[i]->serial = model->serial;
            bodies[i]->target =
                hnd_array_get(subject->handles, subject->impl->handle_bytes, model->target);
            size_t slot = (size_t)((char *)bodies[i] - play.bodies) / play.stride;
            highest = slot > highest ? slot : highest;
        }
    }
    subject->facts[SLOT_SPAN] = (hnd_fact){"slot_span", (double)(highest + 1) / stage->size};
}

static bool warm_bodies(playback play) {
    uint32_t first = 0;
    size_t count = hnd_stage_warm_range(play.stage, &first);
    if (count > MOST_BODY_BYTES_WARMED / play.stride)
        count = MOST_BODY_BYTES_WARMED / play.stride;
    play.mode = HND_MODE_BATCH;
    body *bodies[HND_BATCH];
    for (size_t at = 0; at < count; at += HND_BATCH) {
        size_t n = hnd_next_batch(at, count);
        hnd_handle handles[HND_BATCH];
        hnd_subject_gather(play.subject, play.stage->shuffled + first + at, handles, n);
        if (!find_bodies(&play, handles, bodies, n))
            return false;
        for (size_t i = 0; i < n; i++) {
            (void)*(const volatile char *)bodies[i];
            touch_rest(bodies[i], play.stride);
        }
    }
    return true;
}

static uint64_t run(hnd_stage *stage, hnd_subject *subject, hnd_mode mode) {
    const hnd_frame_script *script = stage->script;
    playback play = begin_playback(stage, subject, mode);
    bool going = true;
    for (int pass = 0; going && pass < HND_WARMING_PASSES; pass++)
        going = warm_bodies(play);
    uint32_t frame = 0;
    for (; going && frame < script->lead_in_frames; frame++)
        going = play_frame(&play);
    hnd_stopwatch_start(&stage->watch);
    for (; going && frame < script->frames; frame++)
        going = play_frame(&play);
    hnd_stopwatch_stop(&stage->watch);

    if (play.sum != stage->expected)
        hnd_subject_wrong(subject, "a handle led to the wrong body");
    stage->checksum = play.sum;
    const spawn_counts *counts = subject->bodies;
    if (counts->spawns)
        subject->facts[WARM_SPAWNS] =
            (hnd_fact){"warm_spawns", 100.0 * (double)counts->warm_spawns / (double)counts->spawns};
    return (uint64_t)(script->frames - script->lead_in_frames) *
           (stage->frame.spawns + 2 * script->visits);
}

const hnd_workload hnd_frame = {
    .name = "frame",
    .summary = "Some die, some spawn, and bodies follow handles to others and touch their data. An "
               "operation is a spawn (with its death) or a lookup.",
    .memory = {.shared_bytes = 16, .handles = 0.25, .bodies = 1.5},
    .calls = HND_CALLS_CREATE | HND_CALLS_DESTROY | HND_CALLS_RESOLVE,
    .changes_pool = true,
    .begin = hnd_frame_script_begin,
    .end = hnd_frame_script_end,
    .prepare = prepare,
    .plans_ahead = true,
    .plan = hnd_frame_script_plan,
    .run = run,
    .finish = hnd_audit_pool,
};
