/* StarPU's workers. A process has at most one runtime at a time. */
#ifndef BTE_TASKS_RUNTIME_H
#define BTE_TASKS_RUNTIME_H

#include "base/clock.h"
#include "base/environment.h"
#include "base/parallel.h"
#include "comm/exchange.h"

enum { BTE_DEFAULT_COUNT = -1 };

/* The workers that may run a task. */
enum bte_where {
    BTE_ANYWHERE,
    BTE_ON_CPUS,
    BTE_NEAR_FIELDS, /* on a GPU if the rank has one, so that the fields stay there */
    BTE_AT_HOME,     /* likewise; among several, on the task's home under any policy */
    BTE_PINNED       /* on its home, or else on the first CPU */
};

/* What is left at its default comes from STARPU_NCPU, STARPU_NCUDA and STARPU_SCHED, or the placement. */
struct bte_runtime_request {
    int n_cpus, n_gpus;
    const char *policy;
    enum bte_exchange_kind exchange;
    const char *trace_folder; /* for StarPU's own trace, if it was built with FxT; or NULL */
    bool shares_tiles;        /* between CPUs and GPUs, in every sweep */
};

struct bte_runtime {
    const struct bte_ranks *ranks;
    struct bte_placement placement;
    struct bte_roster roster;
    struct bte_exchange *exchange;
    int n_cpus, n_gpus;
    bool is_crowded;                    /* the workers outnumber the cores */
    bool bound;                         /* each to its core */
    const char *policy;                 /* the one that runs */
    double gpu_memory;                  /* bytes that buffers may take on each */
    double gpu_reserve;                 /* bytes that they must leave to StarPU */
    struct bte_environment environment; /* that StarPU sees while it starts and stops */
};

/* Gives set-up its clock, and its parallel loop the rank's cores: all of them, unless a positive number of
 * CPU workers is asked for. It needs no workers. Collective. */
void bte_runtime_serve_setup(const struct bte_ranks *ranks, int n_cpus);

/* Collective. The workers start asleep. No GPU is opened but theirs, and none is reset. */
int bte_runtime_start(struct bte_runtime *runtime, struct bte_ranks *ranks,
                      const struct bte_runtime_request *request, struct bte_error *err);
void bte_runtime_stop(struct bte_runtime *runtime);

/* Idle workers poll, so they are woken only for work. Buffers and tasks need them awake. Meanwhile the
 * calling thread keeps off the cores that drive GPUs, and its CUDA calls go to the rank's first GPU. */
void bte_runtime_wake(void);
void bte_runtime_sleep(void);

/* Renews gpu_memory, since the caller's other libraries take and give back some. The workers must be awake.
 */
void bte_measure_gpu_memory(struct bte_runtime *runtime);

/* As bte_run_side_by_side, while the workers are awake. Only the first job may use buffers and tasks, and
 * only the second may call MPI. */
int bte_runtime_overlap(bte_job *first, bte_job *second, void *context, struct bte_error *err);

/* Waits for every task, and reports a fault that any has recorded. */
int bte_runtime_wait(struct bte_error *err);

/* The latter alone. */
int bte_check_tasks(struct bte_error *err);

/* From index 0 on; NULL after the last. */
const char *bte_gpu_name(int index);

void bte_starpu_version(int version[3]);
bool bte_starpu_has_fxt(void);

#endif
