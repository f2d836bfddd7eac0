# Defines starbte_dependencies, and STARBTE_CUDA. Point CMAKE_PREFIX_PATH at what is not installed system-wide.

find_package(Threads REQUIRED)
find_package(PkgConfig)
starbte_need(PKG_CONFIG_FOUND "pkg-config, which finds hwloc, libyaml, Jansson and zlib" pkg-config)

# Debian's openmpi-bin has mpicc but not the headers that it names, and FindMPI would stop at that.
if(NOT MPI_C_COMPILER AND NOT MPIEXEC_EXECUTABLE AND NOT MPI_EXECUTABLE_SUFFIX)
    find_program(starbte_mpicc mpicc NO_CACHE PATH_SUFFIXES bin
        HINTS ${MPI_ROOT} ${MPI_HOME} ENV MPI_ROOT ENV MPI_HOME ENV I_MPI_ROOT)
    execute_process(COMMAND ${starbte_mpicc} --showme:incdirs OUTPUT_VARIABLE folders ERROR_QUIET)
    string(REGEX MATCH "^/[^ \n]+" starbte_mpi_headers "${folders}")
endif()
if(NOT starbte_mpi_headers OR EXISTS "${starbte_mpi_headers}")
    find_package(MPI COMPONENTS C)
endif()
starbte_need(MPI_C_FOUND MPI "libopenmpi-dev openmpi-bin")

set(modules hwloc yaml-0.1 jansson>=2.14 zlib)
set(names hwloc libyaml "Jansson 2.14 or later" zlib)
set(packages libhwloc-dev libyaml-dev libjansson-dev zlib1g-dev)
foreach(module name package IN ZIP_LISTS modules names packages)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(STARBTE_${package} QUIET ${module})
    endif()
    starbte_need(STARBTE_${package}_FOUND ${name} ${package})
endforeach()

find_path(HYPRE_INCLUDE_DIR _hypre_parcsr_ls.h PATH_SUFFIXES hypre)
find_library(HYPRE_LIBRARY HYPRE)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(HYPRE REQUIRED_VARS HYPRE_LIBRARY HYPRE_INCLUDE_DIR)
starbte_need(HYPRE_FOUND hypre libhypre-dev)

option(STARBTE_HDF5 "Read phono3py's files, if HDF5 is found" ON)
if(STARBTE_HDF5)
    find_package(HDF5 COMPONENTS C HL)
endif()

# Few systems have StarPU 1.4. A wheel never takes the distribution's: Debian 13's drives 32 cores and no GPU.
option(STARBTE_BUILD_STARPU "Download and build StarPU 1.4 if it is not found" ON)
if(PKG_CONFIG_FOUND AND NOT STARPU_FOUND)
    pkg_check_modules(STARBTE_SYSTEM_STARPU QUIET starpu-1.4)
endif()
set(builds_starpu ${STARBTE_BUILD_STARPU})
if(STARPU_FOUND OR (STARBTE_SYSTEM_STARPU_FOUND AND NOT (wheel AND STARBTE_SYSTEM_STARPU_PREFIX STREQUAL /usr)))
    set(builds_starpu FALSE)
endif()
if(builds_starpu)
    find_program(starbte_make make NO_CACHE)
    starbte_need(starbte_make "make, to build StarPU" make)
    find_program(starbte_cxx NAMES $ENV{CXX} c++ g++ clang++ NO_CACHE)
    starbte_need(starbte_cxx "A C++ compiler, to build StarPU" g++)
    find_program(starbte_xz xz NO_CACHE)
    starbte_need(starbte_xz "xz, to unpack StarPU" xz-utils)
endif()

if(starbte_missing)
    if(STARBTE_HDF5)
        starbte_need(HDF5_FOUND "HDF5, which is optional, to read phono3py's files" libhdf5-dev)
    endif()
    starbte_report_missing("If they are in other places, name those in CMAKE_PREFIX_PATH.")
endif()
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET ${modules})

# This comes last, since it takes minutes and needs hwloc.
if(builds_starpu)
    set(command ${PROJECT_SOURCE_DIR}/tools/setup/starpu)
    if(NOT wheel AND NOT DEFINED ENV{STARBTE_CACHE}) # pip's build folder does not last, so it uses the scripts' cache
        list(PREPEND command ${CMAKE_COMMAND} -E env STARBTE_CACHE=${PROJECT_BINARY_DIR}/starpu)
    endif()
    if(DEFINED STARBTE_CUDA AND NOT STARBTE_CUDA)
        list(APPEND command cpu)
    endif()
    execute_process(COMMAND ${command}
        OUTPUT_VARIABLE starpu OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    set(ENV{PKG_CONFIG_PATH} "${starpu}/lib/pkgconfig:$ENV{PKG_CONFIG_PATH}")
endif()
pkg_check_modules(STARPU REQUIRED IMPORTED_TARGET starpu-1.4)

add_library(starbte_dependencies INTERFACE)
target_include_directories(starbte_dependencies SYSTEM INTERFACE ${HYPRE_INCLUDE_DIR})
# MPI precedes StarPU, which may bring SimGrid, which defines MPI's functions too.
target_link_libraries(starbte_dependencies INTERFACE
    MPI::MPI_C PkgConfig::STARPU PkgConfig::LIBRARIES ${HYPRE_LIBRARY}
    Threads::Threads ${CMAKE_DL_LIBS} m)

if(HDF5_FOUND)
    target_compile_definitions(starbte_dependencies INTERFACE BTE_WITH_HDF5)
    target_link_libraries(starbte_dependencies INTERFACE hdf5::hdf5 hdf5::hdf5_hl)
endif()

# The CUDA codelets are built exactly when StarPU can run them.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ${STARPU_INCLUDE_DIRS})
check_symbol_exists(STARPU_USE_CUDA starpu_config.h STARPU_HAS_CUDA)
check_symbol_exists(STARPU_SIMGRID starpu_config.h STARPU_SIMULATES)
option(STARBTE_CUDA "Build the CUDA codelets" ${STARPU_HAS_CUDA})

if(STARBTE_CUDA)
    include(${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
        set(chooses_architectures TRUE)
    endif()
    set(CMAKE_CUDA_STANDARD 17)
    set(CMAKE_CUDA_RUNTIME_LIBRARY Shared) # the one that StarPU uses, so that both mean the same device
    enable_language(CUDA)
    starbte_default_architectures(${CMAKE_CUDA_COMPILER} architectures)
    if(chooses_architectures)
        set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPUs to compile for" FORCE)
    endif()
    find_package(CUDAToolkit REQUIRED)
    target_compile_definitions(starbte_dependencies INTERFACE BTE_WITH_CUDA)
    target_link_libraries(starbte_dependencies INTERFACE CUDA::cudart)

    find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
    find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR})
    if(NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
        target_compile_definitions(starbte_dependencies INTERFACE BTE_WITH_NCCL)
        target_include_directories(starbte_dependencies SYSTEM INTERFACE ${NCCL_INCLUDE_DIR})
        target_link_libraries(starbte_dependencies INTERFACE ${NCCL_LIBRARY})
    endif()
endif()
