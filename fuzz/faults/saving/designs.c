#include "designs.h"

#include "pool.h"
#include "saves.h"

#include <stdio.h>
#include <string.h>

enum { GROWING = 1, FIXED = 2, BOTH = 3 };

#define DESIGN(name, kinds, shape, summary)                                        \
    static hnd_status open_##name(const hnd_config *config, void **pool) {         \
        return hnd_saving_open((saving_design){name, shape, false}, config, pool); \
    }                                                                              \
    static hnd_status fixed_##name(const hnd_config *config, void **pool) {        \
        return hnd_saving_open((saving_design){name, shape, true}, config, pool);  \
    }
#include "switches.def"

static const struct {
    unsigned kinds;
    saving_shape shape;
    const char *name, *summary;
    hnd_status (*opens[2])(const hnd_config *config, void **pool);
} rows[] = {
#define DESIGN(name, kinds, shape, summary) \
    {kinds, shape, #name, #summary, {open_##name, fixed_##name}},
#include "switches.def"
};

static void declare_shape(hnd_impl *impl, saving_design design) {
    switch (design.shape) {
    case SINGLETON:
    case RETIRING:
        impl->promises |= HND_TAKES_LIMIT;
        impl->max_pools = design.shape == SINGLETON;
        break;
    case BACKLOG:
        impl->spare_slots = WAITING;
        impl->stale_horizon = WRAP;
        impl->max_lifetimes = 0;
        break;
    case COUNTER:
        impl->create_horizon = WRAP + (design.set == counter_horizon_one_too_long);
        impl->stale_horizon = impl->max_lifetimes = 0;
        break;
    case NARROW:
        impl->promises &= ~(uint32_t)HND_CHECKS_OWNER;
        impl->handle_bytes = 2;
        impl->min_capacity = LEAST_CAPACITY;
        impl->max_slots = NARROW_SLOTS;
        impl->stale_horizon = WRAP;
        impl->max_lifetimes = 0;
        break;
    case SALTED:
        if (design.set == salted || design.set == restore_keeps_generations)
            impl->promises &= ~(uint32_t)HND_DETERMINISTIC;
        impl->create_at = NULL;
        break;
    case WORLDS:
        impl->promises ^= HND_CHECKS_OWNER | HND_CHECKS_OPEN_OWNER | HND_DETERMINISTIC;
        impl->create_at = NULL;
        break;
    }
}

static hnd_impl declare(saving_design design) {
    hnd_impl impl = {.abi = HND_ABI,
                     .handle_bytes = 8,
                     .promises = HND_CHECKS_OWNER | HND_CHECKS_DESTROY | HND_REJECTS_FORGED |
                                 HND_ZERO_IS_EMPTY | HND_REUSES_SLOTS | HND_USES_ALLOCATOR |
                                 HND_DESTROY_NEVER_ALLOCATES | HND_DETERMINISTIC |
                                 (design.fixed ? HND_FIXED_CAPACITY : 0),
                     .stale_horizon = HND_FOREVER,
                     .max_lifetimes = UINT32_MAX,
                     .max_slots = WIDE_SLOTS,
                     .close = hnd_saving_close,
                     .create = hnd_saving_create,
                     .destroy = hnd_saving_destroy,
                     .resolve = hnd_saving_resolve,
                     .count = hnd_saving_count,
                     .list = hnd_saving_list,
                     .snapshot = hnd_saving_snapshot,
                     .restore = hnd_saving_restore,
                     .discard = hnd_saving_discard,
                     .create_at = hnd_saving_create_at,
                     .maintain = hnd_saving_maintain};
    declare_shape(&impl, design);
    return impl;
}

const hnd_impl *hnd_saving_design(size_t index, bool honest) {
    enum { MOST = 2 * sizeof rows / sizeof rows[0] };
    static hnd_impl impls[MOST];
    static char names[MOST][64];
    for (size_t at = 0; at < MOST; at++) {
        size_t row = at / 2;
        bool fixed = at % 2;
        if (!(rows[row].kinds & (fixed ? FIXED : GROWING)) ||
            honest != (strcmp(rows[row].summary, "HONEST") == 0) || index-- > 0)
            continue;
        snprintf(names[at], sizeof names[at], "%s%s", fixed ? "fixed-" : "", rows[row].name);
        for (char *gap = NULL; (gap = strchr(names[at], '_'));)
            *gap = '-';
        impls[at] = declare((saving_design){(saving_switch)row, rows[row].shape, fixed});
        impls[at].name = names[at];
        impls[at].summary = rows[row].summary;
        impls[at].open = rows[row].opens[fixed];
        return &impls[at];
    }
    return NULL;
}
