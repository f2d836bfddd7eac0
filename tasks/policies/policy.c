#include "tasks/policies/policy.h"

#include <dlfcn.h>
#include <starpu.h>
#include <string.h>

#include "tasks/policies/resident.h"

/* The first is the default. */
static struct starpu_sched_policy *built_in(int index)
{
    return index == 0 ? &bte_resident_policy : starpu_sched_get_predefined_policies()[index - 1];
}

const char *bte_policy_name(int index)
{
    return built_in(index) ? built_in(index)->policy_name : NULL;
}

/* Leaves *policy NULL if the library has none of that name. */
static int ask_library(const char *path, const char *name, struct starpu_sched_policy **policy,
                       struct bte_error *err)
{
    struct starpu_sched_policy *(*look_up)(const char *) = NULL;
    Dl_info starpu; /* which a policy does not link, and an interpreter has loaded privately */
    if (dladdr((void *)starpu_sched_get_predefined_policies(), &starpu))
        dlopen(starpu.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    void *library = dlopen(path, RTLD_NOW);
    if (library)
        *(void **)&look_up = dlsym(library, "starpu_get_sched_lib_policy");
    if (!look_up)
        return BTE_REJECT(err, BTE_NOWHERE, "cannot use STARPU_SCHED_LIB: %s", dlerror());
    *policy = look_up(name);
    return BTE_OK;
}

/* StarPU itself would only warn, and run another policy. */
int bte_find_policy(const char *name, int n_gpus, struct starpu_sched_policy **policy, struct bte_error *err)
{
    const char *library = getenv("STARPU_SCHED_LIB");
    name = name ? name : bte_policy_name(0);
    *policy = NULL;
    if (library && *library)
        BTE_TRY(ask_library(library, name, policy, err));
    for (int index = 0; !*policy && bte_policy_name(index); index++)
        if (strcmp(bte_policy_name(index), name) == 0)
            *policy = built_in(index);
    if (!*policy)
        return BTE_REJECT(
            err, BTE_NOWHERE,
            "unknown scheduling policy '%s'; 'starbte info' lists those built in, and STARPU_SCHED_LIB "
            "names a library with yours",
            name);
    if (n_gpus > 0 && strcmp(name, "modular-gemm") == 0)
        return BTE_REJECT(
            err, BTE_NOWHERE,
            "the policy %s hangs when some tasks must run on a GPU; choose another, or --gpus 0", name);
    return BTE_OK;
}
