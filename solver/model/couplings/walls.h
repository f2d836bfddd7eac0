/* Gives each exterior face the wall that the case asks for, and joins periodic ones to their partners. */
#ifndef BTE_SOLVER_MODEL_COUPLINGS_WALLS_H
#define BTE_SOLVER_MODEL_COUPLINGS_WALLS_H

#include "solver/case/case.h"
#include "solver/model/couplings/boundary.h"

int bte_assign_walls(struct bte_boundary *boundary, const struct bte_case *spec, struct bte_error *err);

/* Once the boundary is finished: rejects a specularity that no phonon meets. */
int bte_check_mirrors(const struct bte_boundary *boundary, const struct bte_case *spec,
                      struct bte_error *err);

#endif
