#include "workloads/workload.h"

#include "host/cli.h"

const hnd_workload *hnd_workload_at(size_t index) {
    static const hnd_workload *const workloads[] = {
        &hnd_resolve_sequential,
        &hnd_resolve_random,
        &hnd_resolve_skewed,
        &hnd_resolve_stale,
        &hnd_resolve_cold,
        &hnd_resolve_chain,
        &hnd_list_full,
        &hnd_churn,
        &hnd_churn_cold,
        &hnd_list_sparse,
        &hnd_create,
        &hnd_destroy,
        &hnd_frame,
        &hnd_trace_replay,
    };
    return index < HND_COUNT_OF(workloads) ? workloads[index] : NULL;
}
