#include "base/environment.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/words.h"

/* Returns a copy of the value that it replaces. */
static char *replace(const char *name, const char *value)
{
    const char *found = getenv(name);
    char *replaced = found ? strdup(found) : NULL;
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
    return replaced;
}

void bte_set_variable(struct bte_environment *environment, const char *name, const char *value)
{
    assert(environment->count < BTE_MAX_VARIABLES);
    environment->names[environment->count] = name;
    environment->values[environment->count++] = replace(name, value);
}

void bte_set_default_variable(struct bte_environment *environment, const char *name, const char *value)
{
    if (!getenv(name))
        bte_set_variable(environment, name, value);
}

void bte_spare_hwloc_devices(struct bte_environment *environment, bool needs_pci)
{
    bte_set_default_variable(environment, "HWLOC_COMPONENTS",
                             needs_pci ? "-opencl,-gl" : "-opencl,-gl,-pci,-linux:pci,-linux:io");
}

void bte_swap_environment(struct bte_environment *environment)
{
    for (int v = 0; v < environment->count; v++) {
        char *value = environment->values[v];
        environment->values[v] = replace(environment->names[v], value);
        free(value);
    }
}

void bte_restore_environment(struct bte_environment *environment)
{
    bte_swap_environment(environment);
    while (environment->count > 0)
        free(environment->values[--environment->count]);
}

char **bte_list_variables(void)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **names = calloc(count + 1, sizeof *names);
    for (size_t v = 0; names && v < count; v++)
        names[v] = strndup(environ[v], strcspn(environ[v], "="));
    return names;
}

static void free_names(char **names)
{
    for (char **name = names; name && *name; name++)
        free(*name);
    free(names);
}

void bte_unset_other_variables(char **listed)
{
    char **present = listed ? bte_list_variables() : NULL;
    for (char **name = present; name && *name; name++)
        if (bte_find_name((const char *const *)listed, *name) < 0)
            unsetenv(*name);
    free_names(present);
    free_names(listed);
}

const char *bte_temporary_folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : P_tmpdir;
}
