/* hnd-check: checks, soaks, replays and shrinks. */
#include "check/sanitizer.h"
#include "check/subjects.h"
#include "driver/findings.h"
#include "driver/replay.h"
#include "driver/suite.h"
#include "driver/verdicts.h"
#include "host/cli.h"
#include "host/options.h"
#include "program/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char usage[] =
    "usage: hnd-check [--impl SPEC]... [--out DIR] [--json FILE] [MODE]\n"
    "  [--seed N] [--time SECONDS] [--soak]  run directed and random programs\n"
    "  --replay PATH   run a program step by step, or every program under a folder\n"
    "  --shrink PATH   run it, and shrink and save what fails\n"
    "  --print FILE    write a program's text form\n"
    "A finding's replay command is --replay-before TEXT, its file, and --replay-after TEXT.";

static void add_subject(void *roster, const char *spec) {
    hnd_add_subject(roster, spec);
}

/* Where the caller gave no replay command, it is this program on the same implementations. */
static void default_replay_command(hnd_session *session, const char *self) {
    static char *command;
    size_t size = 0;
    FILE *out = open_memstream(&command, &size);
    if (!out)
        hnd_die_of_no_memory();
    hnd_write_quoted(out, self);
    for (size_t i = 0; i < session->roster.count; i++) {
        fputs(" --impl ", out);
        hnd_write_quoted(out, session->roster.entries[i].spec);
    }
    fputs(" --replay", out);
    fclose(out);
    session->replay_before = command;
}

/* `path` is NULL for a check. */
static void run(hnd_session *session, const char *path, bool shrink) {
    if (!hnd_enable_leak_search() && HND_HAS_ASAN)
        fputs("warning: LeakSanitizer cannot run here, so leaks from malloc go unseen\n", stderr);
    if (path)
        hnd_replay_path(session, path, shrink);
    else
        printf("seed %" PRIu64 ", %s sanitizers\n", session->seed,
               HND_HAS_ASAN ? "with" : "without");
    for (size_t i = 0; i < session->roster.count; i++)
        if (!path)
            hnd_check_subject(session, i);
        else if (!session->verdicts[i].report)
            printf("%s: agrees with the model in %" PRIu64 " operations\n",
                   session->roster.entries[i].name, session->verdicts[i].tally.operations);
}

int main(int argc, char **argv) {
    static hnd_session session = {.seed = 1, .replay_after = ""};
    const char *replay = NULL, *shrink = NULL, *print = NULL, *json = NULL;
    const hnd_option options[] = {
        {"impl", .each = add_subject, .context = &session.roster},
        {"seed", .u64 = &session.seed},
        {"time", .real = &session.seconds, .least = 0.001, .most = 1e7},
        {"soak", .flag = &session.soak},
        {"replay", .text = &replay},
        {"shrink", .text = &shrink},
        {"print", .text = &print},
        {"json", .text = &json},
        {"out", .text = &session.out},
        {"replay-before", .text = &session.replay_before},
        {"replay-after", .text = &session.replay_after},
        {0},
    };
    hnd_parse_options(argc, argv, options, 0, usage);
    if (!!replay + !!shrink + !!print > 1)
        hnd_die(HND_EXIT_BAD_INPUT, "--replay, --shrink and --print exclude each other");
    if (print) {
        hnd_program program = hnd_load_or_die(print);
        hnd_write_program(stdout, &program);
        hnd_program_free(&program);
        return HND_EXIT_OK;
    }
    if (session.out && mkdir(session.out, 0777) != 0 && errno != EEXIST)
        hnd_die(HND_EXIT_BAD_INPUT, "%s: %s", session.out, strerror(errno));
    if (session.roster.count == 0)
        hnd_add_default_subjects(&session.roster);
    if (!session.replay_before)
        default_replay_command(&session, argv[0]);
    session.verdicts = hnd_calloc_or_die(session.roster.count, sizeof *session.verdicts);
    run(&session, shrink ? shrink : replay, shrink);
    hnd_answer_path = json ? json : hnd_answer_path;
    if (hnd_answer_path)
        hnd_write_verdicts(&session);
    for (size_t i = 0; i < session.roster.count; i++)
        if (session.verdicts[i].report)
            return HND_EXIT_FINDING;
    return HND_EXIT_OK;
}
