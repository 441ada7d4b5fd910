/* hnd-replay: one implementation on one trace, as a whole process for hyperfine to time. */
#include "host/allocator.h"
#include "host/cli.h"
#include "host/roster.h"
#include "trace/replay.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: hnd-replay --impl SPEC --trace FILE [--passes N]";

/* A pool that is too small is no fault of the implementation, so it is bad input, not a finding. */
static void require(hnd_status status, const char *name, const hnd_replay *replay) {
    if (status == HND_FULL || status == HND_BAD_CONFIG || status == HND_NO_MEMORY)
        hnd_die(HND_EXIT_BAD_INPUT, "%s %s for this trace, whose peak is %" PRIu32 " live objects",
                name, status == HND_NO_MEMORY ? "has no memory" : "has no room", replay->cells);
    if (status != HND_OK)
        hnd_die(HND_EXIT_FINDING, "%s did not accept a live handle", name);
}

int main(int argc, char **argv) {
    static hnd_roster roster = {.modules_only = true};
    static hnd_trace trace;
    uint64_t started = hnd_now_ns();
    const char *path = NULL;
    uint64_t passes = 1;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--impl") == 0)
            hnd_roster_add_or_die(&roster, hnd_option_text(argc, argv, &i));
        else if (strcmp(argv[i], "--trace") == 0)
            path = hnd_option_text(argc, argv, &i);
        else if (strcmp(argv[i], "--passes") == 0)
            passes = hnd_option_integer(argc, argv, &i, 0, UINT32_MAX);
        else
            hnd_die(HND_EXIT_BAD_INPUT, "%s", usage);
    }
    if (!path || roster.count != 1)
        hnd_die(HND_EXIT_BAD_INPUT, "%s", usage);
    const hnd_impl *impl = roster.entries[0].impl;
    const char *name = roster.entries[0].name;

    hnd_trace_load_or_die(&trace, path, NULL);
    hnd_replay replay = hnd_replay_plan(&trace);
    hnd_trace_free(&trace);
    hnd_handle *cells = hnd_calloc_or_die(replay.cells, sizeof *cells);
    hnd_config config = {.allocator = hnd_system_allocator(),
                         .capacity = impl->only_capacity ? impl->only_capacity : replay.cells,
                         .owner = 1};
    void *pool = NULL;
    require(impl->open(&config, &pool), name, &replay);

    uint64_t loaded = hnd_now_ns();
    hnd_pass pass = {0};
    for (uint64_t i = 0; i < passes; i++) {
        pass = hnd_replay_pass(&replay, impl, pool, cells);
        require(pass.status, name, &replay);
    }
    uint64_t replayed = hnd_now_ns();
    impl->close(pool);

    printf("\n{\"version\": 1, \"passes\": %" PRIu64 ", \"operations\": %" PRIu64
           ", \"load_ns\": %" PRIu64 ", \"replay_ns\": %" PRIu64 ", \"checksum\": %" PRIu64
           ", \"added_lookups\": %" PRIu64 ", \"redirected_lookups\": %" PRIu64 "}\n",
           passes, passes * replay.count, loaded - started, replayed - loaded, pass.checksum,
           replay.added_lookups, replay.redirected_lookups);
    free(cells);
    hnd_replay_free(&replay);
    hnd_roster_free(&roster);
    return HND_EXIT_OK;
}
