/* The test pools as a plug-in: the planted faults, or with HND_HONEST the honest weak designs.
   A switch named a_b is the implementation a-b as a growing pool, and fixed-a-b as a fixed one. */
#include "pool.h"
#include "saving/designs.h"

#include <stdio.h>
#include <string.h>

enum { GROWING = 1, FIXED = 2, BOTH = 3 };
enum {
    FEW_SLOTS = 100,
    FEW_LIFETIMES = 40,
    ONE_CAPACITY = 24,
    BACKLOG = 16,
    LONG_BACKLOG = 1024,
    SHORT_WRAP = 255
};

static test_design design_of(test_switch set, bool fixed) {
    test_design design = {set, fixed, .lifetimes = UINT32_MAX, .max_slots = TEST_SLOT_MASK};
    if (set == wraps_at_8_bits || set == horizon_one_too_long || set == wrapping)
        design.wrap = SHORT_WRAP;
    if (set == wraps_at_16_bits)
        design.wrap = UINT16_MAX;
    if (set == wraps_at_32_bits || set == restarts_after_clear || set == bare_index)
        design.wrap = UINT32_MAX;
    if (set == backlog || set == backlog_hides_early_wrap) {
        design.backlog = BACKLOG;
        design.wrap = set == backlog ? SHORT_WRAP : SHORT_WRAP - 1;
    }
    if (set == long_backlog_claims_no_wrap) {
        design.backlog = LONG_BACKLOG;
        design.wrap = SHORT_WRAP;
    }
    if (set == few_lifetimes || set == declared_lifetimes_ignored)
        design.lifetimes = FEW_LIFETIMES + (set == declared_lifetimes_ignored);
    if (set == few_slots || set == passes_max_slots || set == full_before_max_slots)
        design.max_slots = set == few_slots          ? FEW_SLOTS
                           : set == passes_max_slots ? FEW_SLOTS + 1
                                                     : FEW_SLOTS - 1;
    if (set == one_capacity || set == accepts_any_capacity)
        design.only_capacity = ONE_CAPACITY;
    design.uses_malloc = set == plain_malloc || set == bypasses_allocator || set == singleton;
    return design;
}

static uint32_t promises_waived(test_switch set) {
    switch (set) {
    case bare_index:
        return HND_CHECKS_OWNER | HND_ZERO_IS_EMPTY | HND_REJECTS_FORGED;
    case restarts_after_clear:
        return HND_CLEAR_KILLS | HND_REJECTS_FORGED;
    case aborts_on_dead:
    case aborts_on_forged:
        return HND_CHECKS_OWNER | HND_ZERO_IS_EMPTY | HND_REJECTS_FORGED | HND_CHECKS_DESTROY;
    case plain_malloc:
    case singleton:
    case leaks_from_malloc:
    case malloc_batch_create_stops_at_256:
        return HND_USES_ALLOCATOR;
    case sparse_slots:
        return HND_REUSES_SLOTS;
    default:
        return 0;
    }
}

static void declare_limits(hnd_impl *impl, test_design design) {
    test_switch set = design.set;
    if (design.wrap || design.lifetimes != UINT32_MAX) {
        impl->promises &= ~(uint32_t)HND_TAKES_LIMIT;
        impl->max_lifetimes = design.wrap ? 0 : FEW_LIFETIMES;
    }
    if (set == wrapping || set == horizon_one_too_long || design.backlog == BACKLOG)
        impl->stale_horizon = SHORT_WRAP + (set == horizon_one_too_long);
    if (set == bare_index || set == aborts_on_dead)
        impl->stale_horizon = set == bare_index;
    if (set == restarts_after_clear)
        impl->stale_horizon = UINT32_MAX;
    impl->max_slots = design.max_slots == TEST_SLOT_MASK ? TEST_SLOT_MASK : FEW_SLOTS;
    impl->spare_slots = design.backlog;
    impl->only_capacity = design.only_capacity;
    impl->max_pools = set == singleton || set == singleton_keeps_state;
}

static hnd_impl declare(test_design design) {
    uint32_t all = (HND_DESTROY_NEVER_ALLOCATES << 1) - 1;
    hnd_impl impl = {.abi = HND_ABI,
                     .handle_bytes = 8,
                     .promises = all & ~promises_waived(design.set) &
                                 ~(design.fixed ? 0 : (uint32_t)HND_FIXED_CAPACITY),
                     .stale_horizon = HND_FOREVER,
                     .max_lifetimes = UINT32_MAX,
                     .close = hnd_test_close,
                     .create = hnd_test_create,
                     .destroy = hnd_test_destroy,
                     .resolve = hnd_test_resolve};
    declare_limits(&impl, design);
    if (design.set != five_calls) {
        impl.count = hnd_test_count;
        impl.list = hnd_test_list;
        impl.clear = hnd_test_clear;
        impl.create_many = hnd_test_create_many;
        impl.destroy_many = hnd_test_destroy_many;
        impl.resolve_many = hnd_test_resolve_many;
    }
    return impl;
}

#ifdef HND_HONEST
#define SWITCH_LIST "weaknesses.def"
#define IS_HONEST true
#else
#define SWITCH_LIST "faults.def"
#define IS_HONEST false
#endif
#define WEAKNESS(name, kinds) FAULT(name, kinds, HONEST)

#define FAULT(name, kinds, needs)                                           \
    static hnd_status open_##name(const hnd_config *config, void **pool) {  \
        return hnd_test_open(design_of(name, false), config, pool);         \
    }                                                                       \
    static hnd_status fixed_##name(const hnd_config *config, void **pool) { \
        return hnd_test_open(design_of(name, true), config, pool);          \
    }
#include SWITCH_LIST
#undef FAULT

static const struct {
    test_switch set;
    unsigned kinds;
    const char *name, *summary;
    hnd_status (*opens[2])(const hnd_config *config, void **pool);
} rows[] = {
#define FAULT(name, kinds, needs) {name, kinds, #name, #needs, {open_##name, fixed_##name}},
#include SWITCH_LIST
#undef FAULT
};

const hnd_impl *hnd_plugin(size_t index) {
    enum { MOST = 2 * sizeof rows / sizeof rows[0] };
    static hnd_impl impls[MOST];
    static char names[MOST][64];
    for (size_t at = 0; at < MOST; at++) {
        bool fixed = at % 2;
        if (!(rows[at / 2].kinds & (fixed ? FIXED : GROWING)) || index-- > 0)
            continue;
        snprintf(names[at], sizeof names[at], "%s%s", fixed ? "fixed-" : "", rows[at / 2].name);
        for (char *gap = NULL; (gap = strchr(names[at], '_'));)
            *gap = '-';
        impls[at] = declare(design_of(rows[at / 2].set, fixed));
        impls[at].name = names[at];
        impls[at].summary = rows[at / 2].summary;
        impls[at].open = rows[at / 2].opens[fixed];
        return &impls[at];
    }
    return hnd_saving_design(index, IS_HONEST);
}
