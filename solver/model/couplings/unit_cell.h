/* What a boundary's periods have in common: one temperature gradient, and the cell that they repeat. */
#ifndef BTE_SOLVER_MODEL_COUPLINGS_UNIT_CELL_H
#define BTE_SOLVER_MODEL_COUPLINGS_UNIT_CELL_H

#include "solver/case/case.h"
#include "solver/model/couplings/boundary.h"

/* Sets the boundary's gradient, and rejects jumps that fit none. */
int bte_find_gradient(struct bte_boundary *boundary, const struct bte_wall *walls, struct bte_error *err);

/* Of that cell, pores and all; NAN if the mesh's axes do not complete one. */
double bte_period_volume(const struct bte_boundary *boundary);

#endif
