/* The coarse angle problem: a coarse transport problem that corrects the lagged outflows.
 *
 * Between facing mirrors or periodic walls, a sweep carries a long free path only one crossing further, and
 * diffusion does not see such paths at all. So the body is cut into a few zones, and each direction's error e
 * is taken as constant in each. With r the lagged outflows' residual, and all flows for that direction:
 *
 *   (V / L + outflow) e - inflow from zones x their e - lagged inflow x its e = lagged inflow x r
 *
 * Only the beams of one orbit are coupled, so each orbit and lane has a small matrix, which is inverted. */
#ifndef BTE_SOLVER_PRECONDITION_COARSE_ANGLE_H
#define BTE_SOLVER_PRECONDITION_COARSE_ANGLE_H

#include "codelets/precondition/precondition.h"
#include "solver/transport/decomposition.h"

/* Adds nothing unless the walls call for it. */
int bte_add_coarse_angles(const struct bte_boundary *boundary, const struct bte_ordinates *ordinates,
                          const struct bte_decomposition *decomposition, const struct bte_problem *problem,
                          double rate, struct bte_coarse_angle *coarse, struct bte_pack *pack,
                          struct bte_error *err);

#endif
