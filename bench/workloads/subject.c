#include "workloads/subject.h"

#include "workloads/single_calls.h"

#include <stdlib.h>

bool hnd_subject_skip(hnd_subject *subject, const char *reason) {
    if (!subject->stopped)
        subject->stopped = reason;
    return false;
}

bool hnd_subject_wrong(hnd_subject *subject, const char *reason) {
    if (!subject->stopped)
        subject->wrong = true;
    return hnd_subject_skip(subject, reason);
}

bool hnd_subject_batches(const hnd_subject *subject, unsigned calls) {
    const hnd_impl *impl = subject->impl;
    return (!(calls & HND_CALLS_CREATE) || impl->create_many) &&
           (!(calls & HND_CALLS_DESTROY) || impl->destroy_many) &&
           (!(calls & HND_CALLS_RESOLVE) || impl->resolve_many);
}

bool hnd_subject_fits(hnd_subject *subject, uint32_t live) {
    const hnd_impl *impl = subject->impl;
    bool fixed = impl->promises & HND_FIXED_CAPACITY;
    if (impl->max_slots && (uint64_t)live + (fixed ? 0 : impl->spare_slots) > impl->max_slots)
        return hnd_subject_skip(subject, "too many objects for its handle (max_slots)");
    if (fixed && impl->only_capacity && live > impl->only_capacity)
        return hnd_subject_skip(subject, "too many objects for its compile-time capacity");
    return true;
}

bool hnd_subject_open(hnd_subject *subject, uint32_t live, bool reserve) {
    const hnd_impl *impl = subject->impl;
    /* Handles never meet another pool here, so one owner serves them all. */
    hnd_config config = {.allocator = subject->allocator, .owner = 1};
    if (impl->only_capacity)
        config.capacity = impl->only_capacity;
    else if (reserve || (impl->promises & HND_FIXED_CAPACITY))
        config.capacity = live;
    void *pool = NULL;
    if (!hnd_subject_fits(subject, live) || impl->open(&config, &pool) != HND_OK)
        return hnd_subject_skip(subject, "it could not open a pool of this size");
    subject->pool = pool;
    subject->is_open = true;
    return true;
}

void hnd_subject_close_pool(hnd_subject *subject) {
    if (subject->is_open)
        subject->impl->close(subject->pool);
    subject->is_open = false;
}

void hnd_subject_release(hnd_subject *subject) {
    hnd_subject_close_pool(subject);
    free(subject->handles);
    free(subject->dead);
    subject->handles = subject->dead = NULL;
}

bool hnd_subject_create(hnd_subject *subject, hnd_mode mode, void *handles, size_t n) {
    const hnd_impl *impl = subject->impl;
    size_t made = 0;
    if (mode == HND_MODE_BATCH && impl->create_many)
        for (size_t at = 0; at < n && made == at; at += HND_BATCH)
            made += impl->create_many(subject->pool, hnd_subject_at(subject, handles, at),
                                      hnd_next_batch(at, n));
    else
        made = hnd_single_calls_of(impl)->create(impl, subject->pool, handles, n);
    return made == n || hnd_subject_skip(subject, "it ran out of slots or memory");
}

bool hnd_subject_destroy(hnd_subject *subject, hnd_mode mode, const void *handles, size_t n) {
    const hnd_impl *impl = subject->impl;
    void *pool = subject->pool;
    size_t destroyed = 0;
    if (mode == HND_MODE_BATCH && impl->destroy_many)
        for (size_t at = 0; at < n; at += HND_BATCH)
            destroyed += impl->destroy_many(pool, hnd_subject_at(subject, handles, at),
                                            hnd_next_batch(at, n));
    else
        destroyed = hnd_single_calls_of(impl)->destroy(impl, pool, handles, n);
    return destroyed == n || hnd_subject_wrong(subject, "it refused to destroy a live handle");
}

void hnd_subject_resolve(const hnd_subject *subject, hnd_mode mode, const void *handles,
                         uint32_t *slots, size_t n) {
    const hnd_impl *impl = subject->impl;
    if (mode == HND_MODE_BATCH && impl->resolve_many)
        impl->resolve_many(subject->pool, handles, slots, n);
    else
        hnd_single_calls_of(impl)->resolve(impl, subject->pool, handles, slots, n);
}

uint32_t hnd_subject_sum(const hnd_subject *subject, hnd_mode mode, const void *handles, size_t n) {
    _Alignas(64) uint32_t slots[HND_BATCH];
    uint32_t sum = 0;
    for (size_t at = 0; at < n; at += HND_BATCH) {
        size_t count = hnd_next_batch(at, n);
        hnd_subject_resolve(subject, mode, hnd_subject_at(subject, handles, at), slots, count);
        for (size_t i = 0; i < count; i++)
            sum += slots[i];
    }
    return sum;
}

void hnd_subject_gather(const hnd_subject *subject, const uint32_t *places, void *out, size_t n) {
    const void *handles = subject->handles;
    uint32_t width = subject->impl->handle_bytes;
    for (size_t i = 0; i < n; i++)
        hnd_array_put(out, width, i, hnd_array_get(handles, width, places[i]));
}

void hnd_subject_scatter(hnd_subject *subject, const uint32_t *places, const void *in, size_t n) {
    void *handles = subject->handles;
    uint32_t width = subject->impl->handle_bytes;
    for (size_t i = 0; i < n; i++)
        hnd_array_put(handles, width, places[i], hnd_array_get(in, width, i));
}

bool hnd_subject_vacate(hnd_subject *subject, const uint32_t *places, size_t n, void *dead) {
    hnd_handle batch[HND_BATCH];
    for (size_t at = 0; at < n; at += HND_BATCH) {
        void *dying = dead ? hnd_subject_at(subject, dead, at) : batch;
        hnd_subject_gather(subject, places + at, dying, hnd_next_batch(at, n));
        if (!hnd_subject_destroy(subject, HND_MODE_BATCH, dying, hnd_next_batch(at, n)))
            return false;
    }
    return true;
}

bool hnd_subject_replace(hnd_subject *subject, const uint32_t *places, size_t n, void *dead) {
    if (!hnd_subject_vacate(subject, places, n, dead))
        return false;
    hnd_handle batch[HND_BATCH];
    for (size_t at = 0; at < n; at += HND_BATCH) {
        if (!hnd_subject_create(subject, HND_MODE_BATCH, batch, hnd_next_batch(at, n)))
            return false;
        hnd_subject_scatter(subject, places + at, batch, hnd_next_batch(at, n));
    }
    return true;
}
