#include "threads/run/history.h"

#include <string.h>

enum { MOST_EVENTS = HND_MAX_THREAD_STEPS * HND_BATCH, MEMO_BITS = 12 };

/* A single call, or one element of a batch. The elements may take effect in either order. */
typedef struct {
    const hnd_call *call;
    uint32_t index;
    hnd_status status;
    /* A bit for each event that returned before this one began. */
    uint32_t earlier;
    /* For a create: the slots that may be out of its reach, retired ones aside. */
    uint64_t crowd;
} event;

typedef struct {
    event events[MOST_EVENTS];
    uint32_t count, order[MOST_EVENTS];
    hnd_model *model;
    const hnd_model *start;
    /* Sets of events from which no order leads on. Filled only once the search has to go back. */
    uint32_t *dead_ends;
    bool went_back;
    hnd_ruling *ruling;
    const hnd_call **blamed;
    int64_t furthest;
} search;

bool hnd_judge_call(hnd_model *model, const hnd_call *call, uint32_t index, hnd_status status,
                    hnd_ruling *ruling) {
    uint32_t number = call->objects[index], slot = call->slots[index];
    hnd_handle handle = call->handles[index];
    if (call->kind == HND_CREATES)
        return hnd_judge_create(model, &(hnd_outcome){.status = status, .handle = handle},
                                ruling) &&
               (status != HND_OK || hnd_judge_new_slot(model, number, handle, slot, ruling));
    hnd_expectation expected = hnd_expect(model, handle, hnd_model_object(model, number));
    if (expected.demand == HND_DO_NOT_SEND)
        return true;
    return call->kind == HND_RESOLVES ? hnd_judge_resolve(model, &expected, slot, ruling)
                                      : hnd_judge_destroy(model, &expected, status, ruling);
}

/* A batch destroy that ended one of its two objects does not say which. Bits of `guesses` do. */
static void add_events(search *in, const hnd_call *call, uint32_t *guesses) {
    bool is_unclear = call->kind == HND_DESTROYS && call->length > 1 && call->done == 1;
    uint32_t first = is_unclear ? *guesses & 1 : 0;
    *guesses >>= is_unclear;
    hnd_status failure = call->kind == HND_CREATES ? HND_FULL : HND_NOT_ALIVE;
    for (uint32_t i = 0; i < call->length && (call->kind != HND_CREATES || i <= call->done); i++) {
        hnd_status status = (i ^ first) < call->done ? HND_OK : failure;
        /* In order of return, which is nearly always the order that explains them. */
        uint32_t at = in->count++;
        for (; at && in->events[at - 1].call->end > call->end; at--)
            in->events[at] = in->events[at - 1];
        in->events[at] = (event){call, i, call->length == 1 ? call->status : status, 0, 0};
    }
}

/* The contract's allowance for HND_FULL: objects alive at any time in the call, overlapping creates
   and destroys, and the threads' caches. Every stricter rule accuses some correct design. */
static void relate(search *in, event *one, uint32_t threads) {
    one->crowd =
        in->start->live + (threads > 1 ? (uint64_t)in->start->impl->cached_slots * threads : 0);
    for (uint32_t i = 0; i < in->count; i++) {
        const event *other = &in->events[i];
        bool before = other->call->end < one->call->start;
        bool after = other->call->start > one->call->end;
        one->earlier |= (uint32_t)before << i;
        if (other == one || after || other->call->kind == HND_RESOLVES)
            continue;
        one->crowd += !before;
        if (other->status == HND_OK && other->call->kind == HND_CREATES)
            one->crowd++;
        else if (other->status == HND_OK && before)
            one->crowd--;
    }
}

static bool apply(search *in, const event *next, hnd_ruling *ruling) {
    hnd_model *model = in->model;
    model->slack = next->crowd > model->live ? next->crowd - model->live : 0;
    bool allowed = hnd_judge_call(model, next->call, next->index, next->status, ruling);
    model->slack = 0;
    return allowed;
}

static void go_back(search *in, uint32_t depth, hnd_ruling *ruling) {
    hnd_model_copy(in->model, in->start);
    for (uint32_t i = 0; i < depth; i++)
        apply(in, &in->events[in->order[i]], ruling);
}

static uint32_t *memo_of(search *in, uint32_t done) {
    return &in->dead_ends[done * 0x9e3779b1u >> (32 - MEMO_BITS)];
}

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_EVENTS deep
static bool extend(search *in, uint32_t done, uint32_t depth) {
    if (depth == in->count)
        return true;
    hnd_ruling ruling;
    ruling.tally = in->ruling->tally;
    for (uint32_t i = 0; i < in->count; i++) {
        const event *next = &in->events[i];
        uint32_t with = done | 1u << i;
        if (with == done || next->earlier & ~done || (in->went_back && *memo_of(in, with) == with))
            continue;
        if (!apply(in, next, &ruling)) {
            if (depth > in->furthest) {
                in->furthest = depth;
                *in->ruling = ruling;
                *in->blamed = next->call;
            }
            continue;
        }
        in->order[depth] = i;
        if (extend(in, with, depth + 1))
            return true;
        if (!in->went_back)
            memset(in->dead_ends, 0, sizeof *in->dead_ends << MEMO_BITS);
        in->went_back = true;
        *memo_of(in, with) = with;
        go_back(in, depth, &ruling);
    }
    return false;
}

bool hnd_explain_history(hnd_model *model, const hnd_history *history, uint32_t first, uint32_t end,
                         uint32_t threads, hnd_ruling *ruling, const hnd_call **blamed) {
    static hnd_model start;
    static uint32_t dead_ends[1 << MEMO_BITS];
    hnd_model_copy(&start, model);
    search in = {.model = model,
                 .start = &start,
                 .dead_ends = dead_ends,
                 .ruling = ruling,
                 .blamed = blamed,
                 .furthest = -1};
    for (uint32_t attempt = 0;; attempt++) {
        uint32_t guesses = attempt;
        in.count = 0;
        in.went_back = false;
        for (uint32_t step = first; step < end; step++)
            if (history->calls[step][0].end)
                add_events(&in, &history->calls[step][0], &guesses);
        if (guesses)
            return false;
        for (uint32_t i = 0; i < in.count; i++)
            relate(&in, &in.events[i], threads);
        if (extend(&in, 0, 0))
            return true;
    }
}

uint32_t hnd_overlaps_in(const hnd_history *history, bool at_once) {
    uint32_t overlaps = 0;
    for (uint32_t i = 0; i < HND_MAX_THREAD_STEPS; i++) {
        const hnd_call *one = history->calls[i];
        for (uint32_t j = 0; one->end && j < i; j++) {
            const hnd_call *other = history->calls[j];
            if (other->end && other->thread && other->thread != one->thread &&
                (!at_once || (one->start < other->end && other->start < one->end)))
                overlaps |= hnd_overlap_of(one->kind, other->kind);
        }
    }
    return overlaps;
}
