/* A start from the earlier result that a case names. */
#ifndef BTE_SOLVER_RUN_STARTING_H
#define BTE_SOLVER_RUN_STARTING_H

#include "solver/run/run.h"

/* Rejects one that the model cannot start from. Not collective. */
int bte_check_start(const struct bte_model *model, struct bte_error *err);

/* Loads the unknowns. If the result has all of them, `*whole` is set; otherwise they are in equilibrium with
 * its temperature. `*shift` turns its temperatures into ours. Collective. */
int bte_open_start(struct bte_run *run, struct bte_checkpoint *file, bool *whole, double *shift);

#endif
