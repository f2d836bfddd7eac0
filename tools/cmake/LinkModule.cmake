# Runs while installing, since only then is the prefix known.

# Links the module into the folder of the prefix where this Python looks for modules, or says how else to find it.
function(starbte_link_module python module)
    get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
    execute_process(COMMAND ${python} -I ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../install/site_folder.py ${prefix}
        OUTPUT_VARIABLE site OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(NOT site)
        cmake_path(GET module PARENT_PATH folder)
        message(STATUS "To import starbte, add ${prefix}/${folder} to PYTHONPATH")
        return()
    endif()

    set(link ${prefix}/${site}/starbte)
    if(IS_DIRECTORY $ENV{DESTDIR}${link} AND NOT IS_SYMLINK $ENV{DESTDIR}${link})
        message(FATAL_ERROR "${link} is another installation's. If it is pip's, run: pip uninstall starbte")
    endif()
    message(STATUS "Installing: $ENV{DESTDIR}${link}")
    file(RELATIVE_PATH target /${site} /${module})
    file(INSTALL DESTINATION ${prefix}/${site} TYPE DIRECTORY MESSAGE_NEVER FILES "")
    file(CREATE_LINK ${target} $ENV{DESTDIR}${link} SYMBOLIC)
    set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} ${link} PARENT_SCOPE)
endfunction()
