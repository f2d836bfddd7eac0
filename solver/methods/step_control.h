/* Chooses the time steps. Collective. */
#ifndef BTE_SOLVER_METHODS_STEP_CONTROL_H
#define BTE_SOLVER_METHODS_STEP_CONTROL_H

#include "solver/methods/stepper.h"

/* Takes one step towards a time at which results are due. A fixed step goes all the way. */
int bte_take_step(struct bte_stepper *stepper, double due, struct bte_error *err);

#endif
