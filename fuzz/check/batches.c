/* The calls that take an array. Each array is fenced, and starts `offset` elements past a cache
   line, since a batch kernel's head and tail are code of their own. */
#include "check/run.h"

#include "host/cli.h"
#include "host/handle_array.h"

#include <inttypes.h>
#include <stdlib.h>

static hnd_guarded new_array(size_t length, size_t item_size, unsigned offset) {
    size_t alignment = item_size < sizeof(uint64_t) ? item_size : sizeof(uint64_t);
    hnd_guarded array = hnd_guarded_new(length * item_size, offset * alignment);
    if (!array.data)
        hnd_die_of_no_memory();
    hnd_guarded_soil(&array, 0, (uint32_t)HND_UNWRITTEN_HANDLE.lo);
    return array;
}

static void judge_fences(hnd_run *run, const hnd_guarded *array, hnd_rule rule) {
    hnd_reach(run, rule);
    if (!hnd_guarded_is_intact(array))
        hnd_fail(run->monitor, rule, hnd_say("writes inside the array only"),
                 hnd_say("wrote outside the array"));
}

/* The batch does not say why it stopped, so either reason will do. Where the only excuse is memory
   that the checker cannot see, a single create of the next object must fail too. */
static void judge_shortfall(hnd_run *run, hnd_pool *pool, hnd_question question, uint32_t next,
                            size_t made, bool starved) {
    if (hnd_stopped(run) || hnd_refusal_is_allowed(run, pool, HND_FULL, starved))
        return;
    if (hnd_refusal_is_allowed(run, pool, HND_NO_MEMORY, starved) &&
        (starved || !hnd_check_create(run, pool, next)))
        return;
    run->monitor->now = question;
    hnd_fail(run->monitor, HND_RULE_BATCH,
             hnd_say("more than %zu: no allocation failed; %s", made,
                     hnd_say_occupancy(&pool->model).text),
             hnd_say("%zu", made));
}

size_t hnd_check_create_many(hnd_run *run, hnd_pool *pool, uint32_t first, size_t length,
                             unsigned offset) {
    const hnd_impl *impl = run->impl;
    size_t made = 0;
    if (!impl->create_many || hnd_stopped(run)) {
        while (made < length && hnd_check_create(run, pool, first + (uint32_t)made))
            made++;
        return made;
    }
    hnd_guarded handles = new_array(length, impl->handle_bytes, offset);
    hnd_begin_call(run, pool, HND_STEP_CREATE_MANY, NULL, length);
    made = impl->create_many(pool->state, handles.data, length);
    hnd_end_call(run, hnd_number_answer(made), made == length);
    hnd_question question = run->monitor->now;
    bool starved = run->heap.refusals != run->refusals;
    judge_fences(run, &handles, HND_RULE_BATCH);
    if (made > length)
        hnd_reject(run, HND_RULE_BATCH, hnd_say("at most %zu", length));
    for (size_t i = 0; i < made && !hnd_stopped(run); i++) {
        run->monitor->now = question;
        hnd_judge_create(run, pool, first + (uint32_t)i, HND_OK,
                         hnd_array_get(handles.data, impl->handle_bytes, i));
    }
    if (made < length)
        judge_shortfall(run, pool, question, first + (uint32_t)made, made, starved);
    hnd_guarded_free(&handles);
    return made;
}

/* The part of a batch that the promises allow to be sent. */
typedef struct {
    hnd_query *queries;
    size_t length, alive;
    hnd_guarded handles;
} shipment;

static shipment pack(hnd_run *run, hnd_pool *pool, hnd_batch batch, bool destroying) {
    shipment sent = {.queries = hnd_calloc_or_die(batch.length, sizeof *sent.queries)};
    for (size_t i = 0; i < batch.length; i++) {
        hnd_query query = hnd_prepare(run, pool, batch.refs[i], batch.object);
        if (destroying ? hnd_prepare_destroy(run, pool, &query)
                       : query.expected.demand != HND_DO_NOT_SEND) {
            sent.queries[sent.length++] = query;
            sent.alive += query.expected.demand == HND_MUST_FIND;
        }
    }
    sent.handles = new_array(sent.length, run->impl->handle_bytes, batch.offset);
    for (size_t i = 0; i < sent.length; i++)
        hnd_array_put(sent.handles.data, run->impl->handle_bytes, i, sent.queries[i].bits);
    return sent;
}

static void judge_input(hnd_run *run, const shipment *sent) {
    judge_fences(run, &sent->handles, HND_RULE_BATCH);
    for (size_t i = 0; i < sent->length; i++)
        if (!hnd_same_bits(hnd_array_get(sent->handles.data, run->impl->handle_bytes, i),
                           sent->queries[i].bits))
            hnd_fail(run->monitor, HND_RULE_BATCH,
                     hnd_say("the caller's handles left as they were"),
                     hnd_say("changed entry %zu", i));
}

static void free_shipment(shipment *sent) {
    hnd_guarded_free(&sent->handles);
    free(sent->queries);
}

void hnd_check_destroy_many(hnd_run *run, hnd_pool *pool, hnd_batch batch) {
    if (!run->impl->destroy_many || hnd_stopped(run)) {
        uint64_t live = pool->model.live;
        for (size_t i = 0; i < batch.length; i++)
            hnd_check_destroy(run, pool, batch.refs[i], batch.object);
        run->answer = hnd_number_answer(live - pool->model.live);
        return;
    }
    shipment sent = pack(run, pool, batch, true);
    hnd_begin_call(run, pool, HND_STEP_DESTROY_MANY, NULL, sent.length);
    size_t alive = run->impl->destroy_many(pool->state, sent.handles.data, sent.length);
    hnd_end_call(run, hnd_number_answer(alive), alive == sent.length);
    if (alive != sent.alive)
        hnd_reject(run, HND_RULE_BATCH,
                   hnd_say("%zu: so many of the %zu handles were alive", sent.alive, sent.length));
    judge_input(run, &sent);
    free_shipment(&sent);
}

/* A wrong answer that the single call does not share is the batch call's own fault. */
static void judge_entry(hnd_run *run, hnd_pool *pool, const hnd_query *query, uint32_t slot) {
    hnd_judge_slot(run, pool, query, slot);
    if (slot != query->expected.slot && run->impl->resolve(pool->state, query->bits) != slot)
        run->monitor->finding.rule = HND_RULE_BATCH;
}

void hnd_check_resolve_many(hnd_run *run, hnd_pool *pool, hnd_batch batch) {
    if (!run->impl->resolve_many || hnd_stopped(run)) {
        for (size_t i = 0; i < batch.length; i++)
            hnd_check_resolve(run, pool, batch.refs[i], batch.object);
        return;
    }
    shipment sent = pack(run, pool, batch, false);
    /* Skewed unlike the handles, so that a kernel cannot align both by aligning one. */
    hnd_guarded slots = new_array(sent.length, sizeof(uint32_t), batch.offset * 3 % 16);
    hnd_begin_call(run, pool, HND_STEP_RESOLVE_MANY, NULL, sent.length);
    run->impl->resolve_many(pool->state, sent.handles.data, slots.data, sent.length);
    hnd_end_call(run, (hnd_answer){.form = HND_ANSWER_DONE}, sent.alive == sent.length);
    judge_fences(run, &slots, HND_RULE_BATCH);
    judge_input(run, &sent);
    for (size_t i = 0; i < sent.length && !hnd_stopped(run); i++) {
        run->monitor->now.ref = sent.queries[i].ref;
        judge_entry(run, pool, &sent.queries[i], ((const uint32_t *)slots.data)[i]);
    }
    hnd_guarded_free(&slots);
    free_shipment(&sent);
}

static void judge_listed(hnd_run *run, hnd_pool *pool, const void *handles, size_t length) {
    hnd_model *model = &pool->model;
    bool *seen = hnd_calloc_or_die(model->slot_count, sizeof *seen);
    for (size_t i = 0; i < length && !hnd_stopped(run); i++) {
        hnd_handle bits = hnd_array_get(handles, run->impl->handle_bytes, i);
        uint32_t holder = hnd_model_holder(model, bits);
        if (holder == HND_NOBODY)
            hnd_fail(
                run->monitor, HND_RULE_LIST, hnd_say("live handles only"),
                hnd_say("listed the bits %s, which are no live object's", hnd_say_bits(bits).text));
        else if (run->objects[holder].life != HND_LIVE)
            hnd_fail(run->monitor, HND_RULE_LIST, hnd_say("live handles only"),
                     hnd_say("listed @%" PRIu32 ", which is dead", holder));
        else if (seen[run->objects[holder].place])
            hnd_fail(run->monitor, HND_RULE_LIST, hnd_say("each live handle once"),
                     hnd_say("listed @%" PRIu32 " twice", holder));
        else
            seen[run->objects[holder].place] = true;
    }
    free(seen);
}

void hnd_check_list(hnd_run *run, hnd_pool *pool, size_t room, unsigned offset) {
    if (!run->impl->list || hnd_stopped(run))
        return;
    size_t expected = pool->model.live < room ? (size_t)pool->model.live : room;
    hnd_guarded handles = new_array(room, run->impl->handle_bytes, offset);
    hnd_begin_call(run, pool, HND_STEP_LIST, NULL, expected);
    run->monitor->now.length = (uint32_t)room;
    size_t written = run->impl->list(pool->state, handles.data, room);
    hnd_end_call(run, hnd_number_answer(written), true);
    judge_fences(run, &handles, HND_RULE_LIST);
    if (written != expected)
        hnd_reject(
            run, HND_RULE_LIST,
            hnd_say("%zu: %" PRIu64 " live, and room for %zu", expected, pool->model.live, room));
    judge_listed(run, pool, handles.data, expected);
    hnd_guarded_free(&handles);
}
