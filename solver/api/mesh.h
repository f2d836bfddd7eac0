/* A mesh that the caller holds in arrays. */
#ifndef BTE_SOLVER_API_MESH_H
#define BTE_SOLVER_API_MESH_H

#include "mesh/draft.h"
#include "solver/starbte.h"

/* Copies all of it into an empty draft, which the caller frees, also after a failure. */
int bte_draft_from_arrays(const struct starbte_mesh *mesh, struct bte_draft *draft, struct bte_error *err);

#endif
