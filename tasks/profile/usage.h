/* How busy the workers were, and how much data StarPU moved between memories. The workers must be awake. */
#ifndef BTE_TASKS_PROFILE_USAGE_H
#define BTE_TASKS_PROFILE_USAGE_H

#include "tasks/runtime/runtime.h"

enum { BTE_TO_GPU, BTE_FROM_GPU, BTE_BETWEEN_GPUS, BTE_N_TRANSFERS };

/* All doubles, so that ranks can add them. A rank with fewer workers than another has entries of zeros. */
struct bte_worker_usage {
    double exists, is_gpu, n_tasks, busy_seconds, idle_seconds;
};

struct bte_usage {
    int workers_per_rank;
    struct bte_worker_usage *workers; /* [rank][worker]; the owner frees them */
    double bytes[BTE_N_TRANSFERS];    /* over all ranks */
};

void bte_usage_start(void);

/* Since the start. No task may be running. Collective. */
int bte_usage_take(const struct bte_ranks *ranks, struct bte_usage *usage, struct bte_error *err);

#endif
