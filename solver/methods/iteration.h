/* The outer iteration, which solves x = F(x) for the sweep F. Its residual is the corrected P (F(x) - x),
 * which estimates the error; F(x) - x alone can be a million times smaller than that. */
#ifndef BTE_SOLVER_METHODS_ITERATION_H
#define BTE_SOLVER_METHODS_ITERATION_H

#include "solver/methods/solver.h"

struct bte_sweep_record {
    double residual; /* relative to the first */
    double seconds;  /* since the iteration began */
};

/* Starts as zeros, or as an interrupted iteration left it. */
struct bte_convergence {
    int n_sweeps;
    struct bte_sweep_record *records; /* the owner frees them, also after a failure */
    double first_norm, residual;      /* the latest residual, relative to that norm */
    double sweep_seconds;
    bool converged, interrupted;
};

/* The ranks follow the last of these that any wishes. */
enum bte_wish { BTE_GO_ON, BTE_SAVE, BTE_STOP };

/* `observe` is called after each sweep, and `save` with the best unknowns so far. */
struct bte_watcher {
    enum bte_wish (*observe)(void *context, const struct bte_convergence *convergence);
    int (*save)(void *context, struct bte_buffer *unknowns);
    void *context;
};

/* Ends with a sweep at the solver's output detail, of the final unknowns. Collective, as are all below. */
int bte_iterate(struct bte_solver *solver, const struct bte_watcher *watcher,
                struct bte_convergence *convergence, struct bte_error *err);

/* One sweep, which sets the norm that residuals are relative to. For a solve that then starts elsewhere. */
int bte_measure_first_norm(struct bte_solver *solver, struct bte_convergence *convergence,
                           struct bte_error *err);

/* For a stage of a time step. `first_norm` only grows, and there is no sweep of the final unknowns. */
int bte_iterate_stage(struct bte_solver *solver, struct bte_convergence *convergence, struct bte_error *err);

/* That sweep, which also moves the history by `advance`. It adds only to the `sweep_seconds`. */
int bte_conclude_stage(struct bte_solver *solver, double advance, struct bte_convergence *convergence,
                       struct bte_error *err);

/* The same tasks and waits for exactly `n_sweeps` sweeps, whatever the values and times: automatic tiles stay
 * as they began. Collective. */
int bte_iterate_fixed(struct bte_solver *solver, int n_sweeps, struct bte_convergence *convergence,
                      struct bte_error *err);

#endif
