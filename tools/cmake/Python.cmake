# Installs the Python module, and the command's scripts. In a wheel the module holds the prefix; elsewhere the prefix
# holds the module, beside the scripts.

if(wheel)
    set(module ${SKBUILD_PLATLIB_DIR}/starbte)
    file(RELATIVE_PATH prefix_from_module ${module} ${CMAKE_INSTALL_PREFIX})
else()
    set(module ${python_folder}/starbte)
    file(RELATIVE_PATH prefix_from_module /${module} /)
    install(CODE "include([[${CMAKE_CURRENT_LIST_DIR}/LinkModule.cmake]])
        starbte_link_module([[${STARBTE_DEFAULT_PYTHON}]] ${module})")
endif()
file(RELATIVE_PATH libdir_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
configure_file(tools/install/paths.py.in ${generated}/paths.py @ONLY)

install(DIRECTORY tools/python/ DESTINATION ${python_folder} REGEX "/python/(starbte|__pycache__)$" EXCLUDE)
install(DIRECTORY tools/python/starbte/ DESTINATION ${module} REGEX "/(starbte/paths\\.py|__pycache__)$" EXCLUDE)
install(FILES ${generated}/paths.py DESTINATION ${module})
