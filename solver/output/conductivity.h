#ifndef BTE_SOLVER_OUTPUT_CONDUCTIVITY_H
#define BTE_SOLVER_OUTPUT_CONDUCTIVITY_H

#include "solver/output/solution.h"

/* In W/m/K. False unless one temperature difference, between opposite walls or across a period, is all that
 * drives the case. */
bool bte_effective_conductivity(const struct bte_solution *solution, double *conductivity);

#endif
