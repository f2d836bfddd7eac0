/* Builds the levels that the preconditioner cycles through. hypre's BoomerAMG chooses the coarse ones. */
#ifndef BTE_CODELETS_DIFFUSION_MULTIGRID_H
#define BTE_CODELETS_DIFFUSION_MULTIGRID_H

#include "codelets/diffusion/hierarchy.h"

/* A matrix by compressed rows. It points into a pack or into hypre, and owns nothing. */
struct bte_matrix {
    int32_t n_rows;
    size_t *row_start;
    int32_t *columns;
    double *values;
};

enum { BTE_MATRIX_ENTRY_BYTES = sizeof(int32_t) + sizeof(double) };

/* Writes entries of consecutive columns from `at` on, and returns where they end. */
static inline size_t bte_put_entries(const struct bte_matrix *matrix, size_t at, int32_t first_column,
                                     const double *values, int count)
{
    for (int j = 0; j < count; j++, at++) {
        matrix->columns[at] = first_column + j;
        matrix->values[at] = values[j];
    }
    return at;
}

/* Makes room for a matrix, filled with zeros. */
int bte_reserve_matrix(struct bte_pack *pack, int32_t n_rows, size_t n_entries,
                       struct bte_packed_matrix *packed, struct bte_error *err);

/* Valid until the pack grows. */
struct bte_matrix bte_unpack_matrix(const struct bte_pack *pack, const struct bte_packed_matrix *packed);

/* Sets the level's restriction to the transpose of its prolongation, which has n_columns columns. */
int bte_add_restriction(struct bte_pack *pack, struct bte_level *level, int32_t n_columns,
                        struct bte_error *err);

/* Appends the levels that solve a symmetric positive definite matrix, which must lie outside `pack`.
 * MPI must be running. Not collective. */
int bte_add_algebraic_levels(struct bte_pack *pack, struct bte_hierarchy *hierarchy,
                             const struct bte_matrix *matrix, struct bte_error *err);

const char *bte_hypre_version(void);

#endif
