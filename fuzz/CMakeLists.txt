# A fuzz target is these sources and engine_entry.c.
file(GLOB checker_sources CONFIGURE_DEPENDS program/*.c judge/*.c check/*.c)
hnd_add_library(hnd_checker ${checker_sources})
target_include_directories(hnd_checker PUBLIC .)
target_link_libraries(hnd_checker PUBLIC hnd_host)
# The model's assertions are on wherever the tests are built.
target_compile_options(hnd_checker PRIVATE $<IF:$<BOOL:${HND_BUILD_TESTS}>,-UNDEBUG,-DNDEBUG>)
if(HND_FLAVOUR)
    # Fencing the text of findings on its stack, at every call, would double the checker's time.
    target_compile_options(hnd_checker PRIVATE "SHELL:-mllvm -asan-stack=0")
endif()

# Listed as sources of each program, since subjects.c refers to them only weakly.
file(GLOB other_forms CONFIGURE_DEPENDS ../impls/forms/*.c)

if(HND_FLAVOUR MATCHES "libfuzzer|afl")
    hnd_add_program(hnd-fuzz engine_entry.c ${other_forms})
    target_link_libraries(hnd-fuzz PRIVATE hnd_checker)
    target_link_options(hnd-fuzz PRIVATE -fsanitize=fuzzer)
    if(HND_FLAVOUR STREQUAL "libfuzzer")
        # The checker compares values that no input holds, and tracing them takes most of the time.
        target_compile_options(hnd_checker PRIVATE -fno-sanitize-coverage=trace-cmp,indirect-calls)
    endif()
elseif(TARGET hnd_answer)
    add_subdirectory(driver)
endif()

add_subdirectory(faults)
add_subdirectory(threads)
if(HND_BUILD_TESTS)
    add_subdirectory(tests)
endif()
