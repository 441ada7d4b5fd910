# A user's project. It gets handlebench from GIT_URL if that is set, and else from an installation.
cmake_minimum_required(VERSION 3.22)
project(consumer C CXX)

if(GIT_URL)
    include(FetchContent)
    FetchContent_Declare(handlebench GIT_REPOSITORY "${GIT_URL}" GIT_TAG "${GIT_TAG}")
    FetchContent_MakeAvailable(handlebench)
else()
    find_package(handlebench 0.1 REQUIRED)
endif()

configure_file(main.c main.cpp COPYONLY)
add_executable(from_c main.c)
add_executable(from_cpp "${PROJECT_BINARY_DIR}/main.cpp")
target_link_libraries(from_c PRIVATE handlebench::handlebench)
target_link_libraries(from_cpp PRIVATE handlebench::handlebench)

# The plug-ins get a definition from one library, and code from a library behind it.
file(CONFIGURE OUTPUT core.c CONTENT "int core_answer(void) { return 42; }\n")
add_library(core STATIC "${PROJECT_BINARY_DIR}/core.c")
set_target_properties(core PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(engine INTERFACE)
target_link_libraries(engine INTERFACE core m)
target_compile_definitions(engine INTERFACE CAPACITY=70)

handlebench_add_plugin(sound ../plugins/free_list.cpp)
target_link_libraries(sound PRIVATE engine)
target_compile_features(sound PRIVATE cxx_std_20)

handlebench_add_plugin(overflowing overflowing.c)
target_include_directories(overflowing PRIVATE ../plugins)
target_link_libraries(overflowing PRIVATE engine)
