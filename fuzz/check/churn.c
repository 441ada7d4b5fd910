/* Churn: creates and destroys one object over and over, in constant memory, while a few of the
   dead stand witness. */
#include "check/forge.h"
#include "check/run.h"

enum {
    /* The first two catch a counter that wraps to its start. The checkpoint moves on at each power
       of two, which catches any other cycle (Brent's method). */
    FIRST,
    SECOND,
    CHECKPOINT,
    PREVIOUS,
    WITNESSES
};

enum {
    CAREFUL_CYCLES = 1024,
    LONGEST_SPRINT = 4096,
    PROBED_RETIREMENTS = 2,
    /* A pool that never reuses a slot would grow the model without end. */
    MOST_NEW_SLOTS = 1 << 21
};

typedef struct {
    hnd_run *run;
    hnd_pool *pool;
    unsigned manner;
    uint64_t done, next_checkpoint;
    unsigned retirements;
    /* The last two cycles used the same slot. */
    bool steady;
    hnd_object witnesses[WITNESSES];
} churner;

static const hnd_ref unnamed = {.object = HND_UNNAMED_OBJECT};

static void ask_about(churner *churn, const hnd_object *object) {
    if (churn->manner == HND_CHURN_BATCH)
        hnd_check_resolve_many(churn->run, churn->pool, (hnd_batch){&unnamed, 1, 0, object});
    else
        hnd_check_resolve(churn->run, churn->pool, unnamed, object);
}

static void question_witnesses(churner *churn) {
    hnd_handle handle = churn->pool->model.visitor.handle;
    for (size_t i = 0; i < WITNESSES; i++) {
        const hnd_object *witness = &churn->witnesses[i];
        if (witness->life != HND_UNBORN && hnd_same_bits(witness->handle, handle))
            hnd_judge_alias(churn->run, churn->pool, HND_UNNAMED_OBJECT, witness);
        else if (witness->life != HND_UNBORN && i != SECOND)
            ask_about(churn, witness);
    }
}

static void destroy_visitor(churner *churn) {
    if (churn->manner == HND_CHURN_BATCH)
        hnd_check_destroy_many(churn->run, churn->pool, (hnd_batch){&unnamed, 1, 0, NULL});
    else if (churn->manner == HND_CHURN_CLEAR)
        hnd_check_clear(churn->run, churn->pool);
    else
        hnd_check_destroy(churn->run, churn->pool, unnamed, NULL);
}

/* The rest of a cycle whose object has been created. */
static void finish_cycle(churner *churn) {
    hnd_model *model = &churn->pool->model;
    hnd_object *witnesses = churn->witnesses;
    question_witnesses(churn);
    destroy_visitor(churn);
    if (hnd_stopped(churn->run))
        return;
    hnd_object dead = model->visitor;
    ask_about(churn, &dead);
    if (dead.issue == model->lifetimes && churn->retirements++ < PROBED_RETIREMENTS)
        hnd_probe(churn->run, churn->pool, HND_UNNAMED_OBJECT, &dead);

    churn->steady = churn->done > 0 && witnesses[PREVIOUS].place == dead.place;
    witnesses[PREVIOUS] = dead;
    if (churn->done <= SECOND)
        witnesses[churn->done] = dead;
    if (churn->done >= churn->next_checkpoint) {
        witnesses[CHECKPOINT] = dead;
        churn->next_checkpoint *= 2;
    }
    churn->done++;
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* How many cycles can pass with nothing due: no checkpoint, no retirement, and no end to the
   horizon of `*asked`, the oldest witness that must still be refused. */
static uint64_t quiet_cycles(const churner *churn, uint64_t remaining, const hnd_object **asked) {
    const hnd_model *model = &churn->pool->model;
    const hnd_object *last = &churn->witnesses[PREVIOUS];
    uint64_t horizon = model->impl->stale_horizon;
    if (churn->manner != HND_CHURN_SINGLE || !churn->steady || churn->done < CAREFUL_CYCLES)
        return 0;
    /* The last cycle is always a careful one. */
    uint64_t cycles = least(remaining - 1, LONGEST_SPRINT);
    cycles = least(cycles, churn->next_checkpoint - churn->done);
    if (model->lifetimes)
        cycles = least(cycles, model->lifetimes - least(model->lifetimes, last->issue + 2));
    for (size_t i = 0; i < WITNESSES && !*asked; i++) {
        const hnd_object *witness = &churn->witnesses[i];
        uint64_t reissues = hnd_model_reissues(model, witness);
        if (witness->place == last->place && reissues < horizon) {
            *asked = witness;
            cycles = least(cycles, horizon - reissues - 1);
        }
    }
    return cycles;
}

static void record_sprint(churner *churn, uint64_t cycles, hnd_handle last,
                          const hnd_object *asked) {
    hnd_model *model = &churn->pool->model;
    hnd_tally *tally = &churn->run->monitor->tally;
    hnd_object *previous = &churn->witnesses[PREVIOUS];
    model->slots[previous->place].issues += cycles;
    model->issued += cycles;
    if (asked && hnd_model_reissues(model, asked) > tally->held_reuses)
        tally->held_reuses = hnd_model_reissues(model, asked);
    previous->issue += cycles;
    previous->handle = last;
    churn->done += cycles;
    churn->run->monitor->now.round = churn->done;
}

/* Cycles in one slot with the model's bookkeeping left for afterwards, which is what brings 2^32
   reuses within reach. It judges nothing but destroy: the first create that is at all unusual
   ends the sprint, and is returned for the model to judge. */
static hnd_status sprint(churner *churn, uint64_t cycles, const hnd_object *asked,
                         hnd_handle *created) {
    hnd_run *run = churn->run;
    const hnd_impl impl = *run->impl;
    const hnd_object *witnesses = churn->witnesses;
    hnd_question *now = &run->monitor->now;
    void *state = churn->pool->state;
    uint32_t slot = churn->pool->model.slots[witnesses[PREVIOUS].place].slot;
    hnd_handle width = hnd_within_width((hnd_handle){UINT64_MAX, UINT64_MAX}, impl.handle_bytes);
    hnd_handle last = witnesses[PREVIOUS].handle;
    hnd_status status = HND_OK;
    uint64_t done = 0;
    hnd_begin_call(run, churn->pool, HND_STEP_CREATE, &unnamed, 0);
    for (; !run->monitor->finding.found; done++, now->round++) {
        now->call = HND_STEP_CREATE;
        status = impl.create(state, created);
        hnd_handle handle = {created->lo, created->hi};
        if (status != HND_OK || done == cycles || !(handle.lo | handle.hi) ||
            (handle.lo & ~width.lo) | (handle.hi & ~width.hi) || hnd_same_bits(handle, last) ||
            hnd_same_bits(handle, witnesses[FIRST].handle) ||
            hnd_same_bits(handle, witnesses[SECOND].handle) ||
            hnd_same_bits(handle, witnesses[CHECKPOINT].handle))
            break;
        now->call = HND_STEP_RESOLVE;
        if (impl.resolve(state, handle) != slot ||
            (asked && impl.resolve(state, asked->handle) != HND_NO_SLOT))
            break;
        now->call = HND_STEP_DESTROY;
        hnd_status destroyed = impl.destroy(state, handle);
        if (destroyed != HND_OK)
            hnd_fail(run->monitor, HND_RULE_LIVE, hnd_say("HND_OK: the object is alive"),
                     hnd_say_answer(hnd_status_answer(destroyed)));
        last = handle;
        /* As it goes, or a slow pool would seem to hang. */
        run->monitor->tally.operations += asked ? 4 : 3;
    }
    record_sprint(churn, done, last, asked);
    now->call = HND_STEP_CREATE;
    hnd_note_answer(run, hnd_status_answer(status));
    return status;
}

static bool start_cycle(churner *churn, uint64_t remaining) {
    hnd_run *run = churn->run;
    hnd_pool *pool = churn->pool;
    if (churn->manner == HND_CHURN_BATCH)
        return hnd_check_create_many(run, pool, HND_UNNAMED_OBJECT, 1, 0) == 1;
    const hnd_object *asked = NULL;
    uint64_t quiet = quiet_cycles(churn, remaining, &asked);
    if (quiet == 0)
        return hnd_check_create(run, pool, HND_UNNAMED_OBJECT);
    hnd_handle handle = HND_UNWRITTEN_HANDLE;
    hnd_status status = sprint(churn, quiet, asked, &handle);
    if (hnd_stopped(run) || !hnd_judge_create(run, pool, HND_UNNAMED_OBJECT, status, handle))
        return false;
    if (asked)
        ask_about(churn, asked);
    return true;
}

uint64_t hnd_churn(hnd_run *run, hnd_pool *pool, uint64_t cycles, unsigned manner) {
    churner churn = {.run = run, .pool = pool, .manner = manner, .next_checkpoint = 2};
    uint64_t most_slots = (uint64_t)pool->model.slot_count + MOST_NEW_SLOTS;
    while (churn.done < cycles && pool->model.slot_count < most_slots && !hnd_stopped(run)) {
        run->monitor->now.round = churn.done;
        if (!start_cycle(&churn, cycles - churn.done) || hnd_stopped(run))
            break;
        finish_cycle(&churn);
    }
    return churn.done;
}
