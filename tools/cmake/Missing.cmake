# Gathers what the system lacks, so that one message names it all.

set(starbte_missing)
set(starbte_missing_packages)

# Notes NAME and its Debian packages, unless the variable FOUND is true.
macro(starbte_need found name packages)
    if(NOT ${found})
        string(APPEND starbte_missing "    ${name}: ${packages}\n")
        string(APPEND starbte_missing_packages " ${packages}")
    endif()
endmacro()

function(starbte_report_missing)
    message(FATAL_ERROR "StarBTE did not find these, shown with their Debian and Ubuntu packages:\n${starbte_missing}"
        "Install them with:\n    sudo apt-get install${starbte_missing_packages}\n" ${ARGN})
endfunction()

# project() would stop at a missing compiler, and no library can be looked for without one.
if(NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC} AND NOT CMAKE_TOOLCHAIN_FILE AND NOT DEFINED ENV{CMAKE_TOOLCHAIN_FILE})
    find_program(starbte_compiler NAMES cc gcc clang icx NO_CACHE)
    if(NOT starbte_compiler)
        starbte_need(starbte_compiler "A C compiler" build-essential)
        starbte_need(starbte_compiler "The libraries, which cannot be looked for without it" "pkg-config xz-utils \
libopenmpi-dev openmpi-bin libhwloc-dev libyaml-dev libjansson-dev libhypre-dev zlib1g-dev libhdf5-dev")
        starbte_report_missing()
    endif()
endif()
