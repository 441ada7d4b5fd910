/* google/benchmark, for C. Each slice is one benchmark of one iteration, timed by the caller:
   the library's own pause and resume cost more than a thousand operations. */
#ifndef HND_BENCH_SHIM_H
#define HND_BENCH_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* No operations: the slice gave no figure. */
typedef struct {
    uint64_t nanoseconds;
    uint64_t operations;
    uint64_t preempted_nanoseconds;
} hnd_sample;

typedef hnd_sample (*hnd_slice_runner)(void *context, size_t index);

/* Slices run in the order in which they were added. */
void hnd_shim_add(const char *name, hnd_slice_runner run, void *context, size_t index);

/* Runs them all and writes google/benchmark's JSON. False when the file cannot be written. */
bool hnd_shim_run(const char *json_path);

#ifdef __cplusplus
}
#endif

#endif
