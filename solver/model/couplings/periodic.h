/* Pairs the faces of two boundaries that a translation turns into each other. */
#ifndef BTE_SOLVER_MODEL_COUPLINGS_PERIODIC_H
#define BTE_SOLVER_MODEL_COUPLINGS_PERIODIC_H

#include "solver/model/couplings/boundary.h"

/* Both groups must be wall faces. It finds the period's translation, and blames a mismatch on `place`. */
int bte_pair_faces(struct bte_boundary *boundary, const struct bte_group *own,
                   const struct bte_group *partner, struct bte_period *period, struct bte_place place,
                   struct bte_error *err);

/* match[j] is the vertex of the partner's face that meets the face's vertex j. */
void bte_match_partner(const struct bte_mesh *mesh, const struct bte_wall_face *face,
                       int match[BTE_MAX_FACE_DOFS]);

#endif
