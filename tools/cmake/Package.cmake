# The Debian package, which CPack makes from the install rules.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_SET_DESTDIR ON) # so that the install rules see the true prefix
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_NAME starbte)
set(CPACK_PACKAGE_VERSION ${version})
set(CPACK_PACKAGE_CONTACT unknown CACHE STRING "The package's maintainer, as Name <address>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY ${summary})
string(CONCAT CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "StarBTE predicts heat flow in chips and nanostructures, where Fourier's law\n"
    "fails. This package has the command, the C library, the Python module and\n"
    "the examples.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin) # even a lone process starts Open MPI's daemon
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS
    gmsh python3-cffi python3-h5py python3-matplotlib python3-meshio python3-netcdf4 python3-numpy
    python3-scipy)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, libopenmpi-dev, paraview, python3-mpi4py")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${PROJECT_SOURCE_DIR}/tools/install/debian/postinst ${PROJECT_SOURCE_DIR}/tools/install/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

check_symbol_exists(STARPU_USE_FXT starpu_config.h STARPU_HAS_FXT)
check_symbol_exists(STARPU_HAVE_GLPK_H starpu_config.h STARPU_HAS_GLPK)
if(STARPU_HAS_FXT OR STARPU_HAS_GLPK)
    set(CPACK_PROJECT_CONFIG_FILE ${generated}/Refusal.cmake)
    file(WRITE ${CPACK_PROJECT_CONFIG_FILE} [[message(FATAL_ERROR
        "This StarPU links FxT or GLPK, which are under the GPL. Package one without them, as tools/package does.")]])
endif()

include(CPack)
