/* Whether a create may fail, and whether what it issued is sound. */
#include "check/forge.h"
#include "check/run.h"

#include <inttypes.h>

/* A create that follows a retirement is the test of it. */
static void reach_retirement(hnd_run *run, const hnd_model *model) {
    if (model->retired)
        hnd_reach(run, model->lifetime_rule);
}

bool hnd_refusal_is_allowed(hnd_run *run, hnd_pool *pool, hnd_status status, bool starved) {
    const hnd_model *model = &pool->model;
    hnd_rule rule = HND_RULE_CREATE;
    hnd_room room = hnd_model_room(model, &rule);
    if (status == HND_FULL && room != HND_MUST_CREATE) {
        hnd_reach(run, rule);
        if (model->live + model->retired + run->impl->spare_slots >= run->impl->max_slots)
            hnd_reach(run, HND_RULE_MAX_SLOTS);
        reach_retirement(run, model);
        return true;
    }
    if (status != HND_NO_MEMORY || starved)
        return status == HND_NO_MEMORY;
    /* A pool with memory of its own may run out of it, but one that can hold nothing is broken. */
    bool unseen = !hnd_promises(run->impl, HND_USES_ALLOCATOR | HND_FIXED_CAPACITY) &&
                  room != HND_MUST_BE_FULL && (model->issued || run->open_count > 1);
    run->monitor->tally.unexplained_refusals += unseen;
    return unseen;
}

static void judge_refusal(hnd_run *run, hnd_pool *pool, hnd_status status) {
    bool starved = run->heap.refusals != run->refusals;
    if (hnd_refusal_is_allowed(run, pool, status, starved))
        return;
    hnd_rule rule = HND_RULE_CREATE;
    hnd_room room = hnd_model_room(&pool->model, &rule);
    if (starved)
        hnd_reject(run, HND_RULE_CREATE, hnd_say("HND_NO_MEMORY: an allocation failed"));
    else if (room == HND_MUST_BE_FULL)
        hnd_reject(run, rule, hnd_say("HND_FULL: %s", hnd_say_occupancy(&pool->model).text));
    else
        hnd_reject(
            run, status == HND_FULL ? rule : HND_RULE_CREATE,
            hnd_say("HND_OK: no allocation failed; %s", hnd_say_occupancy(&pool->model).text));
}

static bool handle_is_sound(hnd_run *run, hnd_pool *pool, hnd_handle handle) {
    hnd_rule rule = HND_RULE_CREATE;
    uint32_t bytes = run->impl->handle_bytes;
    if (hnd_model_room(&pool->model, &rule) == HND_MUST_BE_FULL)
        hnd_fail(run->monitor, rule, hnd_say("HND_FULL: %s", hnd_say_occupancy(&pool->model).text),
                 hnd_say("made an object"));
    else if (!hnd_same_bits(handle, hnd_within_width(handle, bytes)))
        hnd_fail(run->monitor, HND_RULE_WIDTH,
                 hnd_say("all of *out written, and zero past %" PRIu32 " bytes", bytes),
                 hnd_say("the bits %s", hnd_say_bits(handle).text));
    else if (!handle.lo && !handle.hi && hnd_promises(run->impl, HND_ZERO_IS_EMPTY))
        hnd_fail(run->monitor, HND_RULE_ZERO, hnd_say("a handle that is not zero"),
                 hnd_say("the zero handle"));
    return !run->monitor->finding.found;
}

static bool slot_is_sound(hnd_run *run, const hnd_model *model, uint32_t slot) {
    const hnd_slot *known = hnd_model_slot(model, slot);
    run->answer.body = known ? known->body : HND_NOBODY;
    if (slot == HND_NO_SLOT || run->answer.body != HND_NOBODY)
        hnd_reject(run, HND_RULE_LIVE, hnd_say("a slot of its own for the new object"));
    else if (known && model->lifetimes && known->issues >= model->lifetimes)
        hnd_reject(run, model->lifetime_rule,
                   hnd_say("another slot: this one retired after %" PRIu64 " object%s",
                           model->lifetimes, model->lifetimes == 1 ? "" : "s"));
    else if (slot >= hnd_model_slot_bound(model))
        hnd_reject(run, HND_RULE_REUSE,
                   hnd_say("a slot below %" PRIu64, hnd_model_slot_bound(model)));
    else if (known)
        hnd_reach(run, HND_RULE_REUSE);
    return !run->monitor->finding.found;
}

void hnd_judge_alias(hnd_run *run, hnd_pool *pool, uint32_t number, const hnd_object *earlier) {
    if (earlier->life == HND_FORGOTTEN)
        return;
    hnd_tally *tally = &run->monitor->tally;
    uint64_t reissues = hnd_model_reissues(&pool->model, earlier);
    if (!tally->aliased || reissues < tally->first_alias)
        tally->first_alias = reissues;
    tally->aliased = true;
    hnd_check_resolve(run, pool, (hnd_ref){.object = number}, earlier);
}

bool hnd_judge_create(hnd_run *run, hnd_pool *pool, uint32_t number, hnd_status status,
                      hnd_handle handle) {
    hnd_model *model = &pool->model;
    if (status != HND_OK) {
        judge_refusal(run, pool, status);
        return false;
    }
    if (!handle_is_sound(run, pool, handle))
        return false;
    hnd_begin_call(run, pool, HND_STEP_RESOLVE, &(hnd_ref){.object = number}, 0);
    uint32_t slot = run->impl->resolve(pool->state, handle);
    hnd_end_call(run, (hnd_answer){HND_ANSWER_SLOT, number, slot}, true);
    if (!slot_is_sound(run, model, slot))
        return false;

    uint32_t earlier = hnd_model_holder(model, handle);
    reach_retirement(run, model);
    hnd_model_create(model, number, handle, slot);
    if (earlier != HND_NOBODY)
        hnd_judge_alias(run, pool, earlier, &run->objects[earlier]);
    if (model->live > run->monitor->tally.most_live)
        run->monitor->tally.most_live = model->live;
    hnd_reach(run, HND_RULE_CREATE);
    hnd_reach(run, HND_RULE_WIDTH);
    run->answer = (hnd_answer){HND_ANSWER_SLOT, number, slot};
    return true;
}

bool hnd_check_create(hnd_run *run, hnd_pool *pool, uint32_t number) {
    if (hnd_stopped(run))
        return false;
    hnd_handle handle = HND_UNWRITTEN_HANDLE;
    hnd_begin_call(run, pool, HND_STEP_CREATE, &(hnd_ref){.object = number}, 0);
    hnd_status status = run->impl->create(pool->state, &handle);
    hnd_end_call(run, hnd_status_answer(status), status == HND_OK);
    return hnd_judge_create(run, pool, number, status, handle);
}
