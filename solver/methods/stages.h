/* The two-stage, L-stable SDIRK scheme of second order, as far as set-up must know it. */
#ifndef BTE_SOLVER_METHODS_STAGES_H
#define BTE_SOLVER_METHODS_STAGES_H

#include <math.h>

#include "codelets/transport/problem.h"

/* The share of a step at which its first stage lies. */
#define BTE_FIRST_STAGE (1 - M_SQRT1_2)

static inline double bte_stage_rate(double step)
{
    return 1 / (BTE_FIRST_STAGE * step);
}

/* What a stepper adds to its solver: the previous unknowns, seven temperatures and two sets of loads. A
 * checkpoint then needs a copy of the unknowns, or one direction's history. */
static inline double bte_stepper_bytes(const struct bte_problem *problem)
{
    const struct bte_transport *t = &problem->transport;
    return (2.0 * (double)problem->layout.size + (9.0 + t->n_bands) * t->n_dofs) * sizeof(double);
}

#endif
