# How a plug-in is built, in this project and in a user's. This file is installed.
cmake_policy(VERSION 3.22)

# A flavour is one way to compile pools. flavours.json is the only place that holds their flags.
function(hnd_flavour_flags flavour out)
    set(file "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/flavours.json")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${file}" json)
    string(JSON flags GET "${json}" "${flavour}")
    separate_arguments(flags UNIX_COMMAND "${flags}")
    set(${out} ${flags} PARENT_SCOPE)
endfunction()

function(hnd_compile_for_timing target)
    hnd_flavour_flags(timed flags)
    target_compile_options(${target} PRIVATE ${flags})
    # Users' plug-ins get these same flags, and may well need POSIX or GNU extensions.
    set_target_properties(${target} PROPERTIES C_EXTENSIONS ON CXX_EXTENSIONS ON
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
endfunction()

# What a target links, with its libraries' own libraries, as files and linker flags.
function(hnd_link_items target property visited out)
    set(items "")
    get_property(libraries TARGET ${target} PROPERTY ${property})
    foreach(library IN LISTS libraries)
        string(REGEX REPLACE "^\\$<(LINK_ONLY|BUILD_INTERFACE):(.*)>$" "\\2" library "${library}")
        if(library IN_LIST visited OR library MATCHES "^::@|^\\$<INSTALL_INTERFACE:")
            continue()
        elseif(TARGET "${library}")
            get_property(type TARGET ${library} PROPERTY TYPE)
            if(type STREQUAL "OBJECT_LIBRARY")
                list(APPEND items "$<TARGET_OBJECTS:${library}>")
            elseif(NOT type STREQUAL "INTERFACE_LIBRARY")
                list(APPEND items "$<TARGET_LINKER_FILE:${library}>")
            endif()
            hnd_link_items(${library} INTERFACE_LINK_LIBRARIES "${visited};${library}" further)
            list(APPEND items ${further})
        elseif(library MATCHES "^[-/$]")
            list(APPEND items "${library}")
        else()
            list(APPEND items "-l${library}")
        endif()
    endforeach()
    set(${out} "${items}" PARENT_SCOPE)
endfunction()

# The user's build has one compiler, and sanitizers and fuzzing engines each need their own. So
# beside the module goes a recipe for each language, from which handlebench builds the others.
function(hnd_write_recipe target)
    hnd_link_items(${target} LINK_LIBRARIES "" libraries)
    set(of "$<TARGET_PROPERTY:${target},")
    string(JOIN "\n" recipe
        "handlebench-recipe 1"
        "folder ${of}SOURCE_DIR>"
        "source $<JOIN:$<GENEX_EVAL:${of}SOURCES>>,\nsource >"
        "c_flags ${CMAKE_C_FLAGS}"
        "cxx_flags ${CMAKE_CXX_FLAGS}"
        "include $<JOIN:${of}INCLUDE_DIRECTORIES>,\ninclude >"
        "define $<JOIN:${of}COMPILE_DEFINITIONS>,\ndefine >"
        "option $<JOIN:${of}COMPILE_OPTIONS>,\noption >"
        "feature $<JOIN:${of}COMPILE_FEATURES>,\nfeature >"
        "feature c_std_${of}C_STANDARD>"
        "feature cxx_std_${of}CXX_STANDARD>"
        "link $<JOIN:${of}LINK_OPTIONS>,\nlink >"
        "library_folder $<JOIN:${of}LINK_DIRECTORIES>,\nlibrary_folder >"
        "link $<JOIN:${libraries},\nlink >\n")
    file(GENERATE OUTPUT "$<TARGET_FILE:${target}>.$<COMPILE_LANGUAGE>.recipe"
        CONTENT "${recipe}" TARGET ${target})
endfunction()

# handlebench_add_plugin(NAME SOURCES...): the target NAME, built as NAME.so, for `--impl NAME.so`.
# Give it include folders, definitions, options and libraries as you would any target.
function(handlebench_add_plugin name)
    add_library(${name} MODULE ${ARGN})
    set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".so")
    target_link_libraries(${name} PRIVATE handlebench::handlebench)
    hnd_compile_for_timing(${name})
    # Last of all, when the target has everything that the user gives it.
    cmake_language(EVAL CODE
        "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL hnd_write_recipe [[${name}]])")
endfunction()
