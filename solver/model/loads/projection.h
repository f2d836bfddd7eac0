/* Projects a formula onto a domain's dofs, so that it keeps its integral however coarse the mesh. A formula
 * that cannot be resolved is rejected. docs/method.md has the method. */
#ifndef BTE_SOLVER_MODEL_LOADS_PROJECTION_H
#define BTE_SOLVER_MODEL_LOADS_PROJECTION_H

#include "solver/formula/formula.h"
#include "solver/model/loads/domain.h"

/* What the integral's error is a share of. */
enum bte_yardstick {
    BTE_MAGNITUDE, /* the integral of the magnitude */
    BTE_CONTRAST,  /* that of the difference from the median: a spot of 1 K on 300 K is still a spot */
};

/* Writes the domain's values, of the formula's mean over the span. */
int bte_project(const struct bte_formula *formula, const struct bte_domain *domain, struct bte_span span,
                enum bte_yardstick yardstick, double *values, struct bte_error *err);

/* For a formula of time alone. */
int bte_time_mean(const struct bte_formula *formula, struct bte_span span, double *mean,
                  struct bte_error *err);

#endif
