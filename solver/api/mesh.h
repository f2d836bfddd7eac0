/* A mesh that the caller holds in arrays. */
#ifndef BTE_SOLVER_API_MESH_H
#define BTE_SOLVER_API_MESH_H

#include "mesh/raw.h"
#include "solver/starbte.h"

/* Copies all of it into an empty raw mesh, which the caller frees, also after a failure. */
int bte_raw_from_arrays(const struct starbte_mesh *mesh, struct bte_raw_mesh *raw, struct bte_error *err);

#endif
