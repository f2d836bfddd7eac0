/* What source iteration and GMRES are both made of. All of it is collective. */
#ifndef BTE_SOLVER_METHODS_STEPS_H
#define BTE_SOLVER_METHODS_STEPS_H

#include "solver/methods/iteration.h"

struct bte_iteration {
    struct bte_solver *solver;
    const struct bte_settings *settings;
    struct bte_convergence *convergence;
    const struct bte_watcher *watcher; /* may be NULL */
    double start_time;
    bool is_stage, must_save;
    int fixed_sweeps; /* if positive, there are that many, and no value decides anything */
    struct bte_error *err;
};

/* Sweeps, and waits. */
int bte_step_sweep(struct bte_iteration *it, struct bte_pass pass);
int bte_step_correct(struct bte_iteration *it, struct bte_pass pass);
int bte_step_dots(struct bte_iteration *it, struct bte_buffer *vector, struct bte_buffer *const terms[],
                  int n_terms, double products[]);
int bte_step_norm(struct bte_iteration *it, struct bte_buffer *vector, double *norm);

/* Ends a sweep whose corrected residual has this norm. */
int bte_step_record(struct bte_iteration *it, double norm);

/* Sweeps the solver's unknowns with their sources, corrects the residual and records its norm. */
int bte_step_true_residual(struct bte_iteration *it, enum bte_detail detail, double *norm);

/* Answers `must_save`. */
int bte_step_save(struct bte_iteration *it, struct bte_buffer *unknowns);

/* Whether the next sweep must be the last. */
bool bte_must_finish(const struct bte_iteration *it);

int bte_gmres(struct bte_iteration *it);

#endif
