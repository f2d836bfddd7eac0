#include "solver/diffusion/hierarchy.h"

#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sets.h"
#include "codelets/common/dense.h"
#include "codelets/diffusion/multigrid.h"

struct assembly {
    const struct bte_diffusion *diffusion;
    struct bte_matrix matrix, smoother;
};

static int assemble_cell(void *context, int32_t cell, struct bte_error *err)
{
    (void)err;
    const double damping = 0.7;
    const struct assembly *a = context;
    const struct bte_boundary *boundary = a->diffusion->boundary;
    const struct bte_space *space = boundary->space;
    const int32_t first = space->first_dof[cell];
    const int n = bte_cell_n_dofs(space, cell);
    struct bte_diffusion_rows rows;
    bte_diffusion_rows(a->diffusion, cell, &rows);

    double inverse[BTE_MAX_DOFS * BTE_MAX_DOFS];
    for (int i = 0; i < n * n; i++)
        inverse[i] = rows.own[i / n][i % n] / damping;
    bte_invert_dense(inverse, n);

    for (int i = 0; i < n; i++)
        bte_put_entries(&a->smoother, a->smoother.row_start[first + i], first, &inverse[i * n], n);
    bte_put_diffusion_rows(boundary, cell, &rows, &a->matrix, first);
    return BTE_OK;
}

static int assemble(const struct bte_diffusion *diffusion, struct bte_level *level, struct bte_pack *pack,
                    struct bte_error *err)
{
    const struct bte_space *space = diffusion->boundary->space;
    size_t n_entries = 0, n_own_entries = 0;
    for (int32_t cell = 0; cell < space->mesh->n_cells; cell++) {
        const size_t n = bte_cell_n_dofs(space, cell);
        n_entries += n * bte_diffusion_row_length(diffusion->boundary, cell);
        n_own_entries += n * n;
    }
    BTE_TRY(bte_reserve_matrix(pack, space->n_dofs, n_entries, &level->matrix, err));
    BTE_TRY(bte_reserve_matrix(pack, space->n_dofs, n_own_entries, &level->smoother, err));

    struct assembly a = {diffusion, bte_unpack_matrix(pack, &level->matrix),
                         bte_unpack_matrix(pack, &level->smoother)};
    for (int32_t cell = 0; cell < space->mesh->n_cells; cell++) {
        const size_t length = bte_diffusion_row_length(diffusion->boundary, cell);
        for (int32_t row = space->first_dof[cell]; row < space->first_dof[cell + 1]; row++) {
            a.matrix.row_start[row + 1] = a.matrix.row_start[row] + length;
            a.smoother.row_start[row + 1] = a.smoother.row_start[row] + bte_cell_n_dofs(space, cell);
        }
    }
    return bte_parallel_for(assemble_cell, &a, space->mesh->n_cells, bte_grain(4), err);
}

/* Dofs that meet across tight faces become one unknown. At order 1 each stays by itself. */
static int add_transfers(const struct bte_diffusion *diffusion, struct bte_level *level,
                         struct bte_pack *pack, struct bte_error *err)
{
    const struct bte_boundary *boundary = diffusion->boundary;
    const struct bte_space *space = boundary->space;
    const struct bte_mesh *mesh = space->mesh;
    BTE_TRY(bte_reserve_matrix(pack, space->n_dofs, space->n_dofs, &level->prolongation, err));
    const struct bte_matrix prolongation = bte_unpack_matrix(pack, &level->prolongation);
    bte_sets_start(prolongation.columns, space->n_dofs);
    for (int32_t side = 0; space->scheme.order == 2 && side < bte_n_sides(mesh); side++) {
        const int32_t cell = bte_side_cell(mesh, side), neighbour = bte_cell_beyond(boundary, side);
        if (neighbour < cell || !bte_is_tight(diffusion, side))
            continue;
        int dofs[BTE_MAX_FACE_DOFS], across[BTE_MAX_DOFS];
        bte_meet_beyond(boundary, side, across);
        for (int j = 0, n = bte_side_dofs(space, side, dofs); j < n; j++)
            bte_sets_join(prolongation.columns, space->first_dof[cell] + dofs[j],
                          space->first_dof[neighbour] + across[dofs[j]]);
    }
    for (int32_t dof = 0; dof < space->n_dofs; dof++) {
        prolongation.row_start[dof + 1] = dof + 1;
        prolongation.values[dof] = 1;
    }
    return bte_add_restriction(pack, level, bte_sets_number(prolongation.columns, space->n_dofs), err);
}

/* The sum of rows, kept as a full row and the list of the columns in use. */
struct row_sum {
    double *values;
    bool *used;
    int32_t *columns, n_columns;
    double largest; /* of its terms */
};

/* Moves the sum into the next row. What the jump terms leave when they cancel is rounding, and is dropped. */
static int flush_row(struct row_sum *sum, struct bte_matrix *coarse, struct bte_error *err)
{
    const int32_t row = coarse->n_rows++;
    const double negligible = fmin(1e-14 * sum->largest, 1e-9 * fabs(sum->values[row]));
    for (int32_t c = 0; c < sum->n_columns; c++)
        if (fabs(sum->values[sum->columns[c]]) < negligible)
            sum->values[row] += sum->values[sum->columns[c]];

    size_t n_columns = coarse->row_start[row], n_values = n_columns;
    for (; sum->n_columns > 0; sum->n_columns--) {
        const int32_t column = sum->columns[sum->n_columns - 1];
        if (fabs(sum->values[column]) >= negligible) {
            BTE_APPEND(coarse->columns, n_columns, column, err);
            BTE_APPEND(coarse->values, n_values, sum->values[column], err);
        }
        sum->values[column] = 0;
        sum->used[column] = false;
    }
    coarse->row_start[row + 1] = n_values;
    sum->largest = 0;
    return BTE_OK;
}

/* coarse = restriction x matrix x prolongation. The caller frees its arrays. */
static int contract(const struct bte_pack *pack, const struct bte_level *level, struct bte_matrix *coarse,
                    struct bte_error *err)
{
    const struct bte_matrix fine = bte_unpack_matrix(pack, &level->matrix),
                            members = bte_unpack_matrix(pack, &level->restriction);
    const int32_t *coarse_of = bte_unpack_matrix(pack, &level->prolongation).columns;
    BTE_SCOPED double *values = NULL;
    BTE_SCOPED bool *used = NULL;
    BTE_SCOPED int32_t *columns = NULL;
    BTE_ALLOCATE(values, members.n_rows, err);
    BTE_ALLOCATE(used, members.n_rows, err);
    BTE_ALLOCATE(columns, members.n_rows + 1, err);
    BTE_ALLOCATE(coarse->row_start, members.n_rows + 1, err);

    struct row_sum sum = {values, used, columns, .n_columns = 0};
    for (int32_t row = 0; row < members.n_rows; row++) {
        for (size_t m = members.row_start[row]; m < members.row_start[row + 1]; m++)
            for (size_t at = fine.row_start[members.columns[m]]; at < fine.row_start[members.columns[m] + 1];
                 at++) {
                const int32_t column = coarse_of[fine.columns[at]];
                columns[sum.n_columns] = column;
                sum.n_columns += !used[column];
                used[column] = true;
                values[column] += fine.values[at];
                sum.largest = fmax(sum.largest, fabs(fine.values[at]));
            }
        BTE_TRY(flush_row(&sum, coarse, err));
    }
    return BTE_OK;
}

int bte_build_hierarchy(const struct bte_diffusion *diffusion, struct bte_hierarchy *hierarchy,
                        struct bte_pack *pack, struct bte_error *err)
{
    *hierarchy = (struct bte_hierarchy){.n_levels = 1};
    BTE_TRY(assemble(diffusion, &hierarchy->levels[0], pack, err));
    BTE_TRY(add_transfers(diffusion, &hierarchy->levels[0], pack, err));

    /* Less would coarsen stretched boxes along their length, and among solids stretched prisms. */
    const struct bte_boundary *boundary = diffusion->boundary;
    const double threshold = boundary->n_swept_dofs < boundary->space->n_dofs ? 0.7 : 0.55;
    struct bte_matrix coarse = {0};
    int status = contract(pack, &hierarchy->levels[0], &coarse, err);
    if (status == BTE_OK)
        status = bte_add_algebraic_levels(pack, hierarchy, &coarse, threshold, err);
    free(coarse.row_start);
    free(coarse.columns);
    free(coarse.values);
    return status;
}

double bte_hierarchy_bytes(struct bte_scheme scheme, double n_cells, double n_dofs)
{
    const double n = n_dofs / n_cells;
    return n_dofs * (BTE_MATRIX_ENTRY_BYTES * (n * (bte_scheme_faces(scheme) + 2) + 20 / n) + 56);
}
