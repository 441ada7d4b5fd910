if(PKG_CONFIG_FOUND)
    pkg_check_modules(JANSSON IMPORTED_TARGET jansson)
    pkg_check_modules(HWLOC IMPORTED_TARGET hwloc)
endif()
include_directories(.)

hnd_add_library(hnd_lifetimes workloads/lifetimes.c)
target_link_libraries(hnd_lifetimes PUBLIC hnd_host)

add_subdirectory(trace)
add_subdirectory(wear)
