/* The tasks of one sweep, and the buffers between them. Submitting returns at once. */
#ifndef BTE_TASKS_SWEEP_SWEEPER_H
#define BTE_TASKS_SWEEP_SWEEPER_H

#include "codelets/bicgstab/bicgstab.h"
#include "tasks/sweep/handover.h"
#include "tasks/sweep/store.h"

struct bte_sweeper {
    const struct bte_runtime *runtime; /* borrowed, as is the problem */
    const struct bte_problem *problem;
    enum bte_detail max_detail;
    struct bte_buffer *pack, *sources;
    struct bte_buffer *moments[BTE_BAND_FIELDS + 1]; /* [detail] */
    struct bte_pair_fields fields;
    bool pins_schedules;

    struct bte_tiling tiling;
    struct bte_store stores[BTE_N_SECTIONS];

    /* For fitted tiles on a rank that has both kinds of worker; otherwise `ends` is NULL. */
    struct bte_balancer balancer;
    _Atomic double *ends; /* [section] when its latest solve task ended */
};

/* One application of the sweep. The caller leaves the last member false. */
struct bte_pass {
    struct bte_buffer *unknowns, *residual;
    enum bte_detail detail;
    bool with_loads;
    double rate,
        advance; /* as in struct bte_sweep_arguments; to advance, it must be driven and have fields */
    bool residual_started;
};

/* Tiles have at most `bands` x `directions`, or are fitted to the workers if those are 0. Passes may ask for
 * any detail up to `max_detail`. Free the sweeper also after a failure. */
int bte_sweeper_init(struct bte_sweeper *sweeper, const struct bte_runtime *runtime,
                     const struct bte_problem *problem, int bands, int directions, enum bte_detail max_detail,
                     struct bte_error *err);
void bte_sweeper_free(struct bte_sweeper *sweeper);

/* Sends the schedules to their GPUs, if they will stay there. */
void bte_sweeper_send_schedules(const struct bte_sweeper *sweeper, bool waits);

/* After a sweep that was submitted at `start`, and has ended: moves beams between GPUs and CPUs if that pays.
 * It learns nothing from one that is not typical. Not collective. */
int bte_sweeper_adapt(struct bte_sweeper *sweeper, double start, bool is_typical, struct bte_error *err);

/* Gives the CPUs the last `cpu_beams`, and the GPUs the rest. Waits. */
int bte_sweeper_divide(struct bte_sweeper *sweeper, int cpu_beams, struct bte_error *err);

/* Borrows these in place of the problem's. Waits for the tasks that read the last. */
int bte_sweeper_set_sources(struct bte_sweeper *sweeper, const double *sources, struct bte_error *err);

/* Clears what BiCGSTAB has left: its warm starts and its counts. */
int bte_sweeper_forget_solutions(struct bte_sweeper *sweeper, struct bte_error *err);

/* Adds what this rank's systems have counted. Waits. */
void bte_count_bicgstab(const struct bte_sweeper *sweeper, double totals[BTE_BICGSTAB_N_COUNTS]);

/* In this order: the first two for each group, then the last. */
int bte_submit_solves(const struct bte_sweeper *sweeper, struct bte_pass *pass, int group,
                      struct bte_error *err);
int bte_submit_band_temperature(const struct bte_sweeper *sweeper, const struct bte_pass *pass, int group,
                                struct bte_error *err);
int bte_submit_lattice_temperature(const struct bte_sweeper *sweeper, struct bte_pass *pass,
                                   struct bte_error *err);

#endif
