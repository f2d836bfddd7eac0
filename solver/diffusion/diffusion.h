/* The gray diffusion operator that the sweep tends to in thick cells, a cell's rows at a time.
 * docs/method.md has its terms. */
#ifndef BTE_SOLVER_DIFFUSION_H
#define BTE_SOLVER_DIFFUSION_H

#include "solver/model/model.h"

/* Rows are the cell's dofs. */
struct bte_diffusion_rows {
    double own[BTE_MAX_DOFS][BTE_MAX_DOFS];                   /* W/K; columns are its own dofs */
    double across[BTE_MAX_LINKS][BTE_MAX_DOFS][BTE_MAX_DOFS]; /* W/K; those of the cell beyond each face */
    double relaxation[BTE_MAX_DOFS][BTE_MAX_DOFS];            /* W/K of the lattice residual at its dofs */
    double wall_load[BTE_MAX_LINKS][BTE_MAX_DOFS]
                    [BTE_MAX_FACE_DOFS]; /* share of each boundary dof's defect */
};

/* The face whose boundary dofs' defect is heat that enters by this one: its own, or its periodic partner's.
 */
static inline const struct bte_wall_face *bte_loading_face(const struct bte_model *model,
                                                           const struct bte_wall_face *face)
{
    return bte_is_transparent(face) ? bte_wall_at(model, face->partner_side) : face;
}

/* Whether coarse levels may take the temperature as continuous through a side that has a cell beyond it. At
 * an interface, or at the end of a long thin cell, they must keep the jump: smoothing would not find it. */
bool bte_is_tight(const struct bte_model *model, int32_t side);

void bte_diffusion_rows(const struct bte_model *model, int32_t cell, struct bte_diffusion_rows *rows);

#endif
