if(PKG_CONFIG_FOUND)
    pkg_check_modules(JANSSON IMPORTED_TARGET jansson)
    pkg_check_modules(HWLOC IMPORTED_TARGET hwloc)
endif()
include_directories(.)

hnd_add_library(hnd_lifetimes workloads/lifetimes.c)
target_link_libraries(hnd_lifetimes PUBLIC hnd_host)

add_subdirectory(trace)
add_subdirectory(wear)

if(HND_FLAVOUR)
    return()
endif()
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    find_package(benchmark 1.7 QUIET)
endif()
if(NOT (benchmark_FOUND AND JANSSON_FOUND AND HWLOC_FOUND AND TARGET hnd_trace))
    message(STATUS "handlebench: the benchmarks need a C++ compiler, google/benchmark, jansson, "
        "hwloc and zlib, so they are left out")
    return()
endif()

hnd_add_library(hnd_workloads
    measures/caches.c measures/footprint.c measures/latency.c measures/memory.c measures/process.c
    measures/stopwatch.c workloads/chain.c workloads/churn.c workloads/fill.c workloads/frame.c
    workloads/frame_script.c workloads/list.c workloads/resolve.c workloads/single_calls.c
    workloads/stage.c workloads/subject.c workloads/trace.c workloads/workload.c round.c)
hnd_compile_for_timing(hnd_workloads)
# The harness has a loop for each handle width, and must not favour one. Aligned, each fits one
# fetch block; and gcc's SLP vectoriser would pass 16-byte handles through the stack.
target_compile_options(hnd_workloads PRIVATE -falign-loops=64 -fno-tree-slp-vectorize)
target_link_libraries(hnd_workloads
    PUBLIC hnd_lifetimes hnd_trace PkgConfig::JANSSON PRIVATE PkgConfig::HWLOC m)
find_path(HND_CALLGRIND_INCLUDE valgrind/callgrind.h)
if(HND_CALLGRIND_INCLUDE)
    target_include_directories(hnd_workloads SYSTEM PRIVATE "${HND_CALLGRIND_INCLUDE}")
    target_compile_definitions(hnd_workloads PRIVATE HND_HAVE_CALLGRIND)
endif()

hnd_add_program(hnd-bench bench_main.c shim/shim.cpp)
target_link_libraries(hnd-bench PRIVATE hnd_workloads benchmark::benchmark)
hnd_add_program(hnd-measure measure_main.c)
target_link_libraries(hnd-measure PRIVATE hnd_workloads)
hnd_add_program(hnd-caches caches_main.c)
target_link_libraries(hnd-caches PRIVATE hnd_workloads)

# Not among the modules: it is no implementation, and would pass no check.
hnd_add_module(floor controls/floor.c)
set_target_properties(module-floor PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${HND_PROGRAM_DIR}/controls")

if(CMOCKA_FOUND)
    hnd_add_test(round tests/test_round.c hnd_workloads)
    hnd_add_test(measures tests/test_measures.c hnd_workloads)
    target_sources(test-measures PRIVATE tests/plain_pool.c)
endif()
