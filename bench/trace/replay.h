/* Runs a trace on a pool through single vtable calls. Every implementation gets the same steps:

       hnd_trace_load_or_die(&trace, path, NULL);
       hnd_replay replay = hnd_replay_plan(&trace);             (the trace may now be freed)
       hnd_handle *cells = calloc(replay.cells, sizeof *cells); (one array can serve all pools)
       hnd_pass pass = hnd_replay_pass(&replay, impl, pool, cells);

   No dead handle is ever sent, so `floor` and pools that promise nothing can run any trace. */
#ifndef HND_TRACE_REPLAY_H
#define HND_TRACE_REPLAY_H

#include "trace/trace.h"

#include <handlebench/impl.h>

typedef struct {
    /* Each one's number is a cell: where its handle is kept, recycled after its destroy. */
    hnd_event *steps;
    /* The operations of one pass. */
    size_t count;
    /* The trace's peak of live objects: the capacity that a pool needs. */
    uint32_t cells;
    /* A trace with no lookups gets two for each create and destroy: of that object, and of a random
       live one. */
    uint64_t added_lookups;
    /* Lookups of dead objects, which go to a random live one instead, if there is one. */
    uint64_t redirected_lookups;
    /* Of the objects left alive, so that a pass leaves the pool empty. */
    uint64_t added_destroys;
    /* What a pass gives on every correct implementation. */
    uint64_t checksum;
} hnd_replay;

typedef struct {
    /* Of the first create or destroy that failed, which ends the pass and leaves objects alive.
       HND_NOT_ALIVE also when a live handle did not resolve. */
    hnd_status status;
    uint64_t operations;
    uint64_t checksum;
    /* Differs between implementations. It is there so that every slot is consumed. */
    uint64_t slot_sum;
} hnd_pass;

hnd_replay hnd_replay_plan(const hnd_trace *trace);
void hnd_replay_free(hnd_replay *replay);

/* Allocates nothing. `cells` has room for replay->cells handles, and carries nothing between
   passes. */
hnd_pass hnd_replay_pass(const hnd_replay *replay, const hnd_impl *impl, void *pool,
                         hnd_handle *cells);

#endif
