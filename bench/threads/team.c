#include "threads/team.h"

#include "host/cli.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { TURNS_BEFORE_YIELDING = 20000 };

typedef struct {
    hnd_team *team;
    pthread_t thread;
    uint32_t index;
    uint64_t started, stopped;
} member;

struct hnd_team {
    uint32_t threads, cpu_count;
    const uint32_t *cpus;
    hnd_team_job job;
    void *context;
    member *members;
    /* Counts on through all meetings. */
    atomic_uint arrivals;
};

/* Waking a sleeper takes longer than a fast slice, so waiting spins. It yields after a while, in
   case the thread that it waits for needs this core. */
void hnd_team_spin(uint32_t *turns) {
    if (*turns < TURNS_BEFORE_YIELDING)
        ++*turns;
    else
        sched_yield();
}

void hnd_team_meet(hnd_team *team) {
    uint32_t meeting = atomic_fetch_add(&team->arrivals, 1) / team->threads, turns = 0;
    while (atomic_load(&team->arrivals) < (meeting + 1) * team->threads)
        hnd_team_spin(&turns);
}

/* After the first meeting a thread may still be inside a yield. At the second, all are spinning. */
void hnd_team_start_clock(hnd_team *team, uint32_t index) {
    hnd_team_meet(team);
    hnd_team_meet(team);
    team->members[index].started = hnd_now_ns();
}

void hnd_team_stop_clock(hnd_team *team, uint32_t index) {
    team->members[index].stopped = hnd_now_ns();
    /* A thread's exit may empty its cache into the pool, which is no part of the workload. */
    hnd_team_meet(team);
}

static void *run_member(void *opaque) {
    member *self = opaque;
    hnd_team *team = self->team;
    if (team->cpu_count) {
        cpu_set_t only;
        CPU_ZERO(&only);
        CPU_SET(team->cpus[self->index % team->cpu_count], &only);
        /* Where pinning is forbidden, the command has already found that out and said so. */
        sched_setaffinity(0, sizeof only, &only);
    }
    team->job(team, self->index, team->context);
    return NULL;
}

uint64_t hnd_team_run(uint32_t threads, const uint32_t *cpus, uint32_t cpu_count, hnd_team_job job,
                      void *context) {
    member *members = hnd_calloc_or_die(threads, sizeof *members);
    hnd_team team = {threads, cpu_count, cpus, job, context, members, 0};
    for (uint32_t i = 0; i < threads; i++) {
        members[i].team = &team;
        members[i].index = i;
        int error = pthread_create(&members[i].thread, NULL, run_member, &members[i]);
        if (error)
            hnd_die(HND_EXIT_BAD_INPUT, "cannot start %u threads: %s", (unsigned)threads,
                    strerror(error));
    }
    uint64_t first = UINT64_MAX, last = 0;
    for (uint32_t i = 0; i < threads; i++) {
        pthread_join(members[i].thread, NULL);
        first = members[i].started < first ? members[i].started : first;
        last = members[i].stopped > last ? members[i].stopped : last;
    }
    free(members);
    return last - first;
}
