/* Makes a threaded program's calls and has them judged, on scheduled threads or on real ones. */
#ifndef HND_THREADS_EXECUTE_H
#define HND_THREADS_EXECUTE_H

#include "threads/run/history.h"
#include "threads/runtime/observations.h"

/* What the threads run on. */
typedef struct {
    hnd_allocator allocator;
    /* Has threads 1 to `count` each call hnd_take_steps and exit. */
    void (*fork_and_join)(uint32_t count);
    void (*begin_step)(uint8_t step);
    /* The handles that a step created pass to other threads, with synchronisation. */
    void (*hand_over)(uint8_t step);
    void (*receive)(uint8_t step);
    /* These bracket a call, and return the time. `enter` waits for any that it may not overlap. */
    uint64_t (*enter)(hnd_call_kind kind);
    uint64_t (*leave)(hnd_call_kind kind);
    /* The caller writes its data for the object in this slot. */
    void (*use_slot)(uint32_t slot);
} hnd_stage;

typedef enum {
    HND_OPENING,
    HND_FILLING,
    HND_OVERLAPPING,
    HND_AUDITING,
    HND_REFILLING,
    HND_CLOSING
} hnd_phase;

/* It holds no pointer to the heap, so that a child process can fill it in. */
typedef struct {
    bool failed;
    hnd_phase phase;
    /* The rule that was broken; and for a wrong answer, the rest of the ruling and the call. */
    hnd_ruling ruling;
    hnd_phrase blamed;
    /* For any other failure. */
    hnd_fault fault;
    hnd_history history;
    uint32_t refilled;
} hnd_result;

/* For the main thread. After a wrong answer the pool is left open. */
void hnd_execute(const hnd_threaded_program *program, const hnd_impl *impl, const hnd_stage *stage,
                 hnd_result *result);

void hnd_take_steps(uint32_t thread);

/* "T1 destroy @3" without its thread. */
hnd_phrase hnd_say_call(const hnd_call *call);

#endif
