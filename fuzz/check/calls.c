/* The single calls on existing handles. */
#include "check/forge.h"
#include "check/run.h"

#include <inttypes.h>

void hnd_begin_call(hnd_run *run, const hnd_pool *pool, hnd_step_kind call, const hnd_ref *ref,
                    size_t length) {
    hnd_question *now = &run->monitor->now;
    now->call = (uint8_t)call;
    now->pool = pool->letter;
    now->ref = ref ? *ref : (hnd_ref){.object = HND_ZERO_OBJECT};
    now->length = (uint32_t)length;
    run->monitor->tally.operations += length ? length : 1;
    run->mallocs = hnd_mallocs;
    run->refusals = run->heap.refusals;
}

void hnd_note_answer(hnd_run *run, hnd_answer answer) {
    run->answer = answer;
    if (run->monitor->logging)
        hnd_log_answer(run->monitor, answer);
}

void hnd_end_call(hnd_run *run, hnd_answer answer, bool succeeded) {
    /* Two kinds of malloc are the runtime's, not the pool's: for an exception on the way to a
       failure, and for a module's thread-local storage, once in a process. */
    static bool forgave_one;
    hnd_note_answer(run, answer);
    if (succeeded && hnd_mallocs.allocations != run->mallocs.allocations) {
        if (forgave_one)
            hnd_heap_judge_allocation(&run->heap, "malloc");
        forgave_one = true;
    }
}

void hnd_reject(hnd_run *run, hnd_rule rule, hnd_phrase expected) {
    hnd_fail(run->monitor, rule, expected, hnd_say_answer(run->answer));
}

hnd_query hnd_prepare(hnd_run *run, hnd_pool *pool, hnd_ref ref, const hnd_object *object) {
    hnd_query query = {.ref = ref, .expected.demand = HND_DO_NOT_SEND};
    if (!object && ref.object != HND_ZERO_OBJECT)
        object = hnd_model_object(&pool->model, ref.object);
    if (object && object->life == HND_UNBORN)
        return query;
    if (object)
        query.bits = object->handle;
    for (size_t i = 0; i < HND_MAX_EDITS; i++) {
        hnd_edit edit = ref.edits[i];
        if (edit.kind == HND_EDIT_NONE)
            continue;
        hnd_handle donor =
            edit.kind == HND_EDIT_COPY ? run->objects[edit.argument].handle : query.bits;
        query.bits = hnd_forge(query.bits, edit, donor, run->impl->handle_bytes);
        object = NULL;
    }
    query.expected = hnd_model_expect(&pool->model, query.bits, object);
    return query;
}

void hnd_judge_slot(hnd_run *run, hnd_pool *pool, const hnd_query *query, uint32_t slot) {
    const hnd_expectation *expected = &query->expected;
    hnd_answer answer = {HND_ANSWER_SLOT, expected->body, slot};
    if (slot != expected->slot) {
        const hnd_slot *found = hnd_model_slot(&pool->model, slot);
        answer.body = found ? found->body : HND_NOBODY;
        hnd_fail(run->monitor, expected->rule, hnd_say_expectation(&pool->model, *expected),
                 hnd_say("%s, for the bits %s", hnd_say_answer(answer).text,
                         hnd_say_bits(query->bits).text));
    }
    hnd_note_answer(run, answer);
    hnd_reach(run, expected->rule);
    if (expected->reissues > run->monitor->tally.held_reuses && slot == expected->slot)
        run->monitor->tally.held_reuses = expected->reissues;
}

void hnd_check_resolve(hnd_run *run, hnd_pool *pool, hnd_ref ref, const hnd_object *object) {
    hnd_query query = hnd_prepare(run, pool, ref, object);
    if (query.expected.demand == HND_DO_NOT_SEND || hnd_stopped(run))
        return;
    hnd_begin_call(run, pool, HND_STEP_RESOLVE, &ref, 0);
    uint32_t slot = run->impl->resolve(pool->state, query.bits);
    hnd_end_call(run, (hnd_answer){HND_ANSWER_SLOT, HND_NOBODY, slot}, slot != HND_NO_SLOT);
    hnd_judge_slot(run, pool, &query, slot);
}

bool hnd_prepare_destroy(hnd_run *run, hnd_pool *pool, const hnd_query *query) {
    if (query->expected.demand == HND_MUST_MISS && hnd_promises(run->impl, HND_CHECKS_DESTROY)) {
        hnd_reach(run, HND_RULE_DESTROY);
        return true;
    }
    /* Bits that happen to be another live object's are held back: that object would die here and
       live on in every other implementation. */
    if (query->expected.demand != HND_MUST_FIND || query->expected.body != query->ref.object ||
        query->ref.edits[0].kind != HND_EDIT_NONE || query->ref.edits[1].kind != HND_EDIT_NONE)
        return false;
    /* Without a sanitizer, a pool's own malloc goes unseen. */
    if (HND_HAS_ASAN || hnd_promises(run->impl, HND_USES_ALLOCATOR))
        hnd_reach(run, HND_RULE_DESTROY_ALLOCATES);
    hnd_model_destroy(&pool->model, hnd_model_object(&pool->model, query->ref.object),
                      HND_DESTROYED);
    return true;
}

void hnd_check_destroy(hnd_run *run, hnd_pool *pool, hnd_ref ref, const hnd_object *object) {
    hnd_query query = hnd_prepare(run, pool, ref, object);
    if (hnd_stopped(run) || !hnd_prepare_destroy(run, pool, &query))
        return;
    hnd_begin_call(run, pool, HND_STEP_DESTROY, &ref, 0);
    hnd_status status = run->impl->destroy(pool->state, query.bits);
    hnd_end_call(run, hnd_status_answer(status), status == HND_OK);
    if (query.expected.demand == HND_MUST_FIND && status != HND_OK)
        hnd_reject(run, HND_RULE_LIVE, hnd_say("HND_OK: the object is alive"));
    if (query.expected.demand == HND_MUST_MISS && status != HND_NOT_ALIVE)
        hnd_reject(run, HND_RULE_DESTROY,
                   hnd_say("HND_NOT_ALIVE, as it resolves to %s",
                           hnd_say_expectation(&pool->model, query.expected).text));
}

void hnd_check_count(hnd_run *run, hnd_pool *pool) {
    if (!run->impl->count || hnd_stopped(run))
        return;
    hnd_begin_call(run, pool, HND_STEP_COUNT, NULL, 0);
    size_t count = run->impl->count(pool->state);
    hnd_end_call(run, hnd_number_answer(count), true);
    hnd_reach(run, HND_RULE_COUNT);
    if (count != pool->model.live)
        hnd_reject(run, HND_RULE_COUNT, hnd_say("%" PRIu64, pool->model.live));
}

void hnd_check_clear(hnd_run *run, hnd_pool *pool) {
    if (!run->impl->clear) {
        hnd_drain(run, pool, 0, HND_DRAIN_OLDEST);
        if (pool->model.visitor.life == HND_LIVE)
            hnd_check_destroy(run, pool, (hnd_ref){.object = HND_UNNAMED_OBJECT}, NULL);
    } else if (!hnd_stopped(run)) {
        hnd_model_clear(&pool->model, run->named);
        hnd_begin_call(run, pool, HND_STEP_CLEAR, NULL, 0);
        run->impl->clear(pool->state);
        hnd_end_call(run, (hnd_answer){.form = HND_ANSWER_DONE}, true);
    }
}
