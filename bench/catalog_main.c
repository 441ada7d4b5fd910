/* hnd-catalog: the workloads, lifetime patterns and limits, for scripts/handlebench. */
#include "host/answer.h"
#include "workloads/registry.h"

static json_t *describe(const hnd_workload *workload) {
    static const char *const groups[] = {"default", "cold", "trace"};
    return json_pack("{ss ss sb si sf sf}", "summary", workload->summary, "group",
                     groups[workload->group], "batches", !workload->unbatched, "shared_bytes",
                     HND_STAGE_BYTES + workload->memory.shared_bytes, "handles",
                     1 + workload->memory.handles, "bodies", workload->memory.bodies);
}

int main(void) {
    json_t *workloads = json_object(), *lifetimes = json_array();
    for (size_t i = 0; hnd_workloads[i]; i++)
        json_object_set_new(workloads, hnd_workloads[i]->name, describe(hnd_workloads[i]));
    for (size_t i = 0; hnd_lifetime_names[i]; i++)
        json_array_append_new(lifetimes, json_string(hnd_lifetime_names[i]));
    hnd_write_answer(json_pack("{so so s{si si si si si}}", "workloads", workloads, "lifetimes",
                               lifetimes, "limits", "max_size", HND_MAX_SIZE, "max_a_frame",
                               HND_MAX_A_FRAME, "min_payload", HND_MIN_PAYLOAD, "usual_payload",
                               HND_USUAL_PAYLOAD, "max_payload", HND_MAX_PAYLOAD));
    return 0;
}
