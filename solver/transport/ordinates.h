/* A set of directions as it meets the walls of a model. */
#ifndef BTE_SOLVER_TRANSPORT_ORDINATES_H
#define BTE_SOLVER_TRANSPORT_ORDINATES_H

#include "solver/model/couplings/boundary.h"
#include "solver/transport/reflection.h"

struct bte_ordinates {
    struct bte_quadrature quadrature;
    struct bte_frame frame; /* that the angles are turned to */
    bool is_turned;
    struct bte_angles angles;
    double *half_range; /* [bdof] the sum of weight x (s . normal) over outgoing directions */
    int n_reflections;
    struct bte_reflection *reflections;
    int *reflection_of;         /* [wall face] BTE_NONE if it reflects nothing specularly */
    int32_t n_sums, *first_sum; /* [wall face] of its mirror sums, which are [bdof][sum of its reflection] */

    /* An orbit is a set of beams that the walls reflect only into each other. */
    int n_orbits, largest_orbit;
    int32_t *orbit; /* [beam] */
};

/* Free the ordinates also after a failure. */
int bte_ordinates_init(struct bte_ordinates *ordinates, const struct bte_boundary *boundary,
                       struct bte_quadrature quadrature, struct bte_error *err);
void bte_ordinates_free(struct bte_ordinates *ordinates);

#endif
