/* The vertices' matrix, as the sum of their members' rows. */
#ifndef BTE_SOLVER_DIFFUSION_CONTRACTION_H
#define BTE_SOLVER_DIFFUSION_CONTRACTION_H

#include "codelets/diffusion/hierarchy.h"
#include "solver/diffusion/diffusion.h"

/* `seams` is [side], and the level lies in the pack. The matrix starts as zeros. The caller frees its arrays,
 * also after a failure. */
int bte_contract(const struct bte_diffusion *diffusion, const struct bte_cell_level *level,
                 const struct bte_pack *pack, const bool *seams, struct bte_matrix *matrix,
                 struct bte_error *err);

#endif
