/* A trace as steps that every implementation can run. No dead handle is ever sent, so `floor` and
   pools that promise nothing can run any trace. */
#ifndef HND_TRACE_REPLAY_H
#define HND_TRACE_REPLAY_H

#include "trace/trace.h"

typedef struct {
    /* Each one's number is its handle's position in an array, reused after its destroy. */
    hnd_event *steps;
    /* The operations of one pass. */
    size_t count;
    /* The trace's peak of live objects: the capacity that a pool needs. */
    uint32_t peak;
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

hnd_replay hnd_replay_plan(const hnd_trace *trace);
/* Exits if the trace cannot be read. */
hnd_replay hnd_replay_of_file(const char *path);
void hnd_replay_free(hnd_replay *replay);

/* A scratch file that the same build reads far faster than the trace. Both exit on failure. */
void hnd_replay_save(const hnd_replay *replay, const char *path);
hnd_replay hnd_replay_read(const char *path);

#endif
