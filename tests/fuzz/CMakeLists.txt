# Two programs drive the parsers: `mutate` in every test run, and `fuzzer` for tools/fuzz.

option(STARBTE_FUZZ "Build the fuzzer, which needs Clang and STARBTE_SANITIZE" OFF)

add_library(fuzz_trial OBJECT parsers.c trial.c)
target_link_libraries(fuzz_trial PUBLIC starbte_core starbte_flags starbte_dependencies)
target_compile_options(fuzz_trial PUBLIC -UNDEBUG)
target_link_options(fuzz_trial PUBLIC LINKER:--wrap=bte_memory_limit,--wrap=fopen)

add_executable(mutate mutate.c)
target_link_libraries(mutate PRIVATE fuzz_trial PkgConfig::CMOCKA)
set_target_properties(mutate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

register_test(fuzz.seeds Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/../fuzz_seeds.py seeds)
register_test(fuzz.mutations mutate seeds)
set_tests_properties(fuzz.seeds PROPERTIES FIXTURES_SETUP seeds)
set_tests_properties(fuzz.mutations PROPERTIES FIXTURES_REQUIRED seeds)

if(STARBTE_FUZZ)
    target_compile_options(starbte_objects PRIVATE -fsanitize=fuzzer-no-link)
    # No parser sweeps, and Clang takes many minutes to instrument that file.
    set_property(SOURCE ${PROJECT_SOURCE_DIR}/codelets/sweep/cpu.c DIRECTORY ${PROJECT_SOURCE_DIR}
        APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=all)
    add_executable(fuzzer libfuzzer.c)
    target_link_libraries(fuzzer PRIVATE fuzz_trial -fsanitize=fuzzer)
endif()
