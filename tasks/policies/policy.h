/* Scheduling policies: our own, StarPU's, and those of the library that STARPU_SCHED_LIB names. Not
 * collective. */
#ifndef BTE_TASKS_POLICIES_POLICY_H
#define BTE_TASKS_POLICIES_POLICY_H

#include "base/error.h"

struct starpu_sched_policy;

/* `name` is NULL for the default. The policy lasts as long as the process. */
int bte_find_policy(const char *name, int n_gpus, struct starpu_sched_policy **policy, struct bte_error *err);

/* Those that are built in, from index 0 on; NULL after the last. */
const char *bte_policy_name(int index);

#endif
