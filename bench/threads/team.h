/* Pinned threads that start together, and the wall time from the first start to the last stop. */
#ifndef HND_BENCH_TEAM_H
#define HND_BENCH_TEAM_H

#include <stdint.h>

typedef struct hnd_team hnd_team;

typedef void (*hnd_team_job)(hnd_team *team, uint32_t index, void *context);

/* Runs `job` on each of `threads` new threads, and joins them. They take the CPUs in turn; with
   none given they are not pinned. Returns the nanoseconds on the team's clock. */
uint64_t hnd_team_run(uint32_t threads, const uint32_t *cpus, uint32_t cpu_count, hnd_team_job job,
                      void *context);

/* Returns when every thread has called it. */
void hnd_team_meet(hnd_team *team);

/* Each thread calls both once. Starting waits for the others. */
void hnd_team_start_clock(hnd_team *team, uint32_t index);
void hnd_team_stop_clock(hnd_team *team, uint32_t index);

/* One turn of a loop that waits for another thread. Start `turns` from zero. */
void hnd_team_spin(uint32_t *turns);

#endif
