/* A coarse basis for a beam's lagged outflows. The walls that it leaves by are divided into patches, each
 * with a constant and its slopes across the beam. They are orthonormal when weighted by the flow. */
#ifndef BTE_SOLVER_PRECONDITION_PATCHES_H
#define BTE_SOLVER_PRECONDITION_PATCHES_H

#include "codelets/transport/problem.h"
#include "solver/model/couplings/boundary.h"

/* Where a boundary dof lies. */
struct bte_bdof_place {
    double at[3], face_centre[3];
    int32_t face;
};

/* The caller frees the places [bdof], also after a failure. */
int bte_place_bdofs(const struct bte_boundary *boundary, struct bte_bdof_place **places,
                    struct bte_error *err);

/* The basis at one lagged outflow. Zeros at a cut face. */
struct bte_outflow_basis {
    int32_t first_row; /* of its patch's functions, the first of which is constant */
    int n_rows, material;
    double flow, values[3];
};

struct bte_patch_request {
    const struct bte_problem *problem;
    const struct bte_bdof_place *places;
    int beam, material;
    bool takes_mirrors; /* as well as periods */
    int most_rows;
};

static inline bool bte_takes_bdof(struct bte_patch_request request, int32_t index)
{
    const struct bte_boundary_dof *bdof = &request.problem->arrays.bdofs[index];
    return bdof->material == request.material && (request.takes_mirrors || bdof->partner != BTE_NONE);
}

/* Fills basis[lagged outflow] for one beam in one material, with rows from *n_rows on, which it raises. */
int bte_add_patches(struct bte_patch_request request, struct bte_outflow_basis *basis, int32_t *n_rows,
                    struct bte_error *err);

#endif
