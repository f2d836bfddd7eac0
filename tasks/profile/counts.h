/* How many tasks of each kind this rank's workers have run. */
#ifndef BTE_TASKS_PROFILE_COUNTS_H
#define BTE_TASKS_PROFILE_COUNTS_H

enum bte_task_kind {
    BTE_TASK_SOLVE,
    BTE_TASK_BAND_TEMPERATURE,
    BTE_TASK_EXCHANGE,
    BTE_TASK_LATTICE_TEMPERATURE,
    BTE_TASK_LAGGED,
    BTE_TASK_PRECONDITION,
    BTE_TASK_VECTOR,
    BTE_N_TASK_KINDS
};

enum { BTE_ON_CPU, BTE_ON_CUDA, BTE_N_WORKER_KINDS };

extern const char *const bte_task_kind_names[BTE_N_TASK_KINDS];

struct starpu_codelet;
enum bte_task_kind bte_task_kind(const struct starpu_codelet *codelet);

/* The codelets of a solve, from index 0 on; NULL after the last. */
struct starpu_codelet *bte_codelet(int index);

/* Counts since the last call. No task may be running. */
void bte_take_task_counts(double counts[BTE_N_TASK_KINDS][BTE_N_WORKER_KINDS]);

#endif
