/* StarBTE's own policy. docs/scheduling.md says how it decides. */
#ifndef BTE_TASKS_POLICIES_RESIDENT_H
#define BTE_TASKS_POLICIES_RESIDENT_H

struct starpu_sched_policy;

extern struct starpu_sched_policy bte_resident_policy;

#endif
