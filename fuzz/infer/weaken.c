#include "infer/weaken.h"

#include "driver/findings.h"
#include "driver/saving.h"
#include "host/answer.h"
#include "host/cli.h"
#include "supervisor/shrink.h"

#include <stdlib.h>

enum { SHAPING_PROMISES = HND_FIXED_CAPACITY | HND_TAKES_LIMIT };

/* For the trials of this file, one after another. */
static hnd_trial *scratch;

static hnd_subject subject_under(const hnd_inference *inference, const hnd_impl *declared) {
    hnd_subject subject = inference->subject;
    subject.declared = *declared;
    return subject;
}

static bool run_under(const hnd_inference *inference, const hnd_impl *declared,
                      const hnd_program *program, bool terse) {
    hnd_subject subject = subject_under(inference, declared);
    scratch = scratch ? scratch : hnd_shared_new(sizeof *scratch);
    hnd_timeouts timeouts = {
        .call_seconds = HND_HANG_SECONDS, .program_seconds = 30, .terse = terse};
    return hnd_try_program(scratch, timeouts, program, &subject, NULL);
}

static bool passes(const hnd_inference *inference, const hnd_impl *declared,
                   const hnd_program *program) {
    return run_under(inference, declared, program, true);
}

static json_t *describe(const hnd_inference *inference, const char *what,
                        const hnd_program *program, const hnd_finding *finding) {
    char *steps = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&steps, &size);
    if (!out)
        hnd_die_of_no_memory();
    hnd_write_steps(out, program, finding->question.step);
    hnd_write_question(out, program, &finding->question);
    fprintf(out, "    must be  %s\n    was      %s\n", finding->expected.text,
            finding->answered.text);
    fclose(out);
    const char *rule = hnd_rule_name(finding->rule);
    char *file = inference->out ? hnd_save_program(inference->out, what, rule, program) : NULL;
    json_t *json = json_pack("{so so so?}", "text", json_sprintf("breaks %s", rule), "program",
                             hnd_json_text(steps), "file", file ? hnd_json_text(file) : NULL);
    free(steps);
    free(file);
    return json;
}

/* `known` is a finding that the program has given under `refuted`, in case it does not again. */
static json_t *shortest_evidence(const hnd_inference *inference, const char *what,
                                 const hnd_impl *refuted, const hnd_program *program,
                                 hnd_finding known) {
    hnd_subject subject = subject_under(inference, refuted);
    hnd_program shrunk = {0};
    hnd_shrink(program, &subject, &known, &shrunk);
    json_t *json = run_under(inference, refuted, &shrunk, false)
                       ? describe(inference, what, program, &known)
                       : describe(inference, what, &shrunk, &scratch->monitor.finding);
    hnd_program_free(&shrunk);
    return json;
}

void hnd_keep_evidence(hnd_inference *inference, const char *what, const hnd_impl *refuted,
                       const hnd_program *program) {
    if (!passes(inference, refuted, program))
        json_object_set_new(
            inference->refuted, what,
            shortest_evidence(inference, what, refuted, program, scratch->monitor.finding));
}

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
        if (!passes(inference, &tried, program))
            continue;
        hnd_keep_evidence(inference, names[i], &bare, program);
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

/* `horizon` is a field of `tried`. Lowers it to the largest under which the program passes. */
static void lower_horizon(hnd_inference *inference, const char *name, hnd_impl *tried,
                          uint64_t *horizon, const hnd_program *program) {
    if (*horizon == 0 || passes(inference, tried, program))
        return;
    const hnd_tally *seen = &scratch->monitor.tally;
    uint64_t held = horizon == &tried->stale_horizon ? seen->held_reuses : seen->held_creates;
    uint64_t passing = 0, failing = *horizon < seen->operations ? *horizon : seen->operations;
    /* The program may be a long one, so the likely answers are tried first. */
    for (uint64_t attempt = 0; failing - passing > 1; attempt++) {
        uint64_t likely = held + 1 + attempt;
        bool guesses = attempt < 2 && passing < likely && likely < failing;
        *horizon = guesses ? likely : passing + (failing - passing) / 2;
        *(passes(inference, tried, program) ? &passing : &failing) = *horizon;
    }
    *horizon = failing;
    hnd_keep_evidence(inference, name, tried, program);
    *horizon = passing;
    hnd_note_limit(
        inference, name, true,
        hnd_say(passing ? "a dead handle came back there" : "a dead handle must not be used"));
}

static void drop_promise(hnd_inference *inference, uint32_t promise, const hnd_impl *refuted,
                         const hnd_program *program) {
    hnd_rule_out(inference, promise, hnd_say("failed once, and not again"));
    hnd_keep_evidence(inference, hnd_promise_name(promise), refuted, program);
}

/* From a bare declaration up, keeps each part under which the program still passes. */
static void rebuild(hnd_inference *inference, const hnd_program *program) {
    hnd_impl *impl = &inference->subject.declared, kept = hnd_bare_declaration(impl);
    kept.stale_horizon = impl->stale_horizon;
    lower_horizon(inference, "stale_horizon", &kept, &kept.stale_horizon, program);
    kept.create_horizon = impl->create_horizon;
    lower_horizon(inference, "create_horizon", &kept, &kept.create_horizon, program);
    impl->stale_horizon = kept.stale_horizon;
    impl->create_horizon = kept.create_horizon;
    if (passes(inference, impl, program))
        return;
    /* Whether destroy rejects what must not resolve matters only once the others say what that is.
     */
    kept.promises |= impl->promises & HND_CHECKS_DESTROY;
    if (!passes(inference, &kept, program)) {
        drop_promise(inference, HND_CHECKS_DESTROY, &kept, program);
        kept.promises &= ~(uint32_t)HND_CHECKS_DESTROY;
    }
    for (uint32_t promise = 1; hnd_promise_name(promise); promise <<= 1) {
        hnd_impl tried = kept;
        tried.promises |= impl->promises & promise;
        if (tried.promises == kept.promises || passes(inference, &tried, program))
            kept = tried;
        else
            drop_promise(inference, promise, &tried, program);
    }
}

/* What the loader would refuse as a contradiction. */
static void drop_what_has_lost_its_basis(hnd_inference *inference) {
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
    return a->promises == b->promises HND_NUMBER_FIELDS(AND_SAME);
}

void hnd_weaken(hnd_inference *inference, const hnd_program *program, const hnd_trial *trial) {
    hnd_impl *impl = &inference->subject.declared, before = *impl,
             bare = hnd_bare_declaration(impl);
    const hnd_finding *finding = &trial->monitor.finding;
    if (passes(inference, &bare, program) || mend_limits(inference, program))
        rebuild(inference, program);
    uint32_t blamed = hnd_rule_promise(finding->rule) & impl->promises;
    if (same_claims(impl, &before) && blamed && passes(inference, impl, program))
        drop_promise(inference, blamed, &before, program);
    if (same_claims(impl, &before))
        inference->finding = shortest_evidence(
            inference, inference->subject.name, &bare, program,
            passes(inference, &bare, program) ? *finding : scratch->monitor.finding);
    drop_what_has_lost_its_basis(inference);
}
