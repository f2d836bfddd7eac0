#ifndef BTE_SOLVER_OUTPUT_CONDUCTIVITY_H
#define BTE_SOLVER_OUTPUT_CONDUCTIVITY_H

#include "solver/output/solution.h"

/* W/m/K, over the whole box or periodic cell, and over its solid alone. The former is NAN where the
 * periods and the mesh's axes make no cell. */
struct bte_conductivity {
    double effective, solid;
};

/* False unless the case has a gradient, or one temperature difference, between opposite walls or across a
 * period, is its only load. */
bool bte_find_conductivity(const struct bte_solution *solution, struct bte_conductivity *conductivity);

#endif
