set(HND_CRATE_DIR /usr/share/cargo/registry CACHE PATH "A folder of crates that holds slotmap")
find_program(HND_CARGO cargo)
file(GLOB crate "${HND_CRATE_DIR}/slotmap-1.*")
if(NOT HND_CARGO OR NOT crate)
    message(STATUS "handlebench: no cargo, or no slotmap in ${HND_CRATE_DIR}, so it is left out")
    return()
endif()

# Cargo works on a copy, so that it leaves nothing among the sources.
set(copies Cargo.toml lib.rs contract.rs)
foreach(file IN LISTS copies)
    configure_file(${file} ${file} COPYONLY)
endforeach()
configure_file(config.toml.in .cargo/config.toml @ONLY)
list(TRANSFORM copies PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")

# The timed flavour's alignment of functions and loops, as powers of two.
set(alignment
    "-Cllvm-args=-align-all-functions=6 -Cllvm-args=-x86-experimental-pref-innermost-loop-alignment=5")
set(module "${HND_PROGRAM_DIR}/modules/slotmap.so")
# An older cargo cannot read a newer one's lock file.
add_custom_command(OUTPUT "${module}"
    COMMAND "${CMAKE_COMMAND}" -E rm -f Cargo.lock
    COMMAND "${CMAKE_COMMAND}" -E env "RUSTFLAGS=${alignment}"
        "${HND_CARGO}" build --quiet --release --offline --target-dir target
    COMMAND "${CMAKE_COMMAND}" -E copy
        target/release/libhnd_slotmap${CMAKE_SHARED_LIBRARY_SUFFIX} "${module}"
    DEPENDS ${copies} ${crate}
    COMMENT "Building the slotmap peer"
    VERBATIM)
add_custom_target(module-slotmap ALL DEPENDS "${module}")
