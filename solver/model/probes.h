/* Each of a case's probes as weights on dofs. */
#ifndef BTE_SOLVER_MODEL_PROBES_H
#define BTE_SOLVER_MODEL_PROBES_H

#include "solver/case/case.h"
#include "solver/model/space.h"

struct bte_probe_term {
    int32_t dof;
    double weight;
};

struct bte_probes {
    int n_terms;
    struct bte_probe_term *terms;
    int *first_term; /* [probe + 1] */
};

/* Free the probes also after a failure. */
int bte_probes_init(struct bte_probes *probes, const struct bte_case *spec, const struct bte_space *space,
                    struct bte_error *err);
void bte_probes_free(struct bte_probes *probes);

/* Of a field [dof]. */
double bte_probe_value(const struct bte_probes *probes, int probe, const double *field);

#endif
