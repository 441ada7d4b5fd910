#include "infer/weaken.h"

#include "host/cli.h"
#include "infer/evidence.h"

enum { SHAPING_PROMISES = HND_FIXED_CAPACITY | HND_TAKES_LIMIT };

hnd_impl hnd_bare_declaration(const hnd_impl *impl) {
    hnd_impl bare = *impl;
    bare.promises &= SHAPING_PROMISES;
    bare.stale_horizon = bare.create_horizon = 0;
    return bare;
}

/* The probes see little, so a limit that they guessed may be wrong, or one missing. */
static bool mend_limits(hnd_inference *inference, const hnd_program *program) {
    hnd_impl *impl = &inference->subject.declared;
    static const char *const names[] = {"takes-limit", "max_pools", "max_lifetimes",
                                        "fixed-capacity"};
    hnd_impl mended[] = {*impl, *impl, *impl, *impl}, bare = hnd_bare_declaration(impl);
    mended[0].promises &= ~(uint32_t)HND_TAKES_LIMIT;
    mended[1].max_pools = 1;
    mended[2] = mended[0];
    mended[2].max_lifetimes = 0;
    mended[3].promises &= ~(uint32_t)HND_FIXED_CAPACITY;
    for (size_t i = 0; i < HND_COUNT_OF(mended); i++) {
        hnd_impl tried = hnd_bare_declaration(&mended[i]);
        if (!hnd_passes_under(inference, &tried, program))
            continue;
        hnd_keep_evidence(inference, names[i], &bare, &tried, program, NULL);
        if (mended[i].max_pools != impl->max_pools)
            hnd_note_limit(inference, "max_pools", true, hnd_say("two pools disturb each other"));
        if (mended[i].max_lifetimes != impl->max_lifetimes)
            hnd_note_limit(inference, "max_lifetimes", false,
                           hnd_say("slots do not all retire alike"));
        *impl = mended[i];
        return true;
    }
    return false;
}

/* Adds the optional calls back one by one, but for those in `trusted`, and drops each under which
   the program fails. False if it fails without them too. */
static bool drop_calls(hnd_inference *inference, uint32_t trusted, const hnd_program *program) {
    hnd_impl *impl = &inference->subject.declared;
    const hnd_impl bare = hnd_bare_declaration(impl);
    hnd_impl kept = bare, rollback = {.snapshot = impl->snapshot,
                                      .restore = impl->restore,
                                      .discard = impl->discard};
    hnd_keep_calls(&kept, trusted);
    if (!hnd_passes_under(inference, &kept, program))
        return false;
    uint32_t together = hnd_calls_of(&rollback), left = hnd_calls_of(impl) & ~trusted;
    while (left) {
        uint32_t first = left & -left, calls = first & together ? together : first;
        hnd_impl tried = bare;
        hnd_keep_calls(&tried, hnd_calls_of(&kept) | calls);
        if (hnd_passes_under(inference, &tried, program))
            kept = tried;
        else
            hnd_keep_evidence(inference, hnd_call_name(first), &tried, &kept, program, NULL);
        left &= ~calls;
    }
    hnd_keep_calls(impl, hnd_calls_of(&kept));
    impl->promises &= impl->clear ? UINT32_MAX : ~(uint32_t)HND_CLEAR_KILLS;
    return true;
}

/* The largest value of `*horizon`, a field of `tried`, under which the program passes. It has just
   failed. */
static uint64_t largest_horizon(const hnd_inference *inference, hnd_impl *tried, uint64_t *horizon,
                                const hnd_program *program) {
    const hnd_tally *seen = &hnd_last_attempt()->tally;
    uint64_t held = horizon == &tried->stale_horizon ? seen->held_reuses : seen->held_creates;
    uint64_t passing = 0, failing = *horizon < seen->operations ? *horizon : seen->operations;
    /* The program may be a long one, so the likely answers are tried first. */
    const uint64_t likely[] = {held + 1, held + 2, held, held - 1};
    for (size_t next = 0; failing - passing > 1;) {
        while (next < HND_COUNT_OF(likely) && (likely[next] <= passing || likely[next] >= failing))
            next++;
        *horizon = next < HND_COUNT_OF(likely) ? likely[next] : passing + (failing - passing) / 2;
        *(hnd_passes_under(inference, tried, program) ? &passing : &failing) = *horizon;
    }
    return passing;
}

/* The shrunk program may show that a handle comes back sooner still, so this repeats with it. */
static void lower_horizon(hnd_inference *inference, const char *name, hnd_impl *tried,
                          uint64_t *horizon, const hnd_program *program) {
    if (*horizon == 0 || hnd_passes_under(inference, tried, program))
        return;
    uint64_t passing = largest_horizon(inference, tried, horizon, program);
    *horizon = 0;
    hnd_impl without = *tried;
    hnd_program shrunk = {0};
    *horizon = passing + 1;
    hnd_keep_evidence(inference, name, tried, &without, program, &shrunk);
    *horizon = passing;
    hnd_note_limit(
        inference, name, true,
        hnd_say(passing ? "a dead handle came back there" : "a dead handle must not be used"));
    lower_horizon(inference, name, tried, horizon, &shrunk);
    hnd_program_free(&shrunk);
}

static void drop_promise(hnd_inference *inference, uint32_t promise, const hnd_impl *refuted,
                         const hnd_program *program) {
    hnd_impl without = *refuted;
    without.promises &= ~promise;
    hnd_rule_out(inference, promise, hnd_say("failed once, and not again"));
    hnd_keep_evidence(inference, hnd_promise_name(promise), refuted, &without, program, NULL);
}

/* A crash names no promise. From `kept` up, this keeps each under which the program still passes.
   HND_CHECKS_DESTROY covers whatever the others say cannot resolve, so it goes last. */
static void drop_unnamed_promises(hnd_inference *inference, hnd_impl kept,
                                  const hnd_program *program) {
    for (uint32_t left = inference->subject.declared.promises & ~kept.promises; left;) {
        uint32_t others = left & ~(uint32_t)HND_CHECKS_DESTROY;
        uint32_t promise = others ? others & -others : left;
        hnd_impl tried = kept;
        tried.promises |= promise;
        if (hnd_passes_under(inference, &tried, program))
            kept = tried;
        else
            drop_promise(inference, promise, &tried, program);
        left &= ~promise;
    }
}

/* For a program that passes under the bare declaration: lowers the horizons, then drops promises.
 */
static void rebuild(hnd_inference *inference, const hnd_program *program) {
    hnd_impl *impl = &inference->subject.declared, kept = hnd_bare_declaration(impl);
    kept.stale_horizon = impl->stale_horizon;
    lower_horizon(inference, "stale_horizon", &kept, &kept.stale_horizon, program);
    kept.create_horizon = impl->create_horizon;
    lower_horizon(inference, "create_horizon", &kept, &kept.create_horizon, program);
    impl->stale_horizon = kept.stale_horizon;
    impl->create_horizon = kept.create_horizon;
    while (!hnd_passes_under(inference, impl, program)) {
        const hnd_impl refuted = *impl;
        uint32_t named = hnd_rule_promise(hnd_last_attempt()->finding.rule);
        if (!(named & impl->promises & ~kept.promises)) {
            drop_unnamed_promises(inference, kept, program);
            return;
        }
        drop_promise(inference, named, &refuted, program);
    }
}

void hnd_drop_contradictions(hnd_inference *inference) {
    hnd_impl *impl = &inference->subject.declared;
    const uint32_t need_horizon[] = {HND_CHECKS_DESTROY, HND_REJECTS_FORGED};
    for (size_t i = 0; i < HND_COUNT_OF(need_horizon); i++)
        if (!impl->stale_horizon && !impl->create_horizon && hnd_promises(impl, need_horizon[i]))
            hnd_rule_out(inference, need_horizon[i], hnd_say("needs a horizon, and there is none"));
    if (impl->max_lifetimes && impl->clear && !hnd_promises(impl, HND_CLEAR_KILLS)) {
        hnd_phrase why = hnd_say("cannot be declared beside a clear that forgets generations");
        impl->max_lifetimes = 0;
        hnd_note_limit(inference, "max_lifetimes", false, why);
        if (hnd_promises(impl, HND_TAKES_LIMIT))
            hnd_rule_out(inference, HND_TAKES_LIMIT, why);
    }
}

static bool same_claims(const hnd_impl *a, const hnd_impl *b) {
#define AND_SAME(field) &&a->field == b->field
    return a->promises == b->promises && hnd_calls_of(a) == hnd_calls_of(b)
                                                                HND_NUMBER_FIELDS(AND_SAME);
}

void hnd_weaken(hnd_inference *inference, const hnd_program *program, const hnd_trial *trial) {
    hnd_impl *impl = &inference->subject.declared, before = *impl,
             bare = hnd_bare_declaration(impl);
    const hnd_finding *finding = &trial->monitor.finding;
    /* A clear that forgets generations is allowed, so the limits are doubted before it is. */
    uint32_t clear = hnd_calls_of(&(hnd_impl){.clear = impl->clear});
    if (hnd_passes_under(inference, &bare, program) || drop_calls(inference, clear, program) ||
        mend_limits(inference, program) || drop_calls(inference, 0, program))
        rebuild(inference, program);
    uint32_t blamed = hnd_rule_promise(finding->rule) & impl->promises;
    if (same_claims(impl, &before) && blamed && hnd_passes_under(inference, impl, program))
        drop_promise(inference, blamed, &before, program);
    if (same_claims(impl, &before))
        hnd_keep_finding(inference, &bare, program, *finding);
    hnd_drop_contradictions(inference);
}
