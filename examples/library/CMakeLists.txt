# A project of your own, built against an installed StarBTE:
#
#   cmake -B build -DCMAKE_PREFIX_PATH=/where/starbte/is/installed
#   cmake --build build
#   build/study

cmake_minimum_required(VERSION 3.24)
project(Study LANGUAGES C)

find_package(StarBTE REQUIRED)

add_executable(study study.c)
target_link_libraries(study PRIVATE StarBTE::starbte m)

option(WITH_MPI "Also build groups, which needs MPI's headers" OFF)
if(WITH_MPI)
    find_package(MPI REQUIRED COMPONENTS C)
    add_executable(groups groups.c)
    target_link_libraries(groups PRIVATE StarBTE::starbte MPI::MPI_C)
endif()
