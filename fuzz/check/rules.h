/* Everything that an implementation is held to: what the contract asks of all, what a declaration
   adds, and the promise bits. */
#ifndef HND_CHECK_RULES_H
#define HND_CHECK_RULES_H

#include <handlebench/impl.h>

#include <stdbool.h>

typedef enum {
    HND_RULE_NO_CRASH,
    HND_RULE_NO_HANG,
    HND_RULE_MEMORY,
    HND_RULE_OPEN,
    HND_RULE_CREATE,
    HND_RULE_LIVE,
    HND_RULE_WIDTH,
    HND_RULE_COUNT,
    HND_RULE_LIST,
    HND_RULE_BATCH,
    HND_RULE_HORIZON,
    HND_RULE_LIFETIMES,
    HND_RULE_MAX_SLOTS,
    HND_RULE_ONLY_CAPACITY,
    HND_RULE_OWNER,
    HND_RULE_DESTROY,
    HND_RULE_FORGED,
    HND_RULE_ZERO,
    HND_RULE_CLEAR,
    HND_RULE_LIMIT,
    HND_RULE_FIXED,
    HND_RULE_REUSE,
    HND_RULE_ALLOCATOR,
    HND_RULE_DESTROY_ALLOCATES,
    HND_RULES
} hnd_rule;

const char *hnd_rule_name(hnd_rule rule);
const char *hnd_rule_meaning(hnd_rule rule);
bool hnd_rule_is_promised(hnd_rule rule, const hnd_impl *impl);

static inline bool hnd_promises(const hnd_impl *impl, uint32_t promise) {
    return impl->promises & promise;
}

#endif
