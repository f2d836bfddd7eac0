/* The results by which angles are judged. */
#ifndef BTE_SOLVER_OUTPUT_FIGURES_H
#define BTE_SOLVER_OUTPUT_FIGURES_H

#include "solver/methods/ladder.h"
#include "solver/output/solution.h"

/* Appends those of the solver's last sweep, the same on every rank: the extremes and the probes, relative to
 * the range of the temperatures and the `origin`, in K from the reference; the heat flows, relative to all
 * that passes; and the conductivity. Flows so small that an iteration to `tolerance` cannot tell them do not
 * count. Collective. */
int bte_add_figures(struct bte_figures *figures, const struct bte_solver *solver, double tolerance,
                    double origin, struct bte_error *err);

#endif
