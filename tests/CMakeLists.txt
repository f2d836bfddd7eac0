# One CTest entry for each cmocka program in unit/, and one for each pytest file.

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(MUPARSER REQUIRED IMPORTED_TARGET muparser)

# The first python3 on the PATH is often not the one that the system's packages serve.
execute_process(COMMAND /usr/bin/python3 -c "import pytest" RESULT_VARIABLE lacks_pytest ERROR_QUIET)
if(NOT lacks_pytest)
    set(Python3_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python that runs the tests")
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Tests run side by side, so their workers must not all bind to the first cores.
set(environment STARBTE=$<TARGET_FILE:starbte_command> STARPU_WORKERS_NOBIND=1)
set(pytest_options)
if(STARBTE_SANITIZE)
    set(asan_options
        detect_leaks=1 allocator_may_return_null=1
        exitcode=86          # a finding must not pass for the program's own status 1
        protect_shadow_gap=0) # a CUDA driver maps memory there
    list(JOIN asan_options : asan_options)
    list(APPEND environment
        HWLOC_PLUGINS_PATH=${CMAKE_CURRENT_BINARY_DIR}/none # they leak from deeper stacks than those kept
        ASAN_OPTIONS=${asan_options}
        UBSAN_OPTIONS=exitcode=86:print_stacktrace=1
        LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
    set(pytest_options -m "not slow")
endif()

function(register_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set(starpu_home ${CMAKE_CURRENT_BINARY_DIR}/starpu/${name})
    file(MAKE_DIRECTORY ${starpu_home})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment};STARPU_HOME=${starpu_home}" TIMEOUT 900)
endfunction()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
    get_filename_component(program ${source} NAME_WE)
    add_executable(${program} ${source})
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${program} PRIVATE starbte_core starbte_flags starbte_dependencies PkgConfig::CMOCKA)
    string(REGEX REPLACE "^test_" "unit." name ${program})
    register_test(${name} ${program})
endforeach()
target_link_libraries(test_expression PRIVATE PkgConfig::MUPARSER)

file(GLOB pytest_files CONFIGURE_DEPENDS */test_*.py)
foreach(file ${pytest_files})
    string(REGEX REPLACE "^.*/test_(.*)\\.py$" "\\1" name ${file})
    register_test(${name} Python3::Interpreter -m pytest ${pytest_options} ${file})
    # CTest reports a skip if pytest selected nothing, or skipped all that it selected.
    set_tests_properties(${name} PROPERTIES
        SKIP_RETURN_CODE 5 SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped(, [0-9]+ deselected)? in ")
endforeach()
if(STARBTE_SANITIZE) # an interpreter that loads the library must start with the sanitizer, and leaks by itself
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
        OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    set_property(TEST python_models python_results python_misuse python_process APPEND PROPERTY
        ENVIRONMENT_MODIFICATION LD_PRELOAD=set:${asan}:libstdc++.so.6 LSAN_OPTIONS=set:detect_leaks=0)
endif()
set_tests_properties(gpu_python PROPERTIES RUN_SERIAL ON) # it fills the GPU
set_tests_properties(silicon_slab PROPERTIES COST 100) # the longest starts first

add_subdirectory(fuzz)
if(STARBTE_CUDA)
    add_subdirectory(stand_in)
endif()
