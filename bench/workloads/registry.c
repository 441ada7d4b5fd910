#include "workloads/registry.h"

#define HND_WORKLOAD(name) &hnd_##name,
const hnd_workload *const hnd_workloads[] = {
#include "workloads/workloads.def"
    NULL};
