# Real libraries as plug-ins. Each is left out where its dependency is missing.
include(Crates.cmake)

if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(STATUS "handlebench: no C++ compiler, so unordered-map, entt and entt64 are left out")
    return()
endif()
hnd_add_module(unordered-map unordered_map.cpp)

# The hint is where scripts/fetch-peers puts it.
find_package(EnTT 3.16 CONFIG QUIET HINTS "${PROJECT_BINARY_DIR}/peers")
if(NOT EnTT_FOUND)
    message(STATUS "handlebench: no EnTT 3.16 or later (EnTT_DIR), so entt and entt64 are left out")
    return()
endif()
set(names entt entt64)
set(widths 32 64)
foreach(name bits IN ZIP_LISTS names widths)
    hnd_add_module(${name} entt.cpp)
    target_compile_definitions(module-${name} PRIVATE HND_ENTT_BITS=${bits})
    target_link_libraries(module-${name} PRIVATE EnTT::EnTT)
    # Spells out the standard, for tools such as clang-tidy whose default is older than gcc's.
    set_target_properties(module-${name} PROPERTIES CXX_EXTENSIONS OFF)
endforeach()
