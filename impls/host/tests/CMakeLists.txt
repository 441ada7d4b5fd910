add_library(host-test-module MODULE module.c)
hnd_warn(host-test-module)
target_link_libraries(host-test-module PRIVATE handlebench)

hnd_add_test(host-roster test_roster.c hnd_host)
target_compile_definitions(test-host-roster PRIVATE "MODULE=\"$<TARGET_FILE:host-test-module>\"")
add_dependencies(test-host-roster host-test-module)

hnd_add_test(host-declaration test_declaration.c hnd_host)
hnd_add_test(host-helpers test_helpers.c hnd_host)
