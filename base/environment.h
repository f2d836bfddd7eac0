/* Variables that only some calls into another library are to see. */
#ifndef BTE_BASE_ENVIRONMENT_H
#define BTE_BASE_ENVIRONMENT_H

#include <stdbool.h>

enum { BTE_MAX_VARIABLES = 16 };

/* Holds the values that are not in force; NULL stands for an unset variable. Starts as zeros. */
struct bte_environment {
    int count;
    const char *names[BTE_MAX_VARIABLES];
    char *values[BTE_MAX_VARIABLES];
};

/* Puts the user's values back on every way out of a local's scope. */
#define BTE_SCOPED_ENVIRONMENT __attribute__((cleanup(bte_restore_environment))) struct bte_environment

/* At most once for a name, which they borrow. NULL unsets it. A default yields to the user's value. */
void bte_set_variable(struct bte_environment *environment, const char *name, const char *value);
void bte_set_default_variable(struct bte_environment *environment, const char *name, const char *value);

/* For a library that maps the machine. hwloc would load every driver of OpenCL and of displays, and take
 * milliseconds to read each device on the PCI bus. */
void bte_spare_hwloc_devices(struct bte_environment *environment, bool needs_pci);

/* Puts the user's values back, or ours again. */
void bte_swap_environment(struct bte_environment *environment);

/* While ours are in force: puts the user's back for good. */
void bte_restore_environment(struct bte_environment *environment);

/* For a library that sets variables for itself, and leaves them. The first lists those that there are, or
 * gives NULL; the second unsets all others, and frees the list. */
char **bte_list_variables(void);
void bte_unset_other_variables(char **listed);

/* TMPDIR, or the system's folder. */
const char *bte_temporary_folder(void);

#endif
