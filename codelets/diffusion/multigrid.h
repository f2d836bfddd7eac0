/* Builds the levels that the preconditioner cycles through. hypre's BoomerAMG chooses the coarse ones. */
#ifndef BTE_CODELETS_DIFFUSION_MULTIGRID_H
#define BTE_CODELETS_DIFFUSION_MULTIGRID_H

#include "codelets/diffusion/hierarchy.h"

/* Sets the level's restriction to the transpose of its prolongation, which has n_columns columns. */
int bte_add_restriction(struct bte_pack *pack, struct bte_level *level, int32_t n_columns,
                        struct bte_error *err);

/* Appends the levels that solve a symmetric positive definite matrix, which must lie outside `pack`.
 * Couplings below `threshold` x a row's strongest count as weak. MPI must be running. Not collective. */
int bte_add_algebraic_levels(struct bte_pack *pack, struct bte_hierarchy *hierarchy,
                             const struct bte_matrix *matrix, double threshold, struct bte_error *err);

const char *bte_hypre_version(void);

#endif
