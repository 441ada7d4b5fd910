#include "threads/driver/infer.h"

#include "host/answer.h"
#include "host/declaration.h"

enum { MOST_CACHED = 4096 };

/* Of the latest trial. */
static hnd_findings findings;

static bool passes(hnd_search search, const hnd_impl *impl) {
    findings = (hnd_findings){0};
    search.impl = impl;
    return hnd_search_schedules(&search, &findings);
}

static bool caches_might_explain(const hnd_result *result) {
    hnd_rule rule = result->ruling.rule;
    return findings.synchronised &&
           (rule == HND_RULE_REUSE || (result->phase == HND_OVERLAPPING &&
                                       (rule == HND_RULE_FIXED || rule == HND_RULE_MAX_SLOTS)));
}

/* Raises cached_slots if that is all that it takes. */
static bool holds(const hnd_search *search, hnd_impl *trial) {
    while (!passes(*search, trial)) {
        if (!caches_might_explain(&findings.result) || trial->cached_slots >= MOST_CACHED)
            return false;
        trial->cached_slots = trial->cached_slots ? 2 * trial->cached_slots : 1;
    }
    /* Code with no lock and no atomic was not written to race, and is right only by luck. */
    if (findings.raced && !findings.synchronised) {
        trial->promises |= HND_RACE_FREE;
        return passes(*search, trial);
    }
    return true;
}

/* The latest trial's failure. */
static json_t *evidence(hnd_reporting how, const hnd_impl *trial, const char *circumstance) {
    how.impl = trial;
    json_t *finding = hnd_report_threads(&how, &findings);
    const char *saved = json_string_value(json_object_get(finding, "saved"));
    json_t *found =
        json_pack("{sosO?so}", "text",
                  json_sprintf("breaks %s%s", json_string_value(json_object_get(finding, "broken")),
                               circumstance),
                  "program", json_object_get(finding, "run"), "file",
                  saved ? json_sprintf("%s/%s", how.out, saved) : json_null());
    json_decref(finding);
    return found;
}

json_t *hnd_infer_overlaps(const hnd_search *search, const hnd_reporting *how) {
    hnd_impl impl = *search->impl;
    impl.promises &= ~(uint32_t)HND_RACE_FREE;
    impl.overlaps = impl.cached_slots = 0;
    json_t *names = json_array(), *refuted = json_object();
    bool raced = false;
    /* Each is tried together with those that have held, since two may hold only apart. */
    for (uint32_t bit = 1; bit & HND_ANY_OVERLAP; bit <<= 1) {
        hnd_impl trial = impl;
        trial.overlaps |= bit;
        if (holds(search, &trial)) {
            impl.overlaps |= findings.tested & bit;
            impl.cached_slots = trial.cached_slots;
            raced |= findings.raced;
        } else if (findings.result.fault.kind == HND_OUT_OF_SIGHT) {
            return hnd_report_threads(how, &findings);
        } else {
            const char *beside = impl.overlaps > 1 ? ", beside the overlaps that hold" : "";
            json_object_set_new(refuted, hnd_overlap_name(bit), evidence(*how, &trial, beside));
        }
        if (impl.overlaps & bit)
            json_array_append_new(names, json_string(hnd_overlap_name(bit)));
    }
    impl.promises |= HND_RACE_FREE;
    if (raced && !passes(*search, &impl))
        json_object_set_new(refuted, "race-free", evidence(*how, &impl, ""));
    /* Small programs give only a lower bound, so a larger declared figure stands. */
    if (impl.cached_slots && search->impl->cached_slots > impl.cached_slots)
        impl.cached_slots = search->impl->cached_slots;
    return json_pack("{sosIsbso}", "overlaps", names, "cached_slots", (json_int_t)impl.cached_slots,
                     "race_free", impl.overlaps && !raced, "refuted", refuted);
}
