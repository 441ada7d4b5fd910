/* The strategies for several threads, on real ones. The checker's scheduler explores their
   interleavings in small pools; these reach what needs many objects or many threads. */
#include "support.h"

#include "host/prng.h"

#include <handlebench/generational_atomic.h>

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4, CELLS = 2000, STEPS = 15000, MOST_SLOTS = 1 << 16 };

/* cmocka's assertions belong to the main thread, so the others count what goes wrong. */
typedef struct {
    const hnd_impl *impl;
    hnd_config config;
    void *pool;
    hnd_handle handles[CELLS];
    /* A thread that takes a cell may replace its object, whoever made that. */
    atomic_bool cell_taken[CELLS], slot_taken[MOST_SLOTS];
    atomic_uint next_seed, errors, successes;
} shared_pool;

static shared_pool *open_shared(const hnd_impl *impl, uint32_t capacity) {
    shared_pool *shared = calloc(1, sizeof *shared);
    assert_non_null(shared);
    shared->config = hnd_default_config(impl->promises & HND_FIXED_CAPACITY ? capacity : 0);
    shared->impl = impl;
    assert_int_equal(impl->open(&shared->config, &shared->pool), HND_OK);
    return shared;
}

static void close_shared(shared_pool *shared, size_t live) {
    assert_int_equal(shared->errors, 0);
    assert_int_equal(shared->impl->count(shared->pool), live);
    shared->impl->close(shared->pool);
    free(shared);
}

static void run_threads(size_t count, void *(*job)(void *), void *context) {
    pthread_t threads[2 * HND_STRIPES];
    for (size_t i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, job, context), 0);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
}

/* True if the slot was in the other state. */
static bool mark_slot(shared_pool *shared, hnd_handle handle, bool taken) {
    uint32_t slot = shared->impl->resolve(shared->pool, handle);
    return slot < MOST_SLOTS && atomic_exchange(&shared->slot_taken[slot], taken) != taken;
}

static bool replace(shared_pool *shared, hnd_handle *handle) {
    const hnd_impl *impl = shared->impl;
    hnd_handle old = *handle;
    if ((old.lo || old.hi) &&
        !(mark_slot(shared, old, false) && impl->destroy(shared->pool, old) == HND_OK))
        return false;
    return impl->create(shared->pool, handle) == HND_OK && mark_slot(shared, *handle, true) &&
           impl->resolve(shared->pool, old) == HND_NO_SLOT;
}

static void *replace_at_random(void *context) {
    shared_pool *shared = context;
    hnd_prng prng = {hnd_mix(shared->next_seed++)};
    for (int step = 0; step < STEPS; step++) {
        uint32_t cell = hnd_random_below(&prng, CELLS);
        if (atomic_exchange(&shared->cell_taken[cell], true))
            continue;
        shared->errors += !replace(shared, &shared->handles[cell]);
        shared->cell_taken[cell] = false;
    }
    return NULL;
}

static void churn_on(const hnd_impl *impl, size_t threads) {
    shared_pool *shared = open_shared(impl, 2 * CELLS);
    run_threads(threads, replace_at_random, shared);
    for (size_t cell = 0; cell < CELLS; cell++)
        assert_true(mark_slot(shared, shared->handles[cell], false));
    close_shared(shared, CELLS);
}

static void live_objects_never_share_a_slot(void **state) {
    churn_on(*state, THREADS);
}

static void more_threads_than_stripes_work(void **state) {
    churn_on(*state, HND_STRIPES + 2);
}

static void *destroy_all(void *context) {
    shared_pool *shared = context;
    for (size_t cell = 0; cell < CELLS; cell++)
        shared->successes += shared->impl->destroy(shared->pool, shared->handles[cell]) == HND_OK;
    return NULL;
}

static void fill(shared_pool *shared) {
    for (size_t cell = 0; cell < CELLS; cell++)
        assert_int_equal(shared->impl->create(shared->pool, &shared->handles[cell]), HND_OK);
}

/* Also: the slots that those threads freed are still to be had after they have exited. */
static void exactly_one_of_racing_destroys_succeeds(void **state) {
    const hnd_impl *impl = *state;
    shared_pool *shared = open_shared(impl, CELLS);
    for (unsigned round = 1; round <= 20; round++) {
        fill(shared);
        for (size_t cell = 0; cell < CELLS; cell++)
            assert_true(impl->resolve(shared->pool, shared->handles[cell]) <=
                        CELLS + impl->cached_slots);
        run_threads(THREADS, destroy_all, shared);
        assert_int_equal(shared->successes, round * CELLS);
    }
    close_shared(shared, 0);
}

static void *destroy_and_create(void *context) {
    shared_pool *shared = context;
    for (size_t cell = shared->next_seed++; cell < CELLS; cell += THREADS)
        shared->errors += !replace(shared, &shared->handles[cell]);
    return NULL;
}

/* Destroys of loaded objects race with the creates that look for the gaps between them. */
static void a_loaded_pool_can_be_shared_at_once(void **state) {
    const hnd_impl *impl = *state;
    if (!impl->create_at)
        skip();
    for (int round = 0; round < 20; round++) {
        shared_pool *shared = open_shared(impl, 2 * CELLS);
        fill(shared);
        impl->close(shared->pool);
        assert_int_equal(impl->open(&shared->config, &shared->pool), HND_OK);
        for (size_t cell = CELLS; cell-- > 0;)
            if (cell % 7 == 0) {
                shared->handles[cell] = (hnd_handle){0, 0};
            } else {
                assert_int_equal(impl->create_at(shared->pool, shared->handles[cell]), HND_OK);
                assert_true(mark_slot(shared, shared->handles[cell], true));
            }
        run_threads(THREADS, destroy_and_create, shared);
        close_shared(shared, CELLS);
    }
}

static void a_starved_cache_steals_before_the_table_grows(void **state) {
    (void)state;
    static hnd_generational_atomic pool;
    static hnd_generational_atomic_handle handles[1024];
    hnd_config config = hnd_default_config(1024);
    assert_int_equal(hnd_generational_atomic_init(&pool, &config), HND_OK);
    for (size_t i = 0; i < 1024; i++)
        assert_int_equal(hnd_generational_atomic_create(&pool, &handles[i]), HND_OK);
    for (size_t i = 0; i < 1024; i++)
        assert_int_equal(hnd_generational_atomic_destroy(&pool, handles[i]), HND_OK);
    /* As if another thread had destroyed them. */
    pool.caches[5] = pool.caches[0];
    pool.caches[0] = (hnd_generational_atomic_cache){0};
    for (size_t i = 0; i < 1024; i++)
        assert_int_equal(hnd_generational_atomic_create(&pool, &handles[i]), HND_OK);
    assert_int_equal(pool.capacity, 1024);
    assert_int_equal(hnd_generational_atomic_count(&pool), 1024);
    hnd_generational_atomic_release(&pool);
}

static void pages_tile_the_slots(void **state) {
    (void)state;
    const uint32_t cases[][3] = {{0, 0, 0}, {1, 0, 1},  {2, 1, 0},
                                 {3, 1, 1}, {12, 3, 4}, {UINT32_MAX, 31, INT32_MAX}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(hnd_generational_atomic_page_of(cases[i][0]), cases[i][1]);
        assert_int_equal(hnd_generational_atomic_index_in_page(cases[i][0]), cases[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest typed[] = {
        cmocka_unit_test(a_starved_cache_steals_before_the_table_grows),
        cmocka_unit_test(pages_tile_the_slots),
    };
    struct CMUnitTest tests[] = {
        cmocka_unit_test(live_objects_never_share_a_slot),
        cmocka_unit_test(more_threads_than_stripes_work),
        cmocka_unit_test(exactly_one_of_racing_destroys_succeeds),
        cmocka_unit_test(a_loaded_pool_can_be_shared_at_once),
    };
    int failed = cmocka_run_group_tests(typed, NULL, NULL);
    for (size_t i = 0; hnd_builtin(i); i++)
        if (hnd_builtin(i)->overlaps)
            failed += run_on(hnd_builtin(i), tests, sizeof tests / sizeof *tests);
    return failed != 0;
}
