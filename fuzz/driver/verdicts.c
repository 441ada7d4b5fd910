#include "driver/verdicts.h"

#include "check/sanitizer.h"
#include "host/answer.h"

#include <inttypes.h>
#include <string.h>

enum { JSON_VERSION = 1, LINE_WIDTH = 100 };

typedef enum { BROKEN, HELD, NOT_REACHED, NOT_PROMISED, STANDINGS } standing;
static const char *const standing_names[] = {"broken", "held", "not reached", "not promised"};

void hnd_add_trial(hnd_verdict *verdict, const hnd_trial *trial) {
    hnd_tally *sum = &verdict->tally;
    const hnd_tally *more = &trial->monitor.tally;
    verdict->cpu_seconds += trial->cpu_seconds;
    sum->operations += more->operations;
    sum->programs += more->programs;
    sum->cut_short += more->cut_short;
    sum->unexplained_refusals += more->unexplained_refusals;
    for (size_t rule = 0; rule < HND_RULES; rule++)
        sum->reached[rule] |= more->reached[rule];
    if (more->held_reuses > sum->held_reuses)
        sum->held_reuses = more->held_reuses;
    if (more->most_live > sum->most_live)
        sum->most_live = more->most_live;
    if (more->aliased && (!sum->aliased || more->first_alias < sum->first_alias))
        sum->first_alias = more->first_alias;
    sum->aliased |= more->aliased;
}

static standing standing_of(const hnd_verdict *verdict, const hnd_impl *impl, hnd_rule rule) {
    if (verdict->report && verdict->broken == rule)
        return BROKEN;
    if (!hnd_rule_is_promised(rule, impl) || (rule == HND_RULE_CLEAR && !impl->clear))
        return NOT_PROMISED;
    /* A check ends at its first finding, so it vouches for nothing else. */
    return verdict->tally.reached[rule] && !verdict->report ? HELD : NOT_REACHED;
}

static hnd_phrase say_count(uint64_t number) {
    if (number < 1000)
        return hnd_say("%" PRIu64, number);
    hnd_phrase digits = hnd_say("%" PRIu64, number), grouped = {{0}};
    size_t length = strlen(digits.text), at = 0;
    for (size_t i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            grouped.text[at++] = ',';
        grouped.text[at++] = digits.text[i];
    }
    return grouped;
}

static hnd_phrase say_horizon(const hnd_verdict *verdict, const hnd_impl *impl) {
    standing horizon = standing_of(verdict, impl, HND_RULE_HORIZON);
    hnd_phrase text = hnd_say("%s", standing_names[horizon]);
    if (horizon == HELD)
        text = hnd_say("held up to %s reuses", say_count(verdict->tally.held_reuses).text);
    if (verdict->tally.aliased)
        text = hnd_say("%s; a dead handle first came back at reuse %s", text.text,
                       say_count(verdict->tally.first_alias).text);
    return text;
}

static void print_standing(const hnd_verdict *verdict, const hnd_impl *impl, standing wanted) {
    int column = 0;
    for (hnd_rule rule = 0; rule < HND_RULES; rule++) {
        if (standing_of(verdict, impl, rule) != wanted)
            continue;
        const char *name = hnd_rule_name(rule);
        if (column == 0)
            column = printf("  %-13s %s", standing_names[wanted], name);
        else if (column + (int)strlen(name) + 3 > LINE_WIDTH)
            column = printf(",\n  %-13s %s", "", name) - 2;
        else
            column += printf(", %s", name);
    }
    fputs(column ? "\n" : "", stdout);
}

void hnd_print_verdict(const hnd_session *session, size_t subject) {
    const hnd_entry *entry = &session->roster.entries[subject];
    const hnd_verdict *verdict = &session->verdicts[subject];
    const hnd_tally *tally = &verdict->tally;
    printf("%s: %s %s operations in %s programs, up to %s live objects, %.1f s\n", entry->name,
           verdict->report ? "failed after" : "passed", say_count(tally->operations).text,
           say_count(tally->programs).text, say_count(tally->most_live).text, verdict->cpu_seconds);
    for (standing wanted = 0; wanted < STANDINGS; wanted++)
        print_standing(verdict, entry->impl, wanted);
    printf("  %-13s %s\n", "horizon", say_horizon(verdict, entry->impl).text);
    if (tally->cut_short)
        printf("  %-13s %" PRIu64 " programs or families of them, for want of time\n", "cut short",
               tally->cut_short);
    if (tally->unexplained_refusals)
        printf("  %-13s HND_NO_MEMORY %" PRIu64 " times, from memory that the checker cannot see\n",
               "weakness", tally->unexplained_refusals);
    fflush(stdout);
}

static json_t *verdict_json(const hnd_entry *entry, const hnd_verdict *verdict) {
    const hnd_tally *tally = &verdict->tally;
    json_t *promises = json_object();
    for (hnd_rule rule = 0; rule < HND_RULES; rule++)
        json_object_set_new(promises, hnd_rule_name(rule),
                            json_string(standing_names[standing_of(verdict, entry->impl, rule)]));
    /* clang-format off */
    return json_pack("{so ss so? so? ss? sb so so so so so so? so sf so}",
        "name", hnd_json_text(entry->name), "horizon", say_horizon(verdict, entry->impl).text,
        "finding", verdict->report ? hnd_json_text(verdict->report) : NULL,
        "file", verdict->file ? hnd_json_text(verdict->file) : NULL,
        "broken", verdict->report ? hnd_rule_name(verdict->broken) : NULL,
        "passed", !verdict->report, "operations", hnd_json_u64(tally->operations),
        "programs", hnd_json_u64(tally->programs), "cut_short", hnd_json_u64(tally->cut_short),
        "most_live", hnd_json_u64(tally->most_live), "held_reuses", hnd_json_u64(tally->held_reuses),
        "first_alias", tally->aliased ? hnd_json_u64(tally->first_alias) : NULL,
        "steps", hnd_json_u64(verdict->steps), "seconds", verdict->cpu_seconds, "promises", promises);
    /* clang-format on */
}

void hnd_write_verdicts(const hnd_session *session) {
    json_t *verdicts = json_array();
    for (size_t i = 0; i < session->roster.count; i++)
        json_array_append_new(verdicts,
                              verdict_json(&session->roster.entries[i], &session->verdicts[i]));
    hnd_write_answer(json_pack("{si so sb so}", "version", JSON_VERSION, "seed",
                               hnd_json_u64(session->seed), "sanitized", HND_HAS_ASAN, "verdicts",
                               verdicts));
}
