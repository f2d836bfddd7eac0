/* Specular reflection among the discrete beams, at a wall of any slope.
 *
 * The mirror image of a beam is seldom a beam. So the flux that arrives is moved to the beams that leave by
 * the plan that strays least from the mirror images (optimal transport, with the squared distance as cost).
 * That conserves energy, keeps equilibrium, and is the exact mirror wherever the beams have one.
 *
 * Elsewhere the plan R loses momentum along the wall. So with P the flux-weighted projection on the
 * tangential parts of s, the reflection is P + (1 - P) R (1 - P), which keeps those too, and amplifies
 * nothing. It differs from R by a few *mirror sums*: each sums the beams that arrive, and adds to those that
 * leave. */
#ifndef BTE_SOLVER_TRANSPORT_REFLECTION_H
#define BTE_SOLVER_TRANSPORT_REFLECTION_H

#include "solver/transport/angles.h"

struct bte_reflection {
    double normal[3]; /* outward, of length 1 */
    int *first_ray;   /* [n_beams + 1]: the rays of each beam that leaves the wall */
    struct bte_ray {
        int from, to;  /* the beam that arrives and the one that leaves */
        double weight; /* those of one leaving beam sum to 1 */
    } * rays;
    int n_sums;
    double *sums; /* [sum][beam] its weight if it arrives, and if it leaves, what it gets of the sum */
};

/* Free the reflection also after a failure. */
int bte_reflection_init(struct bte_reflection *reflection, const struct bte_angles *angles,
                        const double normal[3], struct bte_error *err);
void bte_reflection_free(struct bte_reflection *reflection);

#endif
