# What a CUDA toolkit must be, and what it compiles for by default. As a script, it prints the latter:
#
#   cmake -D NVCC=nvcc -P tools/cmake/Architectures.cmake

# Machine code for each data-centre GPU that nvcc knows, since a driver cannot compile the PTX of a toolkit that is
# newer than itself. Code also runs on later GPUs of its major version: 80 on the A10 and L40, and 100 on the B300.
function(starbte_default_architectures nvcc result)
    set(least_version 12.0)
    execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "release ([0-9.]+)" release "${banner}")
    if(CMAKE_MATCH_1 VERSION_LESS least_version)
        message(FATAL_ERROR "${nvcc} is of CUDA ${CMAKE_MATCH_1}, but StarBTE needs CUDA ${least_version} or later. "
            "Put a newer nvcc first on the path or, to build for CPUs alone, take this one off it.")
    endif()

    execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
    set(architectures)
    foreach(architecture 60 70 75 80 90 100 120) # P100, V100, T4, A100, H100, B200, RTX PRO 6000
        if(known MATCHES "sm_${architecture}\n")
            list(APPEND architectures ${architecture}-real)
            set(newest ${architecture})
        endif()
    endforeach()
    set(${result} ${architectures} ${newest}-virtual PARENT_SCOPE) # PTX, for the GPUs to come
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
    starbte_default_architectures(${NVCC} architectures)
    message(STATUS "${architectures}")
endif()
