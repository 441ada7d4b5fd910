/* Makes threaded programs from random numbers, or from an engine's bytes. */
#ifndef HND_THREADS_COMPOSE_H
#define HND_THREADS_COMPOSE_H

#include "host/prng.h"
#include "threads/program/program.h"

enum { HND_MAX_EDGES = 12, HND_SHORT_REFILL = 12 };

/* The live counts at which a growing pool, opened at its smallest, allocates for the next create.
 */
typedef struct {
    uint32_t count, at[HND_MAX_EDGES];
} hnd_edges;

hnd_threaded_program hnd_random_threaded_program(hnd_prng *prng, const hnd_impl *impl,
                                                 const hnd_edges *edges);

/* One thread makes the create that allocates at `edge`, while another makes a call of this kind. */
hnd_threaded_program hnd_program_at_edge(const hnd_impl *impl, uint32_t edge, hnd_call_kind kind);

/* `points` is about how many switching points the program has. */
hnd_policy hnd_random_policy(hnd_prng *prng, uint64_t points);

/* Any bytes are a program and a policy, which may point to the program's schedule. */
void hnd_decode_threaded_program(const uint8_t *bytes, size_t size, const hnd_impl *impl,
                                 const hnd_edges *edges, hnd_threaded_program *program,
                                 hnd_policy *policy);

#endif
