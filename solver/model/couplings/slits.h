/* Faces that touch without sharing nodes are walls, and no heat passes them. That is a slit if the case lists
 * them, and otherwise a fault of the mesh. */
#ifndef BTE_SOLVER_MODEL_COUPLINGS_SLITS_H
#define BTE_SOLVER_MODEL_COUPLINGS_SLITS_H

#include "mesh/mesh.h"
#include "solver/case/case.h"

/* `file` is the mesh's, for the message. */
int bte_check_slits(const struct bte_case *spec, const struct bte_mesh *mesh, const char *file,
                    struct bte_error *err);

#endif
