/* hnd-wear: runs one pool under a lifetime pattern or a trace, and prints its readings as JSON. */
#include "host/cli.h"
#include "host/roster.h"
#include "trace/replay.h"
#include "wear/meter.h"
#include "wear/orders.h"
#include "workloads/lifetimes.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char usage[] =
    "usage: hnd-wear (--impl SPEC | --order newest-first|oldest-first) --spawns N (--trace FILE | "
    "--live N --per-frame X --lifetime NAME) [--capacity N] [--generation-limit N] [--seed N]";

typedef struct {
    const hnd_impl *impl;
    hnd_wear_plan plan;
    const char *trace;
    hnd_lifetime lifetime;
    double per_frame;
    uint64_t seed;
} wear_options;

static wear_options parse_options(int argc, char **argv) {
    static hnd_roster roster = {.modules_only = true};
    wear_options options = {.per_frame = 1};
    hnd_wear_plan *plan = &options.plan;
    for (int i = 1; i < argc; i++) {
        const char *option = argv[i];
        if (strcmp(option, "--impl") == 0)
            hnd_roster_add_or_die(&roster, hnd_option_text(argc, argv, &i));
        else if (strcmp(option, "--order") == 0)
            options.impl = hnd_reuse_order(hnd_option_text(argc, argv, &i));
        else if (strcmp(option, "--trace") == 0)
            options.trace = hnd_option_text(argc, argv, &i);
        else if (strcmp(option, "--live") == 0)
            plan->cells = (uint32_t)hnd_option_integer(argc, argv, &i, 1, HND_WEAR_MAX_SLOTS);
        else if (strcmp(option, "--capacity") == 0)
            plan->capacity = (uint32_t)hnd_option_integer(argc, argv, &i, 1, HND_WEAR_MAX_SLOTS);
        else if (strcmp(option, "--per-frame") == 0)
            options.per_frame = hnd_option_real(argc, argv, &i, 1e-12, 1e18);
        else if (strcmp(option, "--spawns") == 0)
            plan->spawns = hnd_option_integer(argc, argv, &i, 10, INT32_MAX);
        else if (strcmp(option, "--generation-limit") == 0)
            plan->generation_limit = hnd_option_integer(argc, argv, &i, 0, UINT64_MAX);
        else if (strcmp(option, "--seed") == 0)
            options.seed = hnd_option_integer(argc, argv, &i, 0, UINT64_MAX);
        else if (strcmp(option, "--lifetime") != 0 ||
                 !hnd_lifetime_named(hnd_option_text(argc, argv, &i), &options.lifetime))
            hnd_die(HND_EXIT_BAD_INPUT, "%s", usage);
    }
    if (roster.count == 1)
        options.impl = roster.entries[0].impl;
    if (!options.impl || !plan->spawns || !(options.trace || plan->cells))
        hnd_die(HND_EXIT_BAD_INPUT, "%s", usage);
    return options;
}

static void open_meter(hnd_wear_meter *meter, wear_options *options) {
    const hnd_impl *impl = options->impl;
    hnd_wear_plan *plan = &options->plan;
    if (plan->capacity < plan->cells)
        plan->capacity = plan->cells;
    if (impl->max_slots && plan->capacity > impl->max_slots)
        plan->capacity = impl->max_slots;
    if (impl->only_capacity)
        plan->capacity = impl->only_capacity;
    hnd_wear_open(meter, impl, *plan);
}

static void run_pattern(hnd_wear_meter *meter, wear_options *options) {
    uint32_t live = options->plan.cells;
    options->plan.fill = live;
    open_meter(meter, options);
    for (uint32_t cell = 0; cell < live; cell++)
        hnd_wear_create(meter, cell);

    /* Frames with no spawn wear nothing, and a fraction of a spawn is owed to a later frame. */
    double per_frame = options->lifetime == HND_LIFETIME_AT_ONCE ? 1 : options->per_frame;
    per_frame = fmin(fmax(per_frame, 1), live);
    hnd_lifetimes lifetimes = hnd_lifetimes_begin(options->lifetime, live, 1, options->seed);
    for (double owed = per_frame; meter->state == HND_WEAR_RUNNING;) {
        lifetimes.spawns = (uint32_t)owed;
        owed += per_frame - lifetimes.spawns;
        const uint32_t *dying = NULL;
        uint32_t count = hnd_lifetimes_next(&lifetimes, &dying);
        for (uint32_t i = 0; i < count; i++)
            hnd_wear_destroy(meter, dying[i]);
        for (uint32_t i = 0; i < count; i++)
            hnd_wear_create(meter, dying[i]);
    }
    hnd_lifetimes_end(&lifetimes);
}

static void run_trace(hnd_wear_meter *meter, wear_options *options) {
    static hnd_trace trace;
    hnd_trace_load_or_die(&trace, options->trace, NULL);
    hnd_replay replay = hnd_replay_plan(&trace);
    /* Whole passes in each half, and a whole one before growth is measured. */
    uint64_t two_passes = 2 * (uint64_t)trace.creates;
    uint64_t pairs = (options->plan.spawns + two_passes - 1) / two_passes;
    options->plan.spawns = two_passes * (pairs < 2 ? 2 : pairs);
    options->plan.cells = replay.cells;
    hnd_trace_free(&trace);
    open_meter(meter, options);
    for (size_t i = 0; meter->state == HND_WEAR_RUNNING; i = i + 1 < replay.count ? i + 1 : 0) {
        if (hnd_kind_of(replay.steps[i]) == HND_EVENT_CREATE)
            hnd_wear_create(meter, hnd_number_of(replay.steps[i]));
        else if (hnd_kind_of(replay.steps[i]) == HND_EVENT_DESTROY)
            hnd_wear_destroy(meter, hnd_number_of(replay.steps[i]));
    }
    hnd_replay_free(&replay);
}

static void print_readings(const hnd_wear_meter *meter, const hnd_wear_plan *plan) {
    const hnd_wear_readings *readings = &meter->readings;
    const struct {
        const char *name;
        uint64_t value;
    } counts[] = {
        {"live", plan->cells},
        {"capacity", plan->capacity},
        {"max_lifetimes", meter->max_lifetimes},
        {"spawns", readings->spawns},
        {"reuses", readings->reuses},
        {"slots", readings->slots},
        {"span", readings->span},
        {"hottest_reuses", readings->hottest_reuses},
        {"retired", readings->retired},
        {"horizon_at", readings->horizon_at},
        {"repeat_at", readings->repeat_at},
        {"retirement_at", readings->retirement_at},
        {"full_at", readings->full_at},
        {"bytes", readings->bytes},
        {"peak_bytes", readings->peak_bytes},
        {"allocator_calls_after_open", readings->allocator_calls_after_open},
    };
    printf("\n{\"version\": 1");
    for (size_t i = 0; i < HND_COUNT_OF(counts); i++)
        printf(", \"%s\": %" PRIu64, counts[i].name, counts[i].value);
    printf(", \"hot_rate\": %.9g, \"typical_rate\": %.9g, \"span_growth\": %.9g, "
           "\"byte_growth\": %.9g, \"counts_up\": %s}\n",
           readings->hot_rate, readings->typical_rate, readings->span_growth, readings->byte_growth,
           readings->counts_up ? "true" : "false");
}

int main(int argc, char **argv) {
    static hnd_wear_meter meter;
    wear_options options = parse_options(argc, argv);
    if (options.trace)
        run_trace(&meter, &options);
    else
        run_pattern(&meter, &options);
    hnd_wear_close(&meter);
    if (meter.state != HND_WEAR_FINISHED)
        hnd_die(meter.state == HND_WEAR_UNFIT ? HND_EXIT_BAD_INPUT : HND_EXIT_FINDING, "%s",
                meter.reason);
    print_readings(&meter, &options.plan);
    return HND_EXIT_OK;
}
