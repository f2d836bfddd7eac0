/* The algebraic levels of a line of unit conductances. */
#include <_hypre_parcsr_ls.h>
#include <dlfcn.h>

#include "base/parallel.h"
#include "codelets/diffusion/multigrid.h"
#include "tests/unit/support.h"

static HYPRE_MemoryLocation matrix_location = HYPRE_MEMORY_UNDEFINED;
static HYPRE_ExecutionPolicy policy = HYPRE_EXEC_UNDEFINED;

/* Takes the place of hypre's, to see what that is given. */
HYPRE_Int hypre_BoomerAMGCreateS(hypre_ParCSRMatrix *A, HYPRE_Real strength_threshold, HYPRE_Real max_row_sum,
                                 HYPRE_Int num_functions, HYPRE_Int *dof_func, hypre_ParCSRMatrix **S_ptr)
{
    __typeof__(hypre_BoomerAMGCreateS) *create;
    *(void **)&create = dlsym(RTLD_NEXT, "hypre_BoomerAMGCreateS");
    matrix_location = hypre_CSRMatrixMemoryLocation(hypre_ParCSRMatrixDiag(A));
    HYPRE_GetExecutionPolicy(&policy);
    return create(A, strength_threshold, max_row_sum, num_functions, dof_func, S_ptr);
}

static struct bte_hierarchy coarsen_line(struct bte_pack *pack)
{
    enum { N_ROWS = 8191 };
    static size_t row_start[N_ROWS + 1];
    static int32_t columns[3 * N_ROWS];
    static double values[3 * N_ROWS];
    const struct bte_matrix matrix = {N_ROWS, row_start, columns, values};
    const double stencil[] = {-1, 2, -1};
    for (int32_t row = 0; row < N_ROWS; row++)
        row_start[row + 1] = bte_put_entries(&matrix, row_start[row], BTE_MAX(row - 1, 0),
                                             stencil + (row == 0), 3 - (row == 0 || row == N_ROWS - 1));
    struct bte_hierarchy hierarchy = {.n_groups = 1};
    assert_ok(bte_add_algebraic_levels(pack, &hierarchy, &matrix, 0.55, &err));
    return hierarchy;
}

/* Each level keeps every other point, so its conductances are two of the last in series. */
static void the_conductances_halve(void **state)
{
    (void)state;
    struct bte_pack pack = {0};
    bte_set_loop_threads(3);
    const struct bte_hierarchy hierarchy = coarsen_line(&pack);
    assert_int_equal(hierarchy.n_levels, 7);
    for (int l = 0; l < hierarchy.n_levels; l++) {
        const struct bte_matrix matrix = bte_unpack_matrix(&pack, &hierarchy.levels[l].matrix);
        assert_int_equal(matrix.n_rows, (8192 >> l) - 1);
        assert_int_equal(matrix.row_start[matrix.n_rows], 3 * matrix.n_rows - 2);
        for (int32_t row = 0; row < matrix.n_rows; row++)
            for (size_t at = matrix.row_start[row]; at < matrix.row_start[row + 1]; at++) {
                assert_true(abs(matrix.columns[at] - row) <= 1);
                assert_near(matrix.values[at], ldexp(matrix.columns[at] == row ? 2 : -1, -l), 1e-14);
            }
    }
    free(pack.bytes);
}

/* Whatever it was built for, or the host program has chosen. */
static void hypre_stays_on_the_host(void **state)
{
    (void)state;
    HYPRE_Init();
    HYPRE_SetMemoryLocation(HYPRE_MEMORY_DEVICE);
    HYPRE_SetExecutionPolicy(HYPRE_EXEC_DEVICE);
    struct bte_pack pack = {0};
    coarsen_line(&pack);
    assert_int_equal(matrix_location, HYPRE_MEMORY_HOST);
    assert_int_equal(policy, HYPRE_EXEC_HOST);

    HYPRE_MemoryLocation location;
    HYPRE_GetMemoryLocation(&location);
    assert_int_equal(location, HYPRE_MEMORY_DEVICE);
    free(pack.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(hypre_stays_on_the_host),
                                       cmocka_unit_test(the_conductances_halve)};
    return cmocka_run_group_tests(tests, start_ranks, stop_ranks);
}
