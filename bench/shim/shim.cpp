#include "shim/shim.h"

#include <benchmark/benchmark.h>

#include <fstream>

void hnd_shim_add(const char *name, hnd_slice_runner run, void *context, size_t index) {
    auto slice = [=](benchmark::State &state) {
        while (state.KeepRunning()) {
            const hnd_sample sample = run(context, index);
            state.SetIterationTime(static_cast<double>(sample.nanoseconds) * 1e-9);
            state.counters["operations"] = static_cast<double>(sample.operations);
            state.counters["preempted_ns"] = static_cast<double>(sample.preempted_nanoseconds);
        }
    };
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what it registers.
    benchmark::RegisterBenchmark(name, slice)->Iterations(1)->Repetitions(1)->UseManualTime();
}

bool hnd_shim_run(const char *json_path) {
    // The order of the slices matters, so BENCHMARK_* environment variables must not change it.
    // Version 1.6 has no warm-up, and ignores that flag.
    char program[] = "hnd-bench";
    char in_order[] = "--benchmark_enable_random_interleaving=false";
    char no_warm_up[] = "--benchmark_min_warmup_time=0";
    char everything[] = "--benchmark_filter=.";
    char no_file[] = "--benchmark_out=";
    char *argv[] = {program, in_order, no_warm_up, everything, no_file, nullptr};
    int argc = 5;
    benchmark::Initialize(&argc, argv);

    std::ofstream out(json_path);
    if (!out)
        return false;
    benchmark::JSONReporter reporter;
    reporter.SetOutputStream(&out);
    benchmark::RunSpecifiedBenchmarks(&reporter);
    benchmark::ClearRegisteredBenchmarks();
    out.close();
    return out.good();
}
