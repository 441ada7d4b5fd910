/* One run of hnd-check: its options, and what it has learnt about each implementation. */
#ifndef HND_DRIVER_SESSION_H
#define HND_DRIVER_SESSION_H

#include "driver/supervisor.h"
#include "host/roster.h"

#include <stdio.h>

typedef struct {
    hnd_tally tally;
    double cpu_seconds;
    /* The rest is set by a finding. `report` is NULL without one. */
    hnd_rule broken;
    char *report, *file;
    size_t steps;
} hnd_verdict;

typedef struct {
    hnd_roster roster;
    hnd_verdict *verdicts;
    uint64_t seed;
    /* For the random programs of all implementations together. 0: a fixed number of them. */
    double seconds;
    bool soak;
    /* Where findings are saved, or NULL. */
    const char *out;
    /* What stands before and after a finding's file in the command that replays it. */
    const char *replay_before, *replay_after;
} hnd_session;

/* suite.c: the directed programs, the random ones and the soak. */
void hnd_check_subject(hnd_session *session, size_t subject);

/* replay.c: a file, or every file under a folder. */
void hnd_replay_path(hnd_session *session, const char *path, bool shrink);
hnd_program hnd_load_or_die(const char *path);

/* findings.c: describes what `trial` found, prints that and sets the verdict. With `shrink`, the
   program is shrunk and saved first; without, `origin` is its file. */
void hnd_report_finding(hnd_session *session, size_t subject, const hnd_program *program,
                        const hnd_trial *trial, const char *origin, bool shrink);
void hnd_write_quoted(FILE *out, const char *word);

/* verdicts.c */
void hnd_add_trial(hnd_verdict *verdict, const hnd_trial *trial);
void hnd_print_verdict(const hnd_session *session, size_t subject);
void hnd_write_verdicts(FILE *out, const hnd_session *session);

#endif
