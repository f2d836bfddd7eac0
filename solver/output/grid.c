#include "solver/output/grid.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"

/* VTK orders vertices as Gmsh does: since its version 9.7, also those of a prism. */
static int list_cells(struct bte_grid *grid, const struct bte_mesh *mesh, struct bte_error *err)
{
    static const uint8_t vtk_types[BTE_N_SHAPES] = {
        [BTE_SEGMENT] = 3,     [BTE_TRIANGLE] = 5, [BTE_QUADRILATERAL] = 9, [BTE_TETRAHEDRON] = 10,
        [BTE_HEXAHEDRON] = 12, [BTE_PRISM] = 13,   [BTE_PYRAMID] = 14};
    BTE_ALLOCATE(grid->types, mesh->n_cells, err);
    BTE_ALLOCATE(grid->ends, mesh->n_cells, err);
    for (int32_t cell = 0; cell < mesh->n_cells; cell++) {
        grid->types[mesh->input_order[cell]] = vtk_types[mesh->kind[cell]];
        grid->ends[mesh->input_order[cell]] = bte_cell_shape(mesh, cell)->n_vertices;
    }
    for (int32_t row = 1; row < mesh->n_cells; row++)
        grid->ends[row] += grid->ends[row - 1];

    BTE_ALLOCATE(grid->connectivity, grid->ends[mesh->n_cells - 1], err);
    for (int32_t cell = 0; cell < mesh->n_cells; cell++) {
        const int count = bte_cell_shape(mesh, cell)->n_vertices;
        memcpy(grid->connectivity + grid->ends[mesh->input_order[cell]] - count,
               bte_cell_vertices(mesh, cell), count * sizeof *grid->connectivity);
    }
    return BTE_OK;
}

/* A cell in several regions shows the smallest, which says most about it. */
static int number_regions(struct bte_grid *grid, const struct bte_mesh *mesh, struct bte_error *err)
{
    const struct bte_groups *regions = &mesh->regions;
    BTE_SCOPED int32_t *sizes = NULL;
    BTE_ALLOCATE(sizes, mesh->n_cells, err);
    BTE_ALLOCATE(grid->regions, mesh->n_cells, err);
    for (const struct bte_group *region = regions->items; region < regions->items + regions->count; region++)
        for (const int32_t *cell = region->members; cell < region->members + region->n_members; cell++)
            if (sizes[*cell] == 0 || region->n_members < sizes[*cell]) {
                grid->regions[mesh->input_order[*cell]] = region->number;
                sizes[*cell] = region->n_members;
            }
    return BTE_OK;
}

int bte_grid_init(struct bte_grid *grid, const struct bte_model *model, struct bte_error *err)
{
    const struct bte_mesh *mesh = model->mesh;
    *grid = (struct bte_grid){.n_vertices = mesh->n_vertices, .n_cells = mesh->n_cells};
    BTE_DUPLICATE(grid->vertices, mesh->vertices, mesh->n_vertices, err);
    BTE_TRY(number_regions(grid, mesh, err));
    BTE_TRY(list_cells(grid, mesh, err));
    if (model->media.n_materials == 1)
        return BTE_OK;
    BTE_ALLOCATE(grid->materials, mesh->n_cells, err);
    for (int32_t cell = 0; cell < mesh->n_cells; cell++)
        grid->materials[mesh->input_order[cell]] = model->media.material_of[cell];
    return BTE_OK;
}

void bte_grid_free(struct bte_grid *grid)
{
    free(grid->vertices);
    free(grid->connectivity);
    free(grid->ends);
    free(grid->types);
    free(grid->regions);
    free(grid->materials);
}

struct measures {
    const struct bte_mesh *mesh;
    double *centres, *volumes;
};

static int measure_cell(void *measures, int32_t cell, struct bte_error *err)
{
    (void)err;
    const struct measures *m = measures;
    const size_t row = m->mesh->input_order[cell];
    if (m->centres)
        bte_cell_centre(m->mesh, cell, m->centres + 3 * row);
    if (m->volumes)
        m->volumes[row] = m->mesh->volume[cell];
    return BTE_OK;
}

void bte_measure_cells(const struct bte_mesh *mesh, double *centres, double *volumes)
{
    (void)bte_parallel_for(measure_cell, &(struct measures){mesh, centres, volumes}, mesh->n_cells,
                           BTE_LIGHT_GRAIN, &(struct bte_error){0});
}
