/* Chooses a transient run's angles before it starts. Each rung is a *pilot*: the whole run, to a loose
 * tolerance and where it may in long steps. All take the steps of the first, so that the errors of those
 * cancel. Collective. */
#ifndef BTE_SOLVER_RUN_PILOT_H
#define BTE_SOLVER_RUN_PILOT_H

#include "solver/run/starting.h"

/* Leaves the solver with no fields, on the best angles or on those that the earlier result binds. */
int bte_fly_pilots(struct bte_run *run, struct bte_earlier_result *earlier, bool *interrupted);

#endif
