#include "solver/model/space.h"

#include "base/memory.h"
#include "base/parallel.h"

static int share_cell(void *any_space, int32_t cell, struct bte_error *err)
{
    (void)err;
    const struct bte_space *space = any_space;
    double *share = &space->dof_share[space->first_dof[cell]];
    const int n = bte_cell_n_dofs(space, cell);
    if (n <= space->scheme.dimension + 1) {
        for (int i = 0; i < n; i++)
            share[i] = 1.0 / n;
        return BTE_OK;
    }
    struct bte_patch patch;
    bte_cell_patch(space, cell, &patch);
    for (const struct bte_sample *at = patch.samples; at < patch.samples + patch.n_samples; at++)
        for (int i = 0; i < n; i++)
            share[i] += at->measure * at->value[i] / space->mesh->volume[cell];
    return BTE_OK;
}

static struct bte_cell_run start_run(const struct bte_space *space, int32_t cell)
{
    struct bte_cell_run run = {cell, cell, space->first_dof[cell], bte_cell_n_dofs(space, cell)};
    while (run.end_cell < space->mesh->n_cells && bte_cell_n_dofs(space, run.end_cell) == run.n_dofs)
        run.end_cell++;
    return run;
}

int bte_space_init(struct bte_space *space, const struct bte_mesh *mesh, int order, struct bte_error *err)
{
    *space = (struct bte_space){.mesh = mesh,
                                .scheme = {order, mesh->dimension, mesh->all_simplices, mesh->all_bricks}};
    BTE_ALLOCATE(space->first_dof, mesh->n_cells + 1, err);
    for (int32_t cell = 0; cell < mesh->n_cells; cell++) {
        space->n_dofs += order == 1 ? 1 : bte_cell_shape(mesh, cell)->n_vertices;
        space->first_dof[cell + 1] = space->n_dofs;
    }
    struct bte_cell_run *run = space->runs;
    for (int32_t cell = 0; cell < mesh->n_cells; cell = run++->end_cell)
        *run = start_run(space, cell);
    BTE_ALLOCATE(space->dof_share, space->n_dofs, err);
    return bte_parallel_for(share_cell, space, mesh->n_cells, BTE_LIGHT_GRAIN, err);
}

void bte_space_free(struct bte_space *space)
{
    free(space->first_dof);
    free(space->dof_share);
}

int bte_side_dofs(const struct bte_space *space, int32_t side, int dofs[BTE_MAX_FACE_DOFS])
{
    dofs[0] = 0;
    if (space->scheme.order == 1)
        return 1;
    const struct bte_shape_face *outline = bte_side_outline(space->mesh, side);
    for (int j = 0; j < bte_face_size(outline); j++)
        dofs[j] = outline->vertices[j];
    return bte_face_size(outline);
}

void bte_side_match_dofs(const struct bte_space *space, int32_t side, int across[BTE_MAX_DOFS])
{
    across[0] = 0;
    if (space->scheme.order == 2)
        bte_side_match_vertices(space->mesh, side, across);
}

static void finish_patch(const struct bte_space *space, int32_t cell, struct bte_patch *patch)
{
    patch->first_dof = space->first_dof[cell];
    for (int q = 0; space->scheme.order == 1 && q < patch->n_samples; q++)
        patch->samples[q].value[0] = 1;
}

void bte_cell_patch(const struct bte_space *space, int32_t cell, struct bte_patch *patch)
{
    struct bte_element element;
    bte_mesh_element(space->mesh, cell, &element);
    patch->n_samples = bte_element_samples(&element, patch->samples);
    patch->n_dofs = bte_cell_n_dofs(space, cell);
    for (int i = 0; i < patch->n_dofs; i++)
        patch->dofs[i] = i;
    finish_patch(space, cell, patch);
}

void bte_side_patch(const struct bte_space *space, int32_t side, struct bte_patch *patch)
{
    const int32_t cell = bte_side_cell(space->mesh, side);
    struct bte_element element;
    bte_mesh_element(space->mesh, cell, &element);
    patch->n_samples = bte_element_face_samples(&element, bte_side_face(space->mesh, side), patch->samples);
    patch->n_dofs = bte_side_dofs(space, side, patch->dofs);
    finish_patch(space, cell, patch);
}

void bte_patch_mass(const struct bte_patch *patch, double *mass)
{
    const int n = patch->n_dofs;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            mass[i * n + j] = 0;
            for (const struct bte_sample *at = patch->samples; at < patch->samples + patch->n_samples; at++)
                mass[i * n + j] += at->measure * at->value[patch->dofs[i]] * at->value[patch->dofs[j]];
        }
}

/* One dof, or those of a simplex, need no quadrature. */
void bte_cell_mass(const struct bte_space *space, int32_t cell, double *mass)
{
    const int n = bte_cell_n_dofs(space, cell);
    if (n > space->scheme.dimension + 1) {
        struct bte_patch patch;
        bte_cell_patch(space, cell, &patch);
        bte_patch_mass(&patch, mass);
        return;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            mass[i * n + j] = space->mesh->volume[cell] * (1 + (i == j)) / (n * (n + 1));
}

double bte_cell_mean(const struct bte_space *space, const double *field, int32_t cell)
{
    double mean = 0;
    for (int32_t dof = space->first_dof[cell]; dof < space->first_dof[cell + 1]; dof++)
        mean += space->dof_share[dof] * field[dof];
    return mean;
}

double bte_space_mean(const struct bte_space *space, const double *field)
{
    double integral = 0;
    for (int32_t cell = 0; cell < space->mesh->n_cells; cell++)
        integral += space->mesh->volume[cell] * bte_cell_mean(space, field, cell);
    return integral / space->mesh->total_volume;
}

void bte_add_cell_values(const struct bte_space *space, const double *values, double constant, double *field)
{
    for (int32_t cell = 0; cell < space->mesh->n_cells; cell++)
        for (int32_t dof = space->first_dof[cell]; dof < space->first_dof[cell + 1]; dof++)
            field[dof] += values[space->mesh->input_order[cell]] + constant;
}
