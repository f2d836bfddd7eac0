# Defines starbte_dependencies, and STARBTE_CUDA. Point CMAKE_PREFIX_PATH at what is not installed system-wide.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET hwloc yaml-0.1 jansson>=2.14 zlib)
find_path(HYPRE_INCLUDE_DIR _hypre_parcsr_ls.h PATH_SUFFIXES hypre REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)
find_package(LAPACK REQUIRED)

# Few systems have StarPU 1.4. It comes last, since building it takes minutes and needs hwloc.
option(STARBTE_BUILD_STARPU "Download and build StarPU 1.4 if it is not found" ON)
pkg_check_modules(STARPU IMPORTED_TARGET starpu-1.4)
if(NOT STARPU_FOUND AND STARBTE_BUILD_STARPU)
    set(cache ${PROJECT_BINARY_DIR}/starpu)
    if(DEFINED ENV{STARBTE_CACHE})
        set(cache $ENV{STARBTE_CACHE})
    endif()
    execute_process(COMMAND ${CMAKE_COMMAND} -E env STARBTE_CACHE=${cache} ${PROJECT_SOURCE_DIR}/tools/setup/starpu
        OUTPUT_VARIABLE starpu OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    list(PREPEND CMAKE_PREFIX_PATH ${starpu})
endif()
pkg_check_modules(STARPU REQUIRED IMPORTED_TARGET starpu-1.4)

add_library(starbte_dependencies INTERFACE)
target_include_directories(starbte_dependencies SYSTEM INTERFACE ${HYPRE_INCLUDE_DIR})
# MPI precedes StarPU, which may bring SimGrid, which defines MPI's functions too.
target_link_libraries(starbte_dependencies INTERFACE
    MPI::MPI_C PkgConfig::STARPU PkgConfig::LIBRARIES ${HYPRE_LIBRARY} LAPACK::LAPACK
    Threads::Threads ${CMAKE_DL_LIBS} m)

option(STARBTE_HDF5 "Read phono3py's files, if HDF5 is found" ON)
if(STARBTE_HDF5)
    find_package(HDF5 COMPONENTS C HL)
endif()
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
