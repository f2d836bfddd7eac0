/* Sets a transient run's fields at time 0. Collective. */
#ifndef BTE_SOLVER_RUN_INITIAL_H
#define BTE_SOLVER_RUN_INITIAL_H

#include "solver/run/starting.h"

/* The unknowns and the history, on the solver's present angles. `earlier` must be open if the case names one.
 * Adds the sweeps that it takes to the count. */
int bte_set_initial_fields(struct bte_run *run, struct bte_earlier_result *earlier, double *n_sweeps);

/* The same from an earlier result's lattice temperature alone, which any angles can take. */
int bte_set_equilibrium_fields(struct bte_run *run, struct bte_earlier_result *earlier);

#endif
