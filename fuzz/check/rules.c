#include "check/rules.h"

#include "host/declaration.h"

/* A row has a promise bit, which names it, or else a name. */
static const struct {
    uint32_t promise;
    const char *name;
    const char *meaning;
} rules[HND_RULES] = {
    [HND_RULE_NO_CRASH] = {0, "no-crash", "a call within the contract neither crashes nor exits"},
    [HND_RULE_NO_HANG] = {0, "no-hang", "a call within the contract returns"},
    [HND_RULE_MEMORY] = {0, "memory",
                         "a pool stays inside its blocks, and gives each back with its true size"},
    [HND_RULE_OPEN] = {0, "open", "open accepts every config inside the declared limits"},
    [HND_RULE_CREATE] = {0, "create",
                         "create fails only at a declared limit or for want of memory"},
    [HND_RULE_LIVE] =
        {0, "live-handles",
         "a live object keeps a slot of its own, and its handle finds and destroys it"},
    [HND_RULE_WIDTH] = {0, "handle-bytes", "a handle's bits past handle_bytes are zero"},
    [HND_RULE_COUNT] = {0, "count", "count gives the number of live objects"},
    [HND_RULE_LIST] = {0, "list", "list writes min(room, live) different live handles"},
    [HND_RULE_BATCH] = {0, "batch-calls", "a batch call means the single calls in order"},
    [HND_RULE_HORIZON] = {0, "stale-horizon",
                          "a dead handle does not resolve while its slot has been reissued fewer "
                          "times than the horizon"},
    [HND_RULE_LIFETIMES] = {0, "max-lifetimes",
                            "a slot serves exactly max_lifetimes objects, then retires for good"},
    [HND_RULE_MAX_SLOTS] = {0, "max-slots", "create gives HND_FULL at max_slots, and not before"},
    [HND_RULE_ONLY_CAPACITY] = {0, "only-capacity", "open accepts only_capacity and no other"},
    [HND_RULE_OWNER] = {HND_CHECKS_OWNER, NULL,
                        "a handle of another pool, open or closed, never resolves"},
    [HND_RULE_DESTROY] = {HND_CHECKS_DESTROY, NULL,
                          "destroying a handle that cannot resolve gives HND_NOT_ALIVE and "
                          "changes nothing"},
    [HND_RULE_FORGED] = {HND_REJECTS_FORGED, NULL, "only a live handle's bits resolve"},
    [HND_RULE_ZERO] = {HND_ZERO_IS_EMPTY, NULL,
                       "the all-zero handle is never issued and never resolves"},
    [HND_RULE_CLEAR] = {HND_CLEAR_KILLS, NULL, "clear is a destroy of each live handle"},
    [HND_RULE_LIMIT] = {HND_TAKES_LIMIT, NULL,
                        "a slot serves exactly generation_limit objects, then retires for good"},
    [HND_RULE_FIXED] = {HND_FIXED_CAPACITY, NULL,
                        "HND_FULL comes exactly when live + retired == capacity, and only open "
                        "allocates"},
    [HND_RULE_REUSE] = {HND_REUSES_SLOTS, NULL,
                        "slots stay below spare_slots + the capacity (fixed) or the peak of "
                        "live + retired"},
    [HND_RULE_ALLOCATOR] = {HND_USES_ALLOCATOR, NULL,
                            "all memory comes from the pool's config, and a failure changes and "
                            "leaks nothing"},
    [HND_RULE_DESTROY_ALLOCATES] = {HND_DESTROY_NEVER_ALLOCATES, NULL, "destroy never allocates"},
};

const char *hnd_rule_name(hnd_rule rule) {
    return rules[rule].promise ? hnd_promise_name(rules[rule].promise) : rules[rule].name;
}

const char *hnd_rule_meaning(hnd_rule rule) {
    return rules[rule].meaning;
}

bool hnd_rule_is_promised(hnd_rule rule, const hnd_impl *impl) {
    switch (rule) {
    case HND_RULE_COUNT:
        return impl->count;
    case HND_RULE_LIST:
        return impl->list;
    case HND_RULE_BATCH:
        return impl->create_many || impl->destroy_many || impl->resolve_many;
    case HND_RULE_HORIZON:
        return impl->stale_horizon;
    case HND_RULE_LIFETIMES:
        return impl->max_lifetimes;
    case HND_RULE_MAX_SLOTS:
        return impl->max_slots;
    case HND_RULE_ONLY_CAPACITY:
        return impl->only_capacity;
    default:
        return !rules[rule].promise || hnd_promises(impl, rules[rule].promise);
    }
}
