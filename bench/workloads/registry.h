#ifndef HND_BENCH_REGISTRY_H
#define HND_BENCH_REGISTRY_H

#include "workloads/workload.h"

#define HND_WORKLOAD(name) extern const hnd_workload hnd_##name;
#include "workloads/workloads.def"
#undef HND_WORKLOAD

enum { HND_MAX_WORKLOADS = 64 };
/* Ends with NULL. */
extern const hnd_workload *const hnd_workloads[];

#endif
