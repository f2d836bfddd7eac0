/* A temperature gradient along an axis that the mesh lacks: in the plane of a film, or along a wire. */
#ifndef BTE_SOLVER_MODEL_GRADIENT_H
#define BTE_SOLVER_MODEL_GRADIENT_H

#include "solver/model/media.h"

/* Zeros if the case has none. */
struct bte_gradient {
    double slope;        /* K/m */
    double direction[3]; /* of length 1 */

    /* It changes no temperature and no wall's heat, so errors in those need yardsticks of their own. */
    double span; /* K, over the mesh's width */
    double heat; /* W, roughly, through a length of the body that equals that width */
};

int bte_gradient_init(struct bte_gradient *gradient, const struct bte_case *spec, const struct bte_mesh *mesh,
                      const struct bte_media *media, struct bte_error *err);

#endif
