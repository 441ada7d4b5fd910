/* An implementation under measurement, with its pool and the calls that workloads make on it.
   The mode is hidden here, so each workload is written once. */
#ifndef HND_BENCH_SUBJECT_H
#define HND_BENCH_SUBJECT_H

#include "host/handle_array.h"

#include <stdbool.h>

enum { HND_BATCH = 256 };

typedef enum { HND_MODE_SINGLE, HND_MODE_BATCH, HND_MODE_COUNT } hnd_mode;

enum { HND_CALLS_CREATE = 1, HND_CALLS_DESTROY = 2, HND_CALLS_RESOLVE = 4 };

typedef struct {
    const hnd_impl *impl;
    hnd_allocator allocator;

    void *pool;
    /* The live handles, at native width. An object's index here is its place. */
    void *handles;
    /* An aged pool's most recently destroyed handles. */
    void *dead;
    /* The current workload's own data. */
    void *bodies;

    /* Why the current workload cannot go on, or NULL. */
    const char *stopped;

    /* Locality of the user's data, counted by `frame`. */
    uint64_t spawns;
    uint64_t warm_spawns;
    uint32_t slot_span;

    /* The floor control may be sent dead handles, and its answers to them are not judged. */
    bool is_floor;
    /* A singleton may give NULL as its pool. */
    bool is_open;
    /* It stopped because of a wrong answer, not because of a declared limit. */
    bool wrong;
} hnd_subject;

/* Both keep the first reason given, and return false. */
bool hnd_subject_skip(hnd_subject *subject, const char *reason);
bool hnd_subject_wrong(hnd_subject *subject, const char *reason);

/* Whether it has batch forms of all these HND_CALLS_. */
bool hnd_subject_batches(const hnd_subject *subject, unsigned calls);

/* Whether its declared limits allow `live` objects; if not, it is skipped. */
bool hnd_subject_fits(hnd_subject *subject, uint32_t live);

/* Opens a pool for `live` objects. A growing pool is told that number only with `reserve`. */
bool hnd_subject_open(hnd_subject *subject, uint32_t live, bool reserve);
void hnd_subject_close_pool(hnd_subject *subject);
/* Closes the pool, and frees the tables that belong to it. */
void hnd_subject_release(hnd_subject *subject);

static inline void *hnd_subject_at(const hnd_subject *subject, const void *array, size_t index) {
    return (char *)array + index * subject->impl->handle_bytes;
}

/* These take any n, and pass at most HND_BATCH handles to a batch call. Batch mode falls back to
   single calls where there is no batch call, which suits set-up. */
bool hnd_subject_create(hnd_subject *subject, hnd_mode mode, void *handles, size_t n);
bool hnd_subject_destroy(hnd_subject *subject, hnd_mode mode, const void *handles, size_t n);
/* Returns the wrapping sum of the slots. */
uint32_t hnd_subject_sum(const hnd_subject *subject, hnd_mode mode, const void *handles, size_t n);
/* At most HND_BATCH. */
void hnd_subject_resolve(const hnd_subject *subject, hnd_mode mode, const void *handles,
                         uint32_t *slots, size_t n);

/* Between the live handles at some places and a packed array. */
void hnd_subject_gather(const hnd_subject *subject, const uint32_t *places, void *out, size_t n);
void hnd_subject_scatter(hnd_subject *subject, const uint32_t *places, const void *in, size_t n);

/* Set-up: destroys the objects at these places; `dead`, unless NULL, receives their handles. */
bool hnd_subject_vacate(hnd_subject *subject, const uint32_t *places, size_t n, void *dead);
/* The same, and then creates an object for each place. */
bool hnd_subject_replace(hnd_subject *subject, const uint32_t *places, size_t n, void *dead);

/* How many of `total` items, from `done` on, go in the next batch. */
static inline size_t hnd_next_batch(size_t done, size_t total) {
    return total - done < HND_BATCH ? total - done : HND_BATCH;
}

#endif
