if(HND_FLAVOUR)
    return()
endif()
find_package(ZLIB QUIET)
if(NOT ZLIB_FOUND)
    message(STATUS "handlebench: no zlib, so traces cannot be read")
    return()
endif()

hnd_add_library(hnd_trace csv.c export.c fields.c figures.c history.c lines.c load.c mtrace.c
    names.c rep.c replay.c valgrind.c)
target_link_libraries(hnd_trace PUBLIC hnd_host PRIVATE ZLIB::ZLIB m)
hnd_compile_for_timing(hnd_trace)

hnd_add_program(hnd-trace trace_main.c)
target_link_libraries(hnd-trace PRIVATE hnd_trace)
hnd_add_program(hnd-replay replay_main.c)
target_link_libraries(hnd-replay PRIVATE hnd_trace)
