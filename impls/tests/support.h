/* What the strategies' tests share: cmocka, a watched allocator, and calls that must succeed. */
#ifndef HND_TESTS_SUPPORT_H
#define HND_TESTS_SUPPORT_H

#include "host/allocator.h"
#include "host/handle_array.h"

#include <handlebench/registry.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

extern const hnd_impl hnd_static_bitmap_impl, hnd_packed_portable_impl;

/* Start from zero. */
typedef struct {
    hnd_usage usage;
    /* Calls other than frees. From number `fail_from` on, unless that is 0, they fail. */
    uint64_t requests, fail_from;
} test_heap;

static inline void *test_resize(void *context, void *block, size_t old_size, size_t new_size) {
    test_heap *heap = context;
    if (new_size && ++heap->requests >= heap->fail_from && heap->fail_from)
        return NULL;
    hnd_allocator counting = hnd_counting_allocator(&heap->usage);
    return counting.resize(counting.context, block, old_size, new_size);
}

static inline hnd_config config_on(test_heap *heap, uint32_t capacity) {
    return (hnd_config){.allocator = {test_resize, heap}, .capacity = capacity, .owner = 1};
}

/* A pool behind its vtable, with a heap of its own. */
typedef struct {
    const hnd_impl *impl;
    void *pool;
    test_heap heap;
} test_pool;

static inline void open_as(test_pool *t, const hnd_impl *impl, uint32_t capacity, uint32_t owner,
                           uint64_t limit) {
    *t = (test_pool){.impl = impl};
    hnd_config config = config_on(&t->heap, capacity);
    config.owner = owner;
    config.generation_limit = limit;
    assert_int_equal(impl->open(&config, &t->pool), HND_OK);
}

/* A growing pool is given no hint, so that it has to grow. */
static inline void open_for(test_pool *t, const hnd_impl *impl, uint32_t objects) {
    open_as(t, impl, impl->promises & HND_FIXED_CAPACITY ? objects : 0, 1, 0);
}

static inline void close_clean(test_pool *t) {
    t->impl->close(t->pool);
    assert_int_equal(t->heap.usage.bytes, 0);
}

static inline hnd_handle create(test_pool *t) {
    hnd_handle handle;
    assert_int_equal(t->impl->create(t->pool, &handle), HND_OK);
    return handle;
}

static inline void destroy(test_pool *t, hnd_handle handle) {
    assert_int_equal(t->impl->destroy(t->pool, handle), HND_OK);
}

static inline uint32_t resolve(const test_pool *t, hnd_handle handle) {
    return t->impl->resolve(t->pool, handle);
}

static inline void assert_rejected(test_pool *t, hnd_handle handle) {
    size_t live = t->impl->count(t->pool);
    assert_int_equal(resolve(t, handle), HND_NO_SLOT);
    assert_int_equal(t->impl->destroy(t->pool, handle), HND_NOT_ALIVE);
    assert_int_equal(t->impl->count(t->pool), live);
}

static inline bool same_handle(hnd_handle a, hnd_handle b) {
    return a.lo == b.lo && a.hi == b.hi;
}

/* Runs tests, each of which takes an hnd_impl as its state, on one implementation. */
static inline int run_on(const hnd_impl *impl, struct CMUnitTest *tests, size_t count) {
    for (size_t i = 0; i < count; i++)
        tests[i].initial_state = (void *)impl;
    print_message("%s\n", impl->name);
    return _cmocka_run_group_tests(impl->name, tests, count, NULL, NULL);
}

#endif
