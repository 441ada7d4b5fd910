/* What the strategies for several threads share.
 *
 * Their create, destroy and resolve may overlap in any way. No other call on a pool may overlap
 * anything. The allocator must be thread-safe. A resolve does not keep its object alive.
 *
 * The headers serve both C and C++, so shared fields are plain integers that are reached through
 * the __atomic builtins of gcc and clang.
 */
#ifndef HANDLEBENCH_CONCURRENT_H
#define HANDLEBENCH_CONCURRENT_H

#include <handlebench/support.h>

enum {
    /* State that threads would fight over exists this many times, and each thread uses one copy,
       its stripe. More threads than stripes still work, but get in each other's way. */
    HND_STRIPES = 32,
    /* Two cache lines: small data this far apart shares none, however its block is aligned. */
    HND_STRIPE_BYTES = 128
};

#endif
