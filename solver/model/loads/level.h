/* Sets the level of the temperature: the reference that it is measured from, and where it starts. */
#ifndef BTE_SOLVER_MODEL_LOADS_LEVEL_H
#define BTE_SOLVER_MODEL_LOADS_LEVEL_H

#include "solver/model/loads/loads.h"

/* Completes loads that have just been made. Those of a floating model must heat as much as they cool. */
int bte_level_loads(struct bte_loads *loads, const struct bte_case *spec, bool is_floating,
                    struct bte_error *err);

#endif
