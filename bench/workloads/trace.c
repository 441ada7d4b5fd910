/* trace: whole passes over a recorded trace, each of which leaves the pool empty. */
#include "measures/process.h"
#include "workloads/workload.h"

static void begin(hnd_stage *stage) {
    stage->script = hnd_table(stage->trace.cells, sizeof(hnd_handle));
}

static void prepare(hnd_stage *stage, hnd_subject *subject) {
    hnd_subject_open(subject, stage->trace.cells, true);
}

static uint64_t pass_once(hnd_stage *stage, hnd_subject *subject) {
    hnd_pass pass = hnd_replay_pass(&stage->trace, subject->impl, subject->pool, stage->script);
    if (pass.status == HND_FULL || pass.status == HND_NO_MEMORY)
        hnd_subject_skip(subject, "it ran out of slots or memory");
    else if (pass.status != HND_OK || pass.checksum != stage->trace.checksum)
        hnd_subject_wrong(subject, "it lost a live handle");
    stage->checksum = pass.checksum;
    return pass.operations;
}

static uint64_t run(hnd_stage *stage, hnd_subject *subject, hnd_mode mode) {
    (void)mode;
    uint64_t done = 0;
    pass_once(stage, subject);
    hnd_stopwatch_start(&stage->watch);
    while (done < HND_SLICE && !subject->stopped)
        done += pass_once(stage, subject);
    hnd_stopwatch_stop(&stage->watch);
    return done;
}

const hnd_workload hnd_trace_replay = {
    .name = "trace", .whole_pool = true, .begin = begin, .prepare = prepare, .run = run};
