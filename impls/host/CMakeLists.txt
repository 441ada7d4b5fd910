hnd_add_library(hnd_host allocator.c cli.c declaration.c roster.c)
target_include_directories(hnd_host PUBLIC ..)
target_compile_definitions(hnd_host PUBLIC _GNU_SOURCE)
# Only where it is needed: it renames stat, and clang 14's MemorySanitizer misses the new name.
if(CMAKE_C_SIZEOF_DATA_PTR EQUAL 4)
    target_compile_definitions(hnd_host PUBLIC _FILE_OFFSET_BITS=64)
endif()
target_link_libraries(hnd_host PUBLIC handlebench ${CMAKE_DL_LIBS})

# A plug-in that its author built with sanitizers loads only into a sanitized program.
if(NOT HND_FLAVOUR OR HND_FLAVOUR STREQUAL "sanitize")
    hnd_add_program(hnd-list list_main.c)
    target_link_libraries(hnd-list PRIVATE hnd_host)
endif()

if(HND_BUILD_TESTS AND CMOCKA_FOUND)
    add_subdirectory(tests)
endif()
