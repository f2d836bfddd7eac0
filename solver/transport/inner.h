/* The ways to solve one (band, direction) pair: a sweep, or the BiCGSTAB of Wen et al. (2020). */
#ifndef BTE_SOLVER_TRANSPORT_INNER_H
#define BTE_SOLVER_TRANSPORT_INNER_H

#include "codelets/sweep/sweep.h"
#include "codelets/transport/problem.h"
#include "mesh/mesh.h"
#include "solver/case/case.h"

struct bte_inner_solver {
    const char *key, *title; /* in summaries, and in messages */
    const struct bte_solve_kernel *kernel;
    bool keeps_every_cell; /* in a slot of its own; and it needs the schedules' levels */

    /* As in struct bte_schedules. Unless it is NULL, `convert` replaces the entries by what has that size. */
    size_t (*schedule_size)(const struct bte_transport *transport);
    int (*convert)(struct bte_problem *problem, const struct bte_mesh *mesh, struct bte_error *err);

    /* For sharing out the work: the cost of a band, and of a beam whose lanes cost this much together. */
    double (*band_cost)(const struct bte_mesh *mesh, double free_path);
    double (*beam_cost)(double lanes);
};

extern const struct bte_inner_solver bte_sweep_solver, bte_bicgstab_solver;

static inline const struct bte_inner_solver *bte_inner_solver(enum bte_linear_solver linear)
{
    return linear == BTE_BICGSTAB ? &bte_bicgstab_solver : &bte_sweep_solver;
}

#endif
