/* hnd-check: checks, soaks, replays and shrinks, with nothing but libc. */
#include "check/sanitizer.h"
#include "check/subjects.h"
#include "driver/session.h"
#include "host/cli.h"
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
    "A finding's replay command is --replay-before TEXT, its file, and --replay-after TEXT.\n";

typedef struct {
    const char *path, *json;
    bool shrink, print;
} request;

static bool read_option(int argc, char **argv, int *at, hnd_session *session, request *asked) {
    const char *option = argv[*at];
    const struct {
        const char *option, **value;
    } texts[] = {
        {"--replay", &asked->path},
        {"--shrink", &asked->path},
        {"--print", &asked->path},
        {"--json", &asked->json},
        {"--out", &session->out},
        {"--replay-before", &session->replay_before},
        {"--replay-after", &session->replay_after},
    };
    asked->shrink |= strcmp(option, "--shrink") == 0;
    asked->print |= strcmp(option, "--print") == 0;
    for (size_t i = 0; i < HND_COUNT_OF(texts); i++) {
        if (strcmp(option, texts[i].option) == 0) {
            if (*texts[i].value)
                hnd_die(HND_EXIT_BAD_INPUT, "%s repeats or contradicts an earlier option", option);
            *texts[i].value = hnd_option_text(argc, argv, at);
            return true;
        }
    }
    if (strcmp(option, "--impl") == 0)
        hnd_add_subject(&session->roster, hnd_option_text(argc, argv, at));
    else if (strcmp(option, "--seed") == 0)
        session->seed = hnd_option_integer(argc, argv, at, 0, UINT64_MAX);
    else if (strcmp(option, "--time") == 0)
        session->seconds = hnd_option_real(argc, argv, at, 0.001, 1e7);
    else if (strcmp(option, "--soak") == 0)
        session->soak = true;
    else
        return false;
    return true;
}

/* Where the caller gave no replay command, it is this program on the same implementations. */
static void word_replay_command(hnd_session *session, const char *self) {
    static char *command;
    size_t size = 0;
    session->replay_after = session->replay_after ? session->replay_after : "";
    if (session->replay_before)
        return;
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

/* Returns a verdict for each implementation. */
static const hnd_verdict *run(hnd_session *session, const request *asked) {
    hnd_verdict *verdicts = hnd_calloc_or_die(session->roster.count, sizeof *verdicts);
    session->verdicts = verdicts;
    if (!hnd_enable_leak_search() && HND_HAS_ASAN)
        fputs("warning: LeakSanitizer cannot run here, so leaks from malloc go unseen\n", stderr);
    if (!asked->path) {
        printf("seed %" PRIu64 ", %s sanitizers\n", session->seed,
               HND_HAS_ASAN ? "with" : "without");
        for (size_t i = 0; i < session->roster.count; i++)
            hnd_check_subject(session, i);
        return verdicts;
    }
    hnd_replay_path(session, asked->path, asked->shrink);
    for (size_t i = 0; i < session->roster.count; i++)
        if (!verdicts[i].report)
            printf("%s: agrees with the model in %" PRIu64 " operations\n",
                   session->roster.entries[i].name, verdicts[i].tally.operations);
    return verdicts;
}

static void save_verdicts(const hnd_session *session, const char *path) {
    FILE *out = fopen(path, "w");
    if (out)
        hnd_write_verdicts(out, session);
    if (!out || fclose(out) != 0)
        hnd_die(HND_EXIT_BAD_INPUT, "%s: %s", path, strerror(errno));
}

int main(int argc, char **argv) {
    static hnd_session session = {.seed = 1};
    request asked = {0};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0)
            return fputs(usage, stdout) < 0;
        if (!read_option(argc, argv, &i, &session, &asked))
            hnd_die(HND_EXIT_BAD_INPUT, "unknown option '%s' (see hnd-check --help)", argv[i]);
    }
    if (asked.print) {
        hnd_program program = hnd_load_or_die(asked.path);
        hnd_write_program(stdout, &program);
        hnd_program_free(&program);
        return HND_EXIT_OK;
    }
    if (session.out && mkdir(session.out, 0777) != 0 && errno != EEXIST)
        hnd_die(HND_EXIT_BAD_INPUT, "%s: %s", session.out, strerror(errno));
    if (session.roster.count == 0)
        hnd_add_default_subjects(&session.roster);
    word_replay_command(&session, argv[0]);
    const hnd_verdict *verdicts = run(&session, &asked);
    if (asked.json)
        save_verdicts(&session, asked.json);
    for (size_t i = 0; i < session.roster.count; i++)
        if (verdicts[i].report)
            return HND_EXIT_FINDING;
    return HND_EXIT_OK;
}
