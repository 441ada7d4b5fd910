# Writes toolchain.json beside the programs: what built them, so that a plug-in is built the same
# way and a run can record it.

function(hnd_json_string text out)
    string(REPLACE "\\" "\\\\" text "${text}")
    string(REPLACE "\"" "\\\"" text "${text}")
    string(REGEX REPLACE "[\t\n]" " " text "${text}")
    set(${out} "\"${text}\"" PARENT_SCOPE)
endfunction()

# hnd_json_object(OUT KEY VARIABLE ...): an object of the variables' values, as strings.
function(hnd_json_object out)
    set(object "{}")
    while(ARGN)
        list(POP_FRONT ARGN key variable)
        hnd_json_string("${${variable}}" value)
        string(JSON object SET "${object}" ${key} "${value}")
    endwhile()
    set(${out} "${object}" PARENT_SCOPE)
endfunction()

# The flags are those of hnd_add_module, in the order in which CMake passes them.
function(hnd_describe_compiler language out)
    string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
    set(standard "${CMAKE_${language}${CMAKE_${language}_STANDARD}_EXTENSION_COMPILE_OPTION}")
    hnd_flavour_flags(timed timed)
    string(JOIN " " flags ${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${type}}
        -fPIC -fvisibility=hidden ${timed} ${standard})
    hnd_json_object(object path CMAKE_${language}_COMPILER id CMAKE_${language}_COMPILER_ID
        version CMAKE_${language}_COMPILER_VERSION flags flags)
    set(${out} "${object}" PARENT_SCOPE)
endfunction()

function(hnd_write_toolchain)
    set(commit "")
    if(EXISTS "${PROJECT_SOURCE_DIR}/.git")
        execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
            WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
            OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    endif()
    if(EXISTS "${PROJECT_SOURCE_DIR}/.git/logs/HEAD")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS .git/logs/HEAD)
    endif()
    hnd_json_object(json version PROJECT_VERSION commit commit build_type CMAKE_BUILD_TYPE
        link_flags CMAKE_MODULE_LINKER_FLAGS)
    string(JSON json SET "${json}" format 1)
    hnd_describe_compiler(C compiler)
    string(JSON json SET "${json}" c "${compiler}")
    set(compiler null)
    if(CMAKE_CXX_COMPILER_LOADED)
        hnd_describe_compiler(CXX compiler)
    endif()
    string(JSON json SET "${json}" cxx "${compiler}")

    get_property(flavours GLOBAL PROPERTY HND_FLAVOURS)
    string(JSON json SET "${json}" flavours "{}")
    foreach(flavour IN LISTS flavours)
        get_property(compiler GLOBAL PROPERTY HND_COMPILER_${flavour})
        hnd_json_string("${compiler}" compiler)
        string(JSON json SET "${json}" flavours ${flavour} "${compiler}")
    endforeach()
    file(WRITE "${HND_PROGRAM_DIR}/toolchain.json" "${json}\n")
endfunction()
