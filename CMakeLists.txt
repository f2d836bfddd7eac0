cmake_minimum_required(VERSION 3.24)
project(StarBTE LANGUAGES C)

option(STARBTE_TESTS "Build the tests, which need cmocka and pytest" OFF)
option(STARBTE_WERROR "Treat warnings as errors" OFF)
option(STARBTE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(STARBTE_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})

# The first python3 on the PATH is often not the one that the system's packages serve.
set(python python3)
if(EXISTS /usr/bin/python3)
    set(python /usr/bin/python3)
endif()
set(STARBTE_DEFAULT_PYTHON ${python} CACHE STRING "The Python that draws pictures, unless STARBTE_PYTHON names one")

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

include(tools/cmake/Version.cmake)
include(tools/cmake/Dependencies.cmake)
include(tools/cmake/Flags.cmake)

# starbte is the library that programs link. starbte_core has the same objects, with every name visible to tests.
add_library(starbte SHARED)
add_library(StarBTE::starbte ALIAS starbte)
add_library(starbte_core STATIC)
foreach(library starbte starbte_core)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/solver>)
    target_link_libraries(${library} PRIVATE starbte_flags starbte_dependencies PUBLIC m)
endforeach()

set(exports ${PROJECT_SOURCE_DIR}/tools/cmake/exports.map)
target_link_options(starbte PRIVATE LINKER:--version-script=${exports})
set_target_properties(starbte PROPERTIES
    VERSION ${version} SOVERSION ${abi_version} LINK_DEPENDS ${exports}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

function(starbte_add_objects name)
    add_library(${name} OBJECT ${ARGN})
    target_link_libraries(${name} PRIVATE starbte_flags starbte_dependencies)
    target_sources(starbte PRIVATE $<TARGET_OBJECTS:${name}>)
    target_sources(starbte_core PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

# The sweep is compiled once for each number of lanes in a vector, and one is picked at run time.
function(starbte_add_sweep source lanes)
    get_filename_component(stem ${source} NAME_WE)
    set(variant starbte_sweep_${stem}_${lanes})
    starbte_add_objects(${variant} codelets/sweep/${source})
    target_compile_definitions(${variant} PRIVATE BTE_LANES=${lanes})
    target_compile_options(${variant} PRIVATE ${ARGN})
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.c mesh/*.c codelets/*.c comm/*.c tasks/*.c solver/*.c)
list(FILTER sources EXCLUDE REGEX "/cpu\\.c$")
starbte_add_objects(starbte_objects ${sources})
starbte_add_sweep(cpu.c 2)
starbte_add_sweep(cpu.c 4 -ffp-contract=fast -mavx2 -mfma)
starbte_add_sweep(cpu.c 8 -ffp-contract=fast -mavx512f -mfma)
if(STARBTE_CUDA)
    target_sources(starbte_objects PRIVATE codelets/twins.cu)
    starbte_add_sweep(cuda.cu 1)
    starbte_add_sweep(cuda.cu 4)
endif()

file(GLOB command_sources CONFIGURE_DEPENDS tools/cli/*.c)
add_executable(starbte_command ${command_sources})
set_target_properties(starbte_command PROPERTIES OUTPUT_NAME starbte)
if(STARPU_SIMULATES) # StarPU supplies main, and runs ours in simulated time
    target_link_libraries(starbte_command PRIVATE starbte_core starbte_flags)
    target_compile_definitions(starbte_command PRIVATE main=starpu_main)
    set_source_files_properties(tools/cli/main.c PROPERTIES COMPILE_OPTIONS -Wno-missing-prototypes)
else()
    target_link_libraries(starbte_command PRIVATE starbte starbte_flags)
endif()

# The build folder is laid out as an installation is, so the command finds its script in both.
set(python_folder share/starbte/python)
target_compile_definitions(starbte_command PRIVATE
    STARBTE_PLOT_SCRIPT="../${python_folder}/plot.py" STARBTE_DEFAULT_PYTHON="${STARBTE_DEFAULT_PYTHON}")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/starbte)
file(REAL_PATH ${PROJECT_BINARY_DIR}/share/starbte share)
file(REAL_PATH tools tools)
file(RELATIVE_PATH tools ${share} ${tools})
file(CREATE_LINK ${tools} ${PROJECT_BINARY_DIR}/${python_folder} SYMBOLIC)

add_library(gpu_first MODULE examples/policy/gpu_first.c)
set_target_properties(gpu_first PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(gpu_first PRIVATE starbte_flags PkgConfig::STARPU)

if(PROJECT_IS_TOP_LEVEL AND NOT STARPU_SIMULATES)
    file(GLOB examples CONFIGURE_DEPENDS examples/library/*.c)
    foreach(source ${examples})
        get_filename_component(stem ${source} NAME_WE)
        add_executable(example_${stem} ${source})
        target_link_libraries(example_${stem} PRIVATE starbte starbte_flags)
    endforeach()
endif()

if(STARBTE_INSTALL AND NOT STARPU_SIMULATES)
    include(tools/cmake/Install.cmake)
    if(PROJECT_IS_TOP_LEVEL)
        include(tools/cmake/Package.cmake)
    endif()
endif()

if(STARBTE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
