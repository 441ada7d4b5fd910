#include "driver/findings.h"

#include "driver/shrink.h"
#include "host/cli.h"
#include "program/rewrite.h"
#include "program/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_STEPS = 40, SHOWN_LINES = 24 };

void hnd_write_quoted(FILE *out, const char *word) {
    bool plain = *word;
    for (const char *at = word; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("/._-=:+", *at);
    fputs(plain ? "" : "'", out);
    for (const char *at = word; *at; at++)
        if (*at == '\'')
            fputs("'\\''", out);
        else
            fputc(*at, out);
    fputs(plain ? "" : "'", out);
}

/* Never over an earlier finding. NULL, after a warning, if it cannot be written. */
static char *save(const char *folder, const char *name, hnd_rule rule, const hnd_program *program) {
    char stem[64], path[PATH_MAX];
    snprintf(stem, sizeof stem, "%s", name);
    for (char *at = stem; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '-';
    FILE *file = NULL;
    errno = EEXIST;
    for (unsigned copy = 1; !file && errno == EEXIST; copy++) {
        snprintf(path, sizeof path, "%s/finding-%s-%u.txt", folder, stem, copy);
        file = fopen(path, "wx");
    }
    if (file) {
        hnd_write_program(file, program);
        fprintf(file, "# %s broke %s\n", name, hnd_rule_name(rule));
        if (fclose(file) == 0)
            return strdup(path);
    }
    fprintf(stderr, "warning: cannot save the finding as %s: %s\n", path, strerror(errno));
    return NULL;
}

static void write_steps(FILE *out, const hnd_program *program, size_t failing) {
    size_t last = hnd_program_length(program, failing + 1), number = 0;
    uint32_t objects = 0;
    if (last > SHOWN_STEPS)
        fprintf(out, "        (%zu steps before these)\n", last - SHOWN_STEPS);
    for (size_t i = 0; i < program->count && i <= failing; i = hnd_program_next(program, i)) {
        uint32_t made = hnd_step_objects(&program->steps[i]);
        objects += made;
        if (++number + SHOWN_STEPS <= last)
            continue;
        fprintf(out, "  %c %2zu  ", i == failing ? '>' : ' ', number);
        hnd_write_step(out, program, i);
        if (made)
            fprintf(out, "  # @%" PRIu32, objects - made);
        if (made > 1)
            fprintf(out, "..@%" PRIu32, objects - 1);
        fputc('\n', out);
    }
}

static void write_question(FILE *out, const hnd_program *program, const hnd_question *asked) {
    if (asked->step < program->count)
        fprintf(out, "  In step %zu", hnd_program_length(program, asked->step) + 1);
    else
        fprintf(out, "  In the audit at the end");
    if (asked->round)
        fprintf(out, ", round %" PRIu64, asked->round + 1);
    fprintf(out, ", the call %s %c", hnd_step_word(asked->call), 'A' + asked->pool);
    if (asked->length)
        fprintf(out, " of length %" PRIu32, asked->length);
    if (asked->call == HND_STEP_RESOLVE || asked->call == HND_STEP_DESTROY ||
        (asked->call == HND_STEP_RESOLVE_MANY && asked->ref.object != HND_ZERO_OBJECT)) {
        fputs(asked->length ? ", at " : " ", out);
        hnd_write_ref(out, asked->ref);
    }
    fputs(":\n", out);
}

/* When a create brings a dead handle's bits back, only that pool is asked about the dead object.
   For the others the question becomes the next step, and `asked` moves there. */
static hnd_program program_for_others(const hnd_program *program, hnd_question *asked) {
    size_t next = asked->step + 1;
    if (asked->step >= program->count || !hnd_step_objects(&program->steps[asked->step]) ||
        asked->call != HND_STEP_RESOLVE)
        return hnd_rewrite(program, 0, 0, NULL);
    hnd_step step = {.kind = HND_STEP_RESOLVE, .pool = asked->pool, .ref = asked->ref};
    asked->step++;
    asked->round = 0;
    return hnd_rewrite(program, next, program->count, &step);
}

static void write_answers(FILE *out, const hnd_session *session, size_t subject,
                          const hnd_program *program, const hnd_finding *finding) {
    const hnd_roster *roster = &session->roster;
    int width = (int)strlen("model");
    for (size_t i = 0; i < roster->count; i++)
        if ((int)strlen(roster->entries[i].name) > width)
            width = (int)strlen(roster->entries[i].name);
    fprintf(out, "    %-*s  %s\n", width, "model", finding->expected.text);
    fprintf(out, "    %-*s  %s\n", width, roster->entries[subject].name, finding->answered.text);

    hnd_question asked = finding->question;
    hnd_program others = program_for_others(program, &asked);
    hnd_trial *trial = hnd_shared_new(sizeof *trial);
    hnd_timeouts timeouts = {.call_seconds = 0.5, .program_seconds = 2, .terse = true};
    for (size_t i = 0; i < roster->count; i++) {
        if (i == subject)
            continue;
        bool passed = hnd_try_program(trial, timeouts, &others, roster->entries[i].impl, &asked);
        fprintf(out, "    %-*s  %s", width, roster->entries[i].name,
                hnd_say_answer(trial->monitor.watched_answer).text);
        if (!passed)
            fprintf(out, " (it breaks %s in this program)",
                    hnd_rule_name(trial->monitor.finding.rule));
        fputs(trial->monitor.tally.cut_short ? " (stopped early)\n" : "\n", out);
    }
    hnd_shared_free(trial, sizeof *trial);
    hnd_program_free(&others);
}

/* A sanitizer's report from its start, or else the last lines. */
static void write_output(FILE *out, const char *output) {
    const char *start = strstr(output, "==ERROR: ");
    start = start ? start : strstr(output, ": runtime error: ");
    int earlier_lines = start ? 0 : SHOWN_LINES / 2;
    start = start ? start : output + strlen(output);
    while (start > output && (start[-1] != '\n' || earlier_lines-- > 0))
        start--;
    if (*start)
        fputs("  It printed:\n", out);
    for (int line = 0; *start && line < SHOWN_LINES; line++) {
        fputs("    ", out);
        for (; *start && *start != '\n'; start++)
            fputc(isprint((unsigned char)*start) ? *start : '?', out);
        fputc('\n', out);
        start += *start == '\n';
    }
}

static void write_replay_command(FILE *out, const hnd_session *session, const char *file) {
    if (!file) {
        fputs("  It was not saved: --out names a folder for findings.\n", out);
        return;
    }
    fprintf(out, "  Replay: %s ", session->replay_before);
    hnd_write_quoted(out, file);
    fprintf(out, "%s%s\n", *session->replay_after ? " " : "", session->replay_after);
}

void hnd_report_finding(hnd_session *session, size_t subject, const hnd_program *program,
                        const hnd_trial *trial, const char *origin, bool shrink) {
    const hnd_entry *entry = &session->roster.entries[subject];
    hnd_verdict *verdict = &session->verdicts[subject];
    hnd_trial *again = hnd_shared_new(sizeof *again);
    hnd_program shrunk = {0};
    size_t first_length = hnd_program_length(program, program->count), size = 0;
    if (shrink && hnd_shrink(program, entry->impl, &trial->monitor.finding, &shrunk)) {
        hnd_timeouts timeouts = {.call_seconds = HND_HANG_SECONDS};
        if (!hnd_try_program(again, timeouts, &shrunk, entry->impl, NULL)) {
            program = &shrunk;
            trial = again;
        }
    }
    const hnd_finding *finding = &trial->monitor.finding;
    free(verdict->report);
    free(verdict->file);
    verdict->broken = finding->rule;
    verdict->steps = hnd_program_length(program, program->count);
    verdict->file = shrink ? NULL : strdup(origin);
    if (shrink && session->out)
        verdict->file = save(session->out, entry->name, finding->rule, program);

    FILE *out = open_memstream(&verdict->report, &size);
    if (!out)
        hnd_die_of_no_memory();
    fprintf(out, "FAILED: %s breaks %s: %s\n  Found by %s", entry->name,
            hnd_rule_name(finding->rule), hnd_rule_meaning(finding->rule), origin);
    if (program == &shrunk)
        fprintf(out, ", and shrunk from %zu to %zu steps", first_length, verdict->steps);
    fputs(":\n", out);
    write_steps(out, program, finding->question.step);
    write_question(out, program, &finding->question);
    write_answers(out, session, subject, program, finding);
    write_output(out, trial->output);
    write_replay_command(out, session, verdict->file);
    fclose(out);
    fputs(verdict->report, stdout);
    hnd_program_free(&shrunk);
    hnd_shared_free(again, sizeof *again);
}
