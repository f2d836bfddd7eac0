#include "tasks/policies/models.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/memory.h"

static int reject(const char *folder, const char *cause, struct bte_error *err)
{
    return BTE_REJECT(err, BTE_NOWHERE,
                      "StarPU cannot keep its performance models in %s: %s. Set STARPU_HOME or "
                      "STARPU_PERF_MODEL_DIR to a folder that can be written",
                      folder, cause);
}

static const char *starpu_home(void)
{
    static const char *const variables[] = {"XDG_CACHE_HOME", "STARPU_HOME", "HOME"}; /* in StarPU's order */
    for (int v = 0; v < BTE_COUNT(variables); v++)
        if (getenv(variables[v]))
            return getenv(variables[v]);
    return NULL;
}

/* Other users can make folders among the temporary files too. */
static int move_home(struct bte_environment *environment, struct bte_error *err)
{
    BTE_SCOPED char *folder = NULL;
    struct stat found;
    BTE_TRY(bte_format(&folder, err, "%s/starbte-%u", bte_temporary_folder(), getuid()));
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || lstat(folder, &found) != 0)
        return reject(folder, strerror(errno), err);
    if (!S_ISDIR(found.st_mode) || found.st_uid != getuid())
        return reject(folder, "it is not a folder of yours", err);
    bte_set_variable(environment, "XDG_CACHE_HOME", folder);
    return BTE_OK;
}

/* StarPU looks in its home even when it is given a folder, and saves a model wherever it found it. */
int bte_find_model_folder(struct bte_environment *environment, struct bte_error *err)
{
    const char *chosen = getenv("STARPU_PERF_MODEL_DIR"), *home = starpu_home();
    if (chosen && !bte_make_folder(chosen))
        return reject(chosen, strerror(errno), err);
    BTE_SCOPED char *folder = NULL;
    if (home)
        BTE_TRY(bte_format(&folder, err, "%s/.starpu/sampling", home));
    return home && bte_make_folder(folder) ? BTE_OK : move_home(environment, err);
}
