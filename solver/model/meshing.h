/* Makes the mesh that a case asks for, in two steps, so that one that is too large can be refused between
 * them. */
#ifndef BTE_SOLVER_MODEL_MESHING_H
#define BTE_SOLVER_MODEL_MESHING_H

#include "codelets/transport/scheme.h"
#include "mesh/raw.h"
#include "solver/case/case.h"

struct bte_mesh_plan {
    const struct bte_raw_mesh *in_memory; /* borrowed; NULL unless the caller gives it */
    struct bte_raw_mesh raw;
    double n_cells;           /* that the mesh will have */
    struct bte_scheme scheme; /* the cheapest that it may have */
};

/* Reads the file, if there is one. The caller frees the plan's raw mesh, also after a failure. */
int bte_plan_mesh(struct bte_mesh_plan *plan, const struct bte_case *spec,
                  const struct bte_raw_mesh *in_memory, struct bte_error *err);

/* The caller destroys *mesh, also after a failure. */
int bte_make_mesh(struct bte_mesh_plan *plan, const struct bte_case *spec, struct bte_mesh **mesh,
                  struct bte_error *err);

#endif
