# The install rules. Installed files find each other by relative paths, so the prefix can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(summary "Phonon Boltzmann transport solver for CPUs and GPUs")
set(generated ${PROJECT_BINARY_DIR}/install)
set(libdir ${CMAKE_INSTALL_LIBDIR})
file(RELATIVE_PATH libdir_from_bin ${CMAKE_INSTALL_PREFIX}/bin ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_libdir ${prefix_from_libdir})

install(TARGETS starbte_command DESTINATION bin)
if(wheel) # which has no links, and would hold a copy for each
    set_target_properties(starbte PROPERTIES VERSION ${abi_version})
    install(TARGETS starbte LIBRARY DESTINATION ${libdir} NAMELINK_SKIP)
else()
    install(TARGETS starbte EXPORT StarBTE DESTINATION ${libdir} INCLUDES DESTINATION include)
endif()
set_property(TARGET starbte_command APPEND PROPERTY INSTALL_RPATH $ORIGIN/${libdir_from_bin})
file(GLOB public_headers CONFIGURE_DEPENDS solver/starbte*.h)
install(FILES ${public_headers} DESTINATION include)

# A StarPU that is not the system's travels with us, and its headers too, for those who write a policy.
if(NOT STARPU_LIBDIR IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES OR (wheel AND NOT STARPU_PREFIX STREQUAL /usr))
    file(REAL_PATH ${STARPU_LIBDIR}/libstarpu-1.4.so starpu_library)
    string(REGEX MATCH "libstarpu-1\\.4\\.so\\.[0-9]+" starpu_soname ${starpu_library})
    install(FILES ${starpu_library} DESTINATION ${libdir}/starbte RENAME ${starpu_soname})
    install(CODE "if(CMAKE_INSTALL_DO_STRIP) # which by itself covers only our own targets
        list(GET CMAKE_INSTALL_MANIFEST_FILES -1 starpu)
        execute_process(COMMAND \"${CMAKE_STRIP}\" \"\$ENV{DESTDIR}\${starpu}\" COMMAND_ERROR_IS_FATAL ANY)
    endif()")
    install(DIRECTORY ${STARPU_INCLUDEDIR}/starpu/1.4/ DESTINATION ${libdir}/starbte/include
        FILES_MATCHING PATTERN *.h)
    install(FILES ${STARPU_PREFIX}/share/doc/starpu/COPYING.LGPL ${STARPU_PREFIX}/share/doc/starpu/AUTHORS
        DESTINATION ${libdir}/starbte)
    set_property(TARGET starbte APPEND PROPERTY INSTALL_RPATH $ORIGIN/starbte)
endif()

# Other libraries stay where they are. INSTALL_RPATH_USE_LINK_PATH would name StarPU's folder too.
foreach(library ${MPI_C_LIBRARIES} ${LIBRARIES_LINK_LIBRARIES} ${HYPRE_LIBRARY} ${HDF5_LIBRARIES} ${CUDA_CUDART}
        ${NCCL_LIBRARY})
    file(REAL_PATH ${library} library)
    cmake_path(GET library PARENT_PATH folder)
    if(EXISTS ${library} AND NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        set_property(TARGET starbte APPEND PROPERTY INSTALL_RPATH ${folder})
    endif()
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/Python.cmake)
install(DIRECTORY examples DESTINATION share/starbte
    REGEX "(\\.msh|-results|/__pycache__|/examples/[^/]+/build)$" EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/starbte)
install(DIRECTORY docs DESTINATION share/doc/starbte)

if(wheel) # no compiler, man or shell looks into one
    return()
endif()

install(EXPORT StarBTE NAMESPACE StarBTE:: FILE StarBTEConfig.cmake DESTINATION ${libdir}/cmake/StarBTE)
write_basic_package_version_file(${generated}/StarBTEConfigVersion.cmake
    VERSION ${version} COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/StarBTEConfigVersion.cmake DESTINATION ${libdir}/cmake/StarBTE)
configure_file(tools/install/starbte.pc.in ${generated}/starbte.pc @ONLY)
install(FILES ${generated}/starbte.pc DESTINATION ${libdir}/pkgconfig)

set(man_page_writer ${PROJECT_SOURCE_DIR}/tools/install/man-page)
add_custom_command(OUTPUT ${generated}/starbte.1
    COMMAND ${man_page_writer} $<TARGET_FILE:starbte_command> ${generated}/starbte.1
    DEPENDS ${man_page_writer} starbte_command VERBATIM)
add_custom_target(starbte_man_page ALL DEPENDS ${generated}/starbte.1)
install(FILES ${generated}/starbte.1 DESTINATION share/man/man1)
install(FILES tools/install/completion.bash DESTINATION share/bash-completion/completions RENAME starbte)
