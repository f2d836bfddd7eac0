# Sets version, from the public header, and abi_version.

set(header ${PROJECT_SOURCE_DIR}/solver/starbte.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(STRINGS ${header} definition REGEX "^#define STARBTE_VERSION ")
string(REGEX MATCH "([0-9]+\\.[0-9]+)\\.[0-9]+" version "${definition}")
set(abi_version ${CMAKE_MATCH_1}) # a minor version may add members to the structs that callers allocate
