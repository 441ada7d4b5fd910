/* One program on one implementation: what the files that make the calls share. Each of their
   functions asks the model, calls, and compares. */
#ifndef HND_CHECK_RUN_H
#define HND_CHECK_RUN_H

#include "check/heap.h"
#include "check/model.h"
#include "check/sanitizer.h"

/* What a handle holds before create writes it. */
#define HND_UNWRITTEN_HANDLE ((hnd_handle){0xeeeeeeeeeeeeeeeeu, 0xeeeeeeeeeeeeeeeeu})

/* One opening. It lasts as long as the run, since a faulty pool may use its config or its
   allocator at any time. */
typedef struct hnd_pool {
    void *state;
    uint8_t letter;
    hnd_model model;
    hnd_account account;
    hnd_guarded config;
    struct hnd_pool *earlier;
} hnd_pool;

typedef struct {
    const hnd_impl *impl;
    hnd_monitor *monitor;
    hnd_heap heap;
    hnd_object *objects;
    /* How many objects the steps so far have named. */
    uint32_t named;
    /* NULL where a pool is closed, or could not be opened. */
    hnd_pool *pools[HND_MAX_POOLS];
    hnd_pool *newest;
    uint32_t openings, open_count;
    /* As the present call began. */
    hnd_malloc_counts mallocs;
    uint64_t refusals;
    hnd_answer answer;
} hnd_run;

/* A handle that is about to be sent, and what must come of it. */
typedef struct {
    hnd_ref ref;
    hnd_handle bits;
    hnd_expectation expected;
} hnd_query;

static inline bool hnd_stopped(const hnd_run *run) {
    return run->monitor->finding.found || run->monitor->cut_program == run->monitor->tally.programs;
}

static inline void hnd_reach(hnd_run *run, hnd_rule rule) {
    run->monitor->tally.reached[rule] = true;
}

static inline hnd_answer hnd_status_answer(hnd_status status) {
    return (hnd_answer){.form = HND_ANSWER_STATUS, .value = (uint32_t)status};
}

static inline hnd_answer hnd_number_answer(uint64_t number) {
    return (hnd_answer){.form = HND_ANSWER_NUMBER, .value = number};
}

/* calls.c: these go before and after each call of the implementation. `ref` may be NULL. */
void hnd_begin_call(hnd_run *run, const hnd_pool *pool, hnd_step_kind call, const hnd_ref *ref,
                    size_t length);
void hnd_end_call(hnd_run *run, hnd_answer answer, bool succeeded);
void hnd_note_answer(hnd_run *run, hnd_answer answer);
/* A finding against the answer last noted. */
void hnd_reject(hnd_run *run, hnd_rule rule, hnd_phrase expected);

/* `object` stands in for the one that `ref` names, unless it is NULL. */
hnd_query hnd_prepare(hnd_run *run, hnd_pool *pool, hnd_ref ref, const hnd_object *object);
/* Whether a destroy may be sent. If it is to succeed, the model's object dies here. */
bool hnd_prepare_destroy(hnd_run *run, hnd_pool *pool, const hnd_query *query);
void hnd_judge_slot(hnd_run *run, hnd_pool *pool, const hnd_query *query, uint32_t slot);
void hnd_check_resolve(hnd_run *run, hnd_pool *pool, hnd_ref ref, const hnd_object *object);
void hnd_check_destroy(hnd_run *run, hnd_pool *pool, hnd_ref ref, const hnd_object *object);
void hnd_check_count(hnd_run *run, hnd_pool *pool);
void hnd_check_clear(hnd_run *run, hnd_pool *pool);

/* creation.c: true when the object is now alive. */
bool hnd_check_create(hnd_run *run, hnd_pool *pool, uint32_t number);
bool hnd_judge_create(hnd_run *run, hnd_pool *pool, uint32_t number, hnd_status status,
                      hnd_handle handle);
/* Whether a create may fail like this. `starved`: the allocator refused something in the call. */
bool hnd_refusal_is_allowed(hnd_run *run, hnd_pool *pool, hnd_status status, bool starved);
/* The object just created has the bits of the dead object `earlier`. */
void hnd_judge_alias(hnd_run *run, hnd_pool *pool, uint32_t number, const hnd_object *earlier);

/* pools.c */
void hnd_check_open(hnd_run *run, const hnd_step *step);
void hnd_check_close(hnd_run *run, hnd_pool *pool);
void hnd_free_pools(hnd_run *run);

/* batches.c: where an implementation lacks a batch call, these make the single calls. */
typedef struct {
    const hnd_ref *refs;
    size_t length;
    unsigned offset;
    /* As for hnd_prepare. */
    const hnd_object *object;
} hnd_batch;
size_t hnd_check_create_many(hnd_run *run, hnd_pool *pool, uint32_t first, size_t length,
                             unsigned offset);
void hnd_check_destroy_many(hnd_run *run, hnd_pool *pool, hnd_batch batch);
void hnd_check_resolve_many(hnd_run *run, hnd_pool *pool, hnd_batch batch);
void hnd_check_list(hnd_run *run, hnd_pool *pool, size_t room, unsigned offset);

/* sweeps.c and churn.c: the long steps. Those that return a number say how much they did. */
uint64_t hnd_fill(hnd_run *run, hnd_pool *pool, uint32_t length);
uint64_t hnd_drain(hnd_run *run, hnd_pool *pool, uint64_t keep, unsigned order);
void hnd_probe(hnd_run *run, hnd_pool *pool, uint32_t number, const hnd_object *object);
void hnd_audit(hnd_run *run, hnd_pool *pool);
uint64_t hnd_churn(hnd_run *run, hnd_pool *pool, uint64_t cycles, unsigned manner);

#endif
