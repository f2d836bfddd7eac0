/* Builds the levels that the preconditioner cycles through. hypre chooses the coarse ones. */
#ifndef BTE_CODELETS_DIFFUSION_MULTIGRID_H
#define BTE_CODELETS_DIFFUSION_MULTIGRID_H

#include "codelets/diffusion/hierarchy.h"

enum { BTE_DENSE_ROWS = 200 }; /* a level with so few, in all groups, is inverted */

/* Jacobi's step divides by a row's absolute sum over this. Anything under 2 converges. */
#define BTE_JACOBI_BOOST 1.6

/* Appends the levels that solve a symmetric positive definite matrix, which must lie outside `pack`.
 * Couplings below `threshold` x a row's strongest count as weak. MPI must be running. Not collective. */
int bte_add_algebraic_levels(struct bte_pack *pack, struct bte_hierarchy *hierarchy,
                             const struct bte_matrix *matrix, double threshold, struct bte_error *err);

const char *bte_hypre_version(void);

#endif
