#include "codelets/diffusion/multigrid.h"

#include <math.h>

#include <_hypre_parcsr_ls.h>

#include "base/memory.h"
#include "codelets/common/dense.h"
#include "codelets/common/row_sums.h"

/* The transpose of the level's prolongation, which has n_columns columns. */
static int add_restriction(struct bte_pack *pack, struct bte_level *level, int32_t n_columns,
                           struct bte_error *err)
{
    const size_t n_entries =
        bte_unpack_matrix(pack, &level->prolongation).row_start[level->prolongation.n_rows];
    BTE_TRY(bte_reserve_matrix(pack, n_columns, n_entries, &level->restriction, err));
    const struct bte_matrix from = bte_unpack_matrix(pack, &level->prolongation);
    const struct bte_matrix to = bte_unpack_matrix(pack, &level->restriction);

    /* Each row is filled from its end, which leaves its counter at its start. */
    for (size_t at = 0; at < n_entries; at++)
        to.row_start[from.columns[at]]++;
    for (int32_t row = 0; row < n_columns; row++)
        to.row_start[row + 1] += to.row_start[row];
    for (int32_t row = from.n_rows - 1; row >= 0; row--)
        for (size_t at = from.row_start[row]; at < from.row_start[row + 1]; at++) {
            const size_t place = --to.row_start[from.columns[at]];
            to.columns[place] = row;
            to.values[place] = from.values[at];
        }
    return BTE_OK;
}

static int copy_matrix(struct bte_pack *pack, hypre_ParCSRMatrix *source, struct bte_packed_matrix *packed,
                       struct bte_error *err)
{
    const hypre_CSRMatrix *local = hypre_ParCSRMatrixDiag(source);
    const int32_t n_rows = hypre_CSRMatrixNumRows(local);
    const size_t n_entries = hypre_CSRMatrixI(local)[n_rows];
    BTE_TRY(bte_reserve_matrix(pack, n_rows, n_entries, packed, err));
    const struct bte_matrix copy = bte_unpack_matrix(pack, packed);
    for (int32_t row = 0; row <= n_rows; row++)
        copy.row_start[row] = hypre_CSRMatrixI(local)[row];
    for (size_t at = 0; at < n_entries; at++) {
        copy.columns[at] = hypre_CSRMatrixJ(local)[at];
        copy.values[at] = hypre_CSRMatrixData(local)[at];
    }
    return BTE_OK;
}

/* Jacobi, damped by the row's absolute sum so that it converges on any positive definite matrix. */
static int add_jacobi(struct bte_pack *pack, struct bte_level *level, struct bte_error *err)
{
    const int32_t n = level->matrix.n_rows;
    BTE_TRY(bte_reserve_matrix(pack, n, n, &level->smoother, err));
    const struct bte_matrix matrix = bte_unpack_matrix(pack, &level->matrix);
    const struct bte_matrix smoother = bte_unpack_matrix(pack, &level->smoother);
    for (int32_t row = 0; row < n; row++) {
        double sum = 0;
        for (size_t at = matrix.row_start[row]; at < matrix.row_start[row + 1]; at++)
            sum += fabs(matrix.values[at]);
        smoother.row_start[row + 1] = row + 1;
        smoother.columns[row] = row;
        smoother.values[row] = BTE_JACOBI_BOOST / sum;
    }
    return BTE_OK;
}

static int add_inverse(struct bte_pack *pack, struct bte_level *level, struct bte_error *err)
{
    const size_t n = level->matrix.n_rows;
    BTE_TRY(bte_reserve_dense_matrix(pack, (int32_t)n, &level->smoother, err));
    const struct bte_matrix matrix = bte_unpack_matrix(pack, &level->matrix);
    const struct bte_matrix inverse = bte_unpack_matrix(pack, &level->smoother);
    for (size_t row = 0; row < n; row++)
        for (size_t at = matrix.row_start[row]; at < matrix.row_start[row + 1]; at++)
            inverse.values[row * n + matrix.columns[at]] += matrix.values[at];
    bte_invert_dense(inverse.values, (int)n);
    return BTE_OK;
}

static hypre_ParCSRMatrix *import_matrix(const struct bte_matrix *matrix)
{
    const int32_t n = matrix->n_rows;
    HYPRE_BigInt range[2] = {0, n};
    hypre_ParCSRMatrix *imported =
        hypre_ParCSRMatrixCreate(MPI_COMM_SELF, n, n, range, range, 0, (HYPRE_Int)matrix->row_start[n], 0);
    hypre_ParCSRMatrixInitialize(imported);
    hypre_CSRMatrix *local = hypre_ParCSRMatrixDiag(imported);
    for (int32_t row = 0; row <= n; row++)
        hypre_CSRMatrixI(local)[row] = (HYPRE_Int)matrix->row_start[row];
    for (size_t at = 0; at < matrix->row_start[n]; at++) {
        hypre_CSRMatrixJ(local)[at] = matrix->columns[at];
        hypre_CSRMatrixData(local)[at] = matrix->values[at];
    }
    hypre_CSRMatrixReorder(local); /* hypre wants the diagonal first in each row */
    return imported;
}

/* By HMIS coarsening and extended+i interpolation, as BoomerAMG's defaults are. NULL if no row or every row
 * is coarse. */
static hypre_ParCSRMatrix *find_prolongation(hypre_ParCSRMatrix *matrix, double threshold)
{
    const double most_row_sum = 0.9; /* of the diagonal; beyond it, all of a row's couplings are weak */
    const int most_entries = 4;
    hypre_ParCSRMatrix *strength = NULL, *prolongation = NULL;
    hypre_IntArray *kinds = NULL;
    hypre_BoomerAMGCreateS(matrix, threshold, most_row_sum, 1, NULL, &strength);
    hypre_BoomerAMGCoarsenHMIS(strength, matrix, 0, 0, 0, &kinds);
    HYPRE_BigInt coarse[2] = {0, 0};
    for (HYPRE_Int row = 0; row < hypre_IntArraySize(kinds); row++)
        coarse[1] += hypre_IntArrayData(kinds)[row] == 1;
    if (coarse[1] > 0 && coarse[1] < hypre_IntArraySize(kinds))
        hypre_BoomerAMGBuildExtPIInterp(matrix, hypre_IntArrayData(kinds), strength, coarse, 1, NULL, 0, 0,
                                        most_entries, &prolongation);
    hypre_IntArrayDestroy(kinds);
    hypre_ParCSRMatrixDestroy(strength);
    return prolongation;
}

/* Packs the matrix, and unless it is the last also the transfers to the next. */
static int add_matrices(struct bte_pack *pack, struct bte_level *level, const struct bte_matrix *matrix,
                        bool is_last, double threshold, struct bte_error *err)
{
    const double n_rows = matrix->n_rows, n_entries = (double)matrix->row_start[matrix->n_rows];
    BTE_TRY(bte_require_memory(700 * n_rows + 40 * n_entries, "hypre", err)); /* well over its peak */
    hypre_ParCSRMatrix *imported = import_matrix(matrix),
                       *prolongation = is_last ? NULL : find_prolongation(imported, threshold);
    const int code = HYPRE_GetError();
    int status = code ? BTE_FAIL(err, "hypre cannot coarsen the diffusion matrix (error %d)", code)
                      : copy_matrix(pack, imported, &level->matrix, err);
    if (status == BTE_OK && prolongation)
        status = copy_matrix(pack, prolongation, &level->prolongation, err);
    if (status == BTE_OK && prolongation)
        status = add_restriction(pack, level, hypre_ParCSRMatrixGlobalNumCols(prolongation), err);
    hypre_ParCSRMatrixDestroy(prolongation);
    hypre_ParCSRMatrixDestroy(imported);
    return status;
}

struct galerkin {
    struct bte_matrix restriction, matrix, prolongation;
};

/* A row of R A P. That of R A waits in the columns after the coarse ones. */
static void add_galerkin_terms(const void *galerkin, int32_t row, struct bte_row_sum *sum)
{
    const struct galerkin g = *(const struct galerkin *)galerkin;
    const int32_t n_coarse = g.restriction.n_rows;
    for (size_t r = g.restriction.row_start[row]; r < g.restriction.row_start[row + 1]; r++) {
        const size_t *start = g.matrix.row_start + g.restriction.columns[r];
        for (size_t a = start[0]; a < start[1]; a++)
            bte_add_term(sum, n_coarse + g.matrix.columns[a], g.restriction.values[r] * g.matrix.values[a]);
    }
    for (int32_t c = 0, n_fine = sum->n_columns; c < n_fine; c++) {
        const size_t *start = g.prolongation.row_start + (sum->columns[c] - n_coarse);
        const double value = sum->values[sum->columns[c]];
        sum->values[sum->columns[c]] = 0;
        for (size_t p = start[0]; p < start[1]; p++)
            bte_add_term(sum, g.prolongation.columns[p], value * g.prolongation.values[p]);
    }
}

/* hypre would take the Galerkin products on one thread, and they are half of the work. */
static int coarsen(struct bte_pack *pack, struct bte_hierarchy *hierarchy, const struct bte_matrix *matrix,
                   double threshold, struct bte_error *err)
{
    struct bte_level *level = &hierarchy->levels[hierarchy->n_levels++];
    const bool is_last =
        matrix->n_rows <= BTE_DENSE_ROWS / hierarchy->n_groups || hierarchy->n_levels == BTE_MAX_LEVELS;
    BTE_TRY(add_matrices(pack, level, matrix, is_last, threshold, err));

    /* Coarsening stops early only where the diagonal dominates, and there Jacobi is enough. */
    const int32_t n_coarse = level->restriction.n_rows;
    const bool inverts = n_coarse == 0 && matrix->n_rows <= BTE_DENSE_ROWS;
    BTE_TRY(inverts ? add_inverse(pack, level, err) : add_jacobi(pack, level, err));
    if (n_coarse == 0)
        return BTE_OK;

    const struct galerkin factors = {bte_unpack_matrix(pack, &level->restriction), *matrix,
                                     bte_unpack_matrix(pack, &level->prolongation)};
    __attribute__((cleanup(bte_matrix_free))) struct bte_matrix coarse = {0};
    BTE_TRY(bte_sum_rows(add_galerkin_terms, &factors, n_coarse, n_coarse + matrix->n_rows, &coarse, err));
    return coarsen(pack, hierarchy, &coarse, threshold, err);
}

/* A hypre that was built for GPUs keeps its arrays there by default. The host program may rely on that. */
int bte_add_algebraic_levels(struct bte_pack *pack, struct bte_hierarchy *hierarchy,
                             const struct bte_matrix *matrix, double threshold, struct bte_error *err)
{
    HYPRE_MemoryLocation callers_location;
    HYPRE_ExecutionPolicy callers_policy;
    HYPRE_Init();
    HYPRE_ClearAllErrors();
    HYPRE_GetMemoryLocation(&callers_location);
    HYPRE_GetExecutionPolicy(&callers_policy);
    HYPRE_SetMemoryLocation(HYPRE_MEMORY_HOST);
    HYPRE_SetExecutionPolicy(HYPRE_EXEC_HOST);
    const int status = coarsen(pack, hierarchy, matrix, threshold, err);
    HYPRE_ClearAllErrors();
    HYPRE_SetMemoryLocation(callers_location);
    HYPRE_SetExecutionPolicy(callers_policy);
    return status;
}

const char *bte_hypre_version(void)
{
    return HYPRE_RELEASE_VERSION;
}
