#include "solver/diffusion/hierarchy.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "codelets/common/dense.h"
#include "codelets/diffusion/multigrid.h"
#include "solver/diffusion/contraction.h"
#include "solver/diffusion/vertices.h"

static void find_runs(const struct bte_space *space, struct bte_cell_level *level)
{
    for (int32_t cell = 0; cell < space->mesh->n_cells; cell++) {
        const int n = bte_cell_n_dofs(space, cell);
        if (cell == 0 || n != bte_cell_n_dofs(space, cell - 1))
            level->runs[level->n_runs++] =
                (struct bte_block_run){cell, 0, space->first_dof[cell], .n_dofs = n};
        level->runs[level->n_runs - 1].n_cells++;
    }
}

static int reserve_blocks(const struct bte_boundary *boundary, struct bte_block_run *run,
                          struct bte_pack *pack, struct bte_error *err)
{
    for (int32_t cell = run->first_cell; cell < run->first_cell + run->n_cells; cell++) {
        const int count = (int)bte_diffusion_row_length(boundary, cell) - run->n_dofs;
        run->n_columns = BTE_MAX(run->n_columns, count);
    }
    const size_t n = run->n_dofs, n_columns = (size_t)run->n_cells * run->n_columns;
    BTE_TRY(bte_pack_add(pack, NULL, run->n_cells * n * n * sizeof(double), &run->inverses, err));
    BTE_TRY(bte_pack_add(pack, NULL, n_columns * sizeof(int32_t), &run->columns, err));
    return bte_pack_add(pack, NULL, n_columns * n * sizeof(float), &run->couplings, err);
}

/* The cells' smoother keeps all cores busy, but hypre only one. So the two are built side by side, in packs
 * of their own. */
struct builder {
    const struct bte_diffusion *diffusion;
    struct bte_hierarchy *hierarchy;
    struct bte_pack *pack, algebraic;
    struct bte_matrix vertices;
};

static void free_builder(struct builder *b)
{
    free(b->algebraic.bytes);
    bte_matrix_free(&b->vertices);
}

static int put_blocks(void *builder, int32_t cell, struct bte_error *err)
{
    (void)err;
    const struct builder *b = builder;
    const struct bte_boundary *boundary = b->diffusion->boundary;
    struct bte_diffusion_rows rows;
    bte_diffusion_rows(b->diffusion, cell, &rows);
    const struct bte_space *space = boundary->space;
    const struct bte_block_run *run = b->hierarchy->cells.runs;
    while (cell >= run->first_cell + run->n_cells)
        run++;
    const size_t n = run->n_dofs, index = cell - run->first_cell;
    double *inverse = BTE_PACKED(double, b->pack->bytes, run->inverses) + index * n * n;
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < n; i++)
            inverse[j * n + i] = rows.own[i][j];
    bte_invert_dense(inverse, (int)n);

    int32_t *column = BTE_PACKED(int32_t, b->pack->bytes, run->columns) + index * run->n_columns;
    float *coupling = BTE_PACKED(float, b->pack->bytes, run->couplings) + index * run->n_columns * n;
    for (int face = 0; face < space->mesh->max_faces; face++) {
        const int32_t neighbour = bte_cell_beyond(boundary, bte_side(space->mesh, cell, face));
        for (int j = 0; neighbour != BTE_NO_CELL && j < bte_cell_n_dofs(space, neighbour); j++) {
            *column++ = space->first_dof[neighbour] + j;
            for (size_t i = 0; i < n; i++) {
                double sum = 0;
                for (size_t k = 0; k < n; k++)
                    sum += inverse[k * n + i] * rows.across[face][k][j];
                *coupling++ = (float)sum;
            }
        }
    }
    return BTE_OK;
}

static int add_smoother(void *builder, struct bte_error *err)
{
    struct builder *b = builder;
    const struct bte_boundary *boundary = b->diffusion->boundary;
    struct bte_cell_level *level = &b->hierarchy->cells;
    if (!level->is_smoothed)
        return BTE_OK;
    for (int r = 0; r < level->n_runs; r++)
        BTE_TRY(reserve_blocks(boundary, &level->runs[r], b->pack, err));
    return bte_parallel_for(put_blocks, b, boundary->space->mesh->n_cells, bte_grain(4), err);
}

static int add_algebraic_levels(void *builder, struct bte_error *err)
{
    struct builder *b = builder;
    const struct bte_boundary *boundary = b->diffusion->boundary;

    /* Less would coarsen stretched boxes along their length, and among solids stretched prisms. */
    const double threshold = boundary->n_swept_dofs < boundary->space->n_dofs ? 0.7 : 0.55;
    return bte_add_algebraic_levels(&b->algebraic, b->hierarchy, &b->vertices, threshold, err);
}

static int join_packs(const struct builder *b, struct bte_error *err)
{
    size_t start;
    BTE_TRY(bte_pack_add(b->pack, b->algebraic.bytes, b->algebraic.size, &start, err));
    for (int l = 0; l < b->hierarchy->n_levels; l++) {
        struct bte_level *level = &b->hierarchy->levels[l];
        struct bte_packed_matrix *moved[] = {&level->matrix, &level->smoother, &level->restriction,
                                             &level->prolongation};
        for (int m = 0; m < BTE_COUNT(moved); m++) {
            moved[m]->row_start += start;
            moved[m]->columns += start;
            moved[m]->values += start;
        }
    }
    return BTE_OK;
}

static int add_vertices(struct builder *b, struct bte_error *err)
{
    const struct bte_space *space = b->diffusion->boundary->space;
    struct bte_cell_level *level = &b->hierarchy->cells;
    BTE_SCOPED bool *seams = NULL;
    BTE_ALLOCATE(seams, bte_n_sides(space->mesh), err);
    BTE_TRY(bte_add_vertices(b->diffusion, level, seams, b->pack, err));
    find_runs(space, level);
    return bte_contract(b->diffusion, level, b->pack, seams, &b->vertices, err);
}

int bte_build_hierarchy(const struct bte_diffusion *diffusion, struct bte_cycle_plan plan,
                        struct bte_hierarchy *hierarchy, struct bte_pack *pack, struct bte_error *err)
{
    *hierarchy = (struct bte_hierarchy){
        .cells = {diffusion->boundary->space->n_dofs, .is_smoothed = plan.smooths_cells},
        .n_groups = plan.n_groups};
    __attribute__((cleanup(free_builder))) struct builder b = {diffusion, hierarchy, .pack = pack};
    BTE_TRY(add_vertices(&b, err));
    BTE_TRY(bte_run_side_by_side(add_smoother, add_algebraic_levels, &b, err));
    return join_packs(&b, err);
}

double bte_hierarchy_bytes(struct bte_scheme scheme, double n_cells, double n_dofs,
                           struct bte_cycle_plan plan)
{
    const double n = n_dofs / n_cells, n_columns = n * bte_scheme_faces(scheme);
    const double transfers = n_dofs * (2 * sizeof(int32_t) + sizeof(double)),
                 smoother = n_cells * n_columns * (n * sizeof(float) + sizeof(int32_t)) +
                            n_dofs * (n + 2) * sizeof(double);

    /* All coarse levels have about half as many rows again as there are vertices. */
    const double d = scheme.dimension,
                 cells_per_vertex = scheme.order == 2 && scheme.all_simplices ? 1 + (d - 1) * (d - 1) : 1,
                 row = (6 + 3 * scheme.order * (d - 1) * d) * BTE_MATRIX_ENTRY_BYTES + 5 * sizeof(size_t),
                 group = 3 * sizeof(double) + (plan.n_groups > 1 ? 5.0 : 0) * sizeof(float);
    return transfers + (plan.smooths_cells ? smoother : 0) +
           1.5 * n_cells / cells_per_vertex * (row + plan.n_groups * group);
}
