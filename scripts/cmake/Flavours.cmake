# Sanitizers and fuzzing engines each need their own compiler or flags for every file, so each
# flavour is this project configured again. Its programs land beside the plain ones.
include(ExternalProject)

function(hnd_add_flavour flavour compiler)
    ExternalProject_Add(flavour-${flavour}
        SOURCE_DIR "${PROJECT_SOURCE_DIR}"
        PREFIX "${PROJECT_BINARY_DIR}/flavours"
        BINARY_DIR "${PROJECT_BINARY_DIR}/flavours/${flavour}"
        CMAKE_ARGS "-DCMAKE_C_COMPILER=${compiler}" -DCMAKE_C_FLAGS= -DCMAKE_BUILD_TYPE=None
            -DHND_FLAVOUR=${flavour} "-DHND_PROGRAM_DIR=${HND_PROGRAM_DIR}"
            -DHND_WERROR=${HND_WERROR} -DHND_BUILD_TESTS=OFF
        BUILD_COMMAND "${CMAKE_COMMAND}" -E env AFL_QUIET=1 "${CMAKE_COMMAND}" --build .
        BUILD_ALWAYS ON
        LOG_CONFIGURE ON
        LOG_OUTPUT_ON_FAILURE ON
        INSTALL_COMMAND "")
    set_property(GLOBAL APPEND PROPERTY HND_FLAVOURS ${flavour})
    set_property(GLOBAL PROPERTY HND_COMPILER_${flavour} "${compiler}")
endfunction()

# Clang may be installed without its sanitizer runtimes.
function(hnd_can_link compiler flavour out)
    set(${out} OFF PARENT_SCOPE)
    if(compiler)
        hnd_flavour_flags(${flavour} flags)
        set(probe "${PROJECT_BINARY_DIR}/flavours/probe")
        file(WRITE "${probe}.c" "int main(void) { return 0; }\n")
        execute_process(COMMAND "${compiler}" ${flags} "${probe}.c" -o "${probe}"
            RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
        if(NOT failed)
            set(${out} ON PARENT_SCOPE)
        endif()
    endif()
endfunction()

find_program(HND_CLANG clang)
find_program(HND_AFL_CLANG afl-clang-fast)
set(flavours sanitize libfuzzer afl)
set(compilers "${HND_CLANG}" "${HND_CLANG}" "${HND_AFL_CLANG}")
foreach(flavour compiler IN ZIP_LISTS flavours compilers)
    hnd_can_link("${compiler}" ${flavour} usable)
    if(usable)
        hnd_add_flavour(${flavour} "${compiler}")
    else()
        message(STATUS "handlebench: no compiler for the ${flavour} flavour, so it is left out")
    endif()
endforeach()
