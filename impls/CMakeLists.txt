set(strategy_list "${CMAKE_CURRENT_SOURCE_DIR}/strategies/strategies.def")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${strategy_list}")
file(STRINGS "${strategy_list}" strategies REGEX "^HND_STRATEGY")
list(TRANSFORM strategies REPLACE "^HND_STRATEGY\\(([a-z0-9_]+)\\).*" "\\1")
list(TRANSFORM strategies REPLACE "(.+)" "strategies/\\1.c" OUTPUT_VARIABLE library_sources)
list(APPEND library_sources strategies/registry.c strategies/support.c
    strategies/packed_avx2.c strategies/packed_portable.c)

hnd_add_library(handlebench ${library_sources})
add_library(handlebench::handlebench ALIAS handlebench)
target_include_directories(handlebench PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")

if(NOT HND_BUILD_HARNESS)
    return()
endif()

add_subdirectory(host)

if(HND_FLAVOUR)
    return()
endif()

# For timing, each built-in is a module with the flags that a user's plug-in gets.
hnd_add_library(hnd_timed ${library_sources})
target_include_directories(hnd_timed PRIVATE include)
hnd_compile_for_timing(hnd_timed)
foreach(strategy IN LISTS strategies)
    string(REPLACE "_" "-" name ${strategy})
    hnd_add_module(${name} host/module.c)
    target_compile_definitions(module-${name} PRIVATE HND_MODULE_IMPL=hnd_${strategy}_impl)
    target_link_libraries(module-${name} PRIVATE hnd_timed)
endforeach()

option(HND_WITH_PEERS "Build the adapters of the real libraries that can be found" OFF)
if(HND_WITH_PEERS)
    add_subdirectory(peers)
endif()
if(HND_BUILD_TESTS)
    add_subdirectory(tests)
endif()
