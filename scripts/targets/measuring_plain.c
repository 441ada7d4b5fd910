/* Times one strategy as an engine would use it: its typed header, the library, and plain loops.
 * It shares no code with bench/, so that inline mode can be held against it.
 *
 * measuring_inline.py builds it with -DHEADER='<handlebench/ids.h>' -DNAME=hnd_ids, and -DFIXED for
 * a fixed pool. It loads one copy for each strategy, so that their samples can take turns.
 */
#ifdef HEADER
#include HEADER
#else
#include <handlebench/generational.h>
#define NAME hnd_generational
#endif

#include <stdlib.h>
#include <time.h>

#define JOINED(prefix, suffix) prefix##suffix
#define JOIN(prefix, suffix) JOINED(prefix, suffix)
#define CALL(suffix) JOIN(NAME, _##suffix)

typedef CALL(handle) handle;

int fill_and_age(uint32_t count);
double sample_resolve(void);
double sample_churn(void);

enum { LOOKUPS = 32768, WAVE = 256 };

static NAME *pool;
static handle *live, picked[LOOKUPS];
static uint32_t *order, objects;
static volatile uint32_t sink;

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static uint32_t below(uint32_t bound) {
    return (uint32_t)((uint64_t)random() * bound >> 31);
}

/* Leaves `n` different objects at the start of `order`, and their handles in `picked`. */
static void pick_victims(uint32_t n) {
    for (uint32_t i = 0; i < n; i++) {
        uint32_t other = i + below(objects - i), object = order[other];
        order[other] = order[i];
        order[i] = object;
        picked[i] = live[object];
    }
}

__attribute__((noinline)) static uint32_t look_up(const NAME *from, const handle *handles,
                                                  size_t n) {
    uint32_t sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += CALL(resolve)(from, handles[i]);
    return sum;
}

__attribute__((noinline)) static void replace(NAME *in, handle *handles, size_t n) {
    size_t destroyed = 0;
    for (size_t i = 0; i < n; i++)
        destroyed += CALL(destroy)(in, handles[i]) == HND_OK;
    for (size_t i = 0; i < n; i++)
        if (CALL(create)(in, &handles[i]) != HND_OK || destroyed != n)
            abort();
}

static void warm(void) {
    sink = look_up(pool, live, objects) + look_up(pool, live, objects) + sink;
}

static double churn(uint32_t n) {
    pick_victims(n);
    warm();
    double start = nanoseconds();
    for (uint32_t at = 0; at < n; at += WAVE)
        replace(pool, picked + at, n - at < WAVE ? n - at : WAVE);
    double taken = nanoseconds() - start;
    for (uint32_t i = 0; i < n; i++)
        live[order[i]] = picked[i];
    return taken / n;
}

static hnd_status open_pool(void) {
    hnd_config config = {.allocator = hnd_system_allocator(), .owner = 1};
#ifdef FIXED
    config.capacity = objects;
    return CALL(open)(&config, &pool);
#else
    static NAME storage;
    pool = &storage;
    return CALL(init)(pool, &config);
#endif
}

/* Call it once. 0 on success. */
int fill_and_age(uint32_t count) {
    objects = count;
    live = calloc(objects, sizeof *live);
    order = calloc(objects, sizeof *order);
    if (objects < 8 || objects > 8 * LOOKUPS || !live || !order || open_pool() != HND_OK)
        return 1;
    for (uint32_t i = 0; i < objects; i++) {
        order[i] = i;
        if (CALL(create)(pool, &live[i]) != HND_OK)
            return 1;
    }
    for (int turn = 0; turn < 8; turn++)
        churn(objects / 8);
    return 0;
}

/* The nanoseconds of one random resolve. */
double sample_resolve(void) {
    for (size_t i = 0; i < LOOKUPS; i++)
        picked[i] = live[below(objects)];
    warm();
    double start = nanoseconds();
    sink = look_up(pool, picked, LOOKUPS);
    return (nanoseconds() - start) / LOOKUPS;
}

/* The nanoseconds of one destroy and one create. */
double sample_churn(void) {
    uint32_t burst = objects / 4 * 3 < LOOKUPS ? objects / 4 * 3 : LOOKUPS;
    uint32_t bursts = LOOKUPS / burst;
    double total = 0;
    churn(burst < LOOKUPS / 4 ? burst : LOOKUPS / 4);
    for (uint32_t done = 0; done < bursts; done++)
        total += churn(burst);
    return total / bursts;
}
