/* What a run shows of itself. It holds no pointers and is always up to date, so that in shared
   memory it also says where a crash or a hang happened. */
#ifndef HND_CHECK_MONITOR_H
#define HND_CHECK_MONITOR_H

#include "check/rules.h"
#include "program/program.h"

enum { HND_PHRASE = 240, HND_LOGGED_STEPS = 4096 };

/* In place of an object's number: no body lives in that slot. */
#define HND_NOBODY UINT32_MAX

/* One call, in terms that mean the same for every implementation. */
typedef struct {
    /* An index into the steps; their count for the audit at the end. */
    uint32_t step;
    /* The kind of step that makes just this call. */
    uint8_t call;
    uint8_t pool;
    hnd_ref ref;
    /* The length of a batch, or the room of a list. */
    uint32_t length;
    /* How many rounds of a fill or a churn came before. */
    uint64_t round;
} hnd_question;

typedef enum {
    HND_NOT_ASKED,
    HND_ANSWER_DONE,
    HND_ANSWER_STATUS,
    HND_ANSWER_SLOT,
    HND_ANSWER_NUMBER
} hnd_answer_form;

typedef struct {
    hnd_answer_form form;
    /* For a slot: the object whose component data is there. */
    uint32_t body;
    uint64_t value;
} hnd_answer;

typedef struct {
    char text[HND_PHRASE];
} hnd_phrase;

typedef struct {
    bool found;
    hnd_rule rule;
    hnd_question question;
    hnd_phrase expected, answered;
} hnd_finding;

/* How far the runs so far have put an implementation to the test. */
typedef struct {
    volatile uint64_t operations, programs;
    uint64_t cut_short;
    bool reached[HND_RULES];
    /* The most reissues of its slot after which a dead handle was still refused. */
    uint64_t held_reuses;
    /* The fewest after which a dead handle's bits were issued again. */
    bool aliased;
    uint64_t first_alias;
    uint64_t most_live;
    uint64_t failures_injected;
    /* HND_NO_MEMORY from a pool whose memory the checker does not see. */
    uint64_t unexplained_refusals;
} hnd_tally;

/* Start from zero. */
typedef struct {
    hnd_tally tally;
    hnd_finding finding;
    hnd_question now;
    /* Set from outside to tally.programs, to end the present program early and cleanly. */
    volatile uint64_t cut_program;
    /* When `logging`, the answers to one question and to the first steps are kept. */
    bool logging;
    hnd_question watched;
    hnd_answer watched_answer;
    hnd_answer step_answers[HND_LOGGED_STEPS];
} hnd_monitor;

__attribute__((format(printf, 1, 2))) hnd_phrase hnd_say(const char *format, ...);
hnd_phrase hnd_say_object(uint32_t object);
hnd_phrase hnd_say_bits(hnd_handle handle);
hnd_phrase hnd_say_answer(hnd_answer answer);

/* Blames the present call. Only the first finding is kept. */
void hnd_fail(hnd_monitor *monitor, hnd_rule rule, hnd_phrase expected, hnd_phrase answered);

/* Keeps the answer to the present call, if it is the watched one. */
void hnd_log_answer(hnd_monitor *monitor, hnd_answer answer);

#endif
