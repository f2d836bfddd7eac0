#ifndef BTE_BASE_FOLDER_H
#define BTE_BASE_FOLDER_H

#include <limits.h>
#include <stdbool.h>

/* Creates a folder and its parents. False, with errno set, unless it can then be written. */
bool bte_make_folder(const char *folder);

/* False, with errno set, if the path would be too long. */
bool bte_join(char path[PATH_MAX], const char *folder, const char *name);

/* Both follow links, and are false for what does not exist. */
bool bte_is_folder(const char *path);
bool bte_is_same_file(const char *path, const char *other);

/* A number that changes when the file is written again; 0 if there is none. */
unsigned long bte_stamp_file(const char *path);

#endif
