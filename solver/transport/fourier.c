#include "solver/transport/fourier.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "codelets/common/dense.h"
#include "solver/diffusion/diffusion.h"

struct triplets {
    size_t count;
    struct bte_triplet *items;
};

struct assembly {
    struct bte_diffusion diffusion;
    const struct bte_media *media;
    int32_t *first_row; /* [cell] among the dofs' outflows */
    struct bte_outflow *dofs;
    struct bte_matrix dofs_by_temperature;
    int32_t n_faces;
    struct bte_outflow *faces;
    struct triplets dofs_by_load, faces_by_temperature, faces_by_load;
};

/* The lattice task gives it its heat. */
static bool meets_phonons(const struct bte_boundary *boundary, const struct bte_wall_face *face)
{
    return face->partner_side != BTE_NONE && bte_wall_at(boundary, face->partner_side)->is_swept;
}

static void invert_mass(const struct bte_space *space, int32_t cell, double *inverse)
{
    bte_cell_mass(space, cell, inverse);
    bte_invert_dense(inverse, bte_cell_n_dofs(space, cell));
}

/* Turns the W of a cell's n rows into W/m^3. */
static void divide_by_mass(const double *inverse, int n, double block[BTE_MAX_DOFS][BTE_MAX_DOFS])
{
    double product[BTE_MAX_DOFS][BTE_MAX_DOFS] = {0};
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < BTE_MAX_DOFS; j++)
                product[i][j] += inverse[i * n + k] * block[k][j];
    memcpy(block, product, sizeof product);
}

static int assemble_cell(void *context, int32_t cell, struct bte_error *err)
{
    (void)err;
    const struct assembly *a = context;
    const struct bte_space *space = a->diffusion.boundary->space;
    if (bte_is_swept(a->media, cell))
        return BTE_OK;
    const int n = bte_cell_n_dofs(space, cell);
    double inverse[BTE_MAX_DOFS * BTE_MAX_DOFS];
    struct bte_diffusion_rows rows;
    invert_mass(space, cell, inverse);
    bte_diffusion_rows(&a->diffusion, cell, &rows);
    divide_by_mass(inverse, n, rows.own);
    for (int face = 0; face < space->mesh->max_faces; face++)
        divide_by_mass(inverse, n, rows.across[face]);
    bte_put_diffusion_rows(a->diffusion.boundary, cell, &rows, &a->dofs_by_temperature, a->first_row[cell]);
    for (int i = 0; i < n; i++)
        a->dofs[a->first_row[cell] + i] =
            (struct bte_outflow){space->first_dof[cell] + i, BTE_NONE,
                                 .heat_capacity = bte_cell_material(a->media, cell)->bulk.heat_capacity};
    return BTE_OK;
}

static int add_entry(struct triplets *list, int32_t row, int32_t column, double value, struct bte_error *err)
{
    if (value != 0)
        BTE_APPEND(list->items, list->count, ((struct bte_triplet){row, column, value}), err);
    return BTE_OK;
}

/* The basis functions add up to 1, so a face's heat is the sum of its rows. */
static double sum_column(double block[BTE_MAX_DOFS][BTE_MAX_DOFS], int column)
{
    double sum = 0;
    for (int i = 0; i < BTE_MAX_DOFS; i++)
        sum += block[i][column];
    return sum;
}

static int add_face_columns(struct assembly *a, int32_t cell, double block[BTE_MAX_DOFS][BTE_MAX_DOFS],
                            struct bte_error *err)
{
    const struct bte_space *space = a->diffusion.boundary->space;
    for (int j = 0; cell != BTE_NO_CELL && j < bte_cell_n_dofs(space, cell); j++)
        BTE_TRY(add_entry(&a->faces_by_temperature, a->n_faces, space->first_dof[cell] + j,
                          sum_column(block, j), err));
    return BTE_OK;
}

/* Adds the face's own outflow, and what its loads give its cell's. */
static int add_face(struct assembly *a, const struct bte_wall_face *face, struct bte_error *err)
{
    const struct bte_boundary *boundary = a->diffusion.boundary;
    const struct bte_space *space = boundary->space;
    const int32_t cell = bte_side_cell(space->mesh, face->side), first_dof = space->first_dof[cell];
    const int n = bte_cell_n_dofs(space, cell);
    struct bte_diffusion_rows rows = {0};
    double by_load[BTE_MAX_DOFS][BTE_MAX_DOFS] = {0}, inverse[BTE_MAX_DOFS * BTE_MAX_DOFS];
    bte_add_diffusion_face(&a->diffusion, face->side, &rows, by_load);
    BTE_TRY(add_face_columns(a, cell, rows.own, err));
    BTE_TRY(add_face_columns(a, bte_cell_beyond(boundary, face->side),
                             rows.across[bte_side_face(space->mesh, face->side)], err));

    struct bte_outflow outflow = {boundary->bdofs[face->first_bdof].dof, face->first_bdof, .to_sinks = 0};
    for (int32_t p = face->first_bdof; p < face->end_bdof; p++) {
        const double heat = sum_column(by_load, boundary->bdofs[p].dof - first_dof);
        BTE_TRY(add_entry(&a->faces_by_load, a->n_faces, p, heat, err));
        outflow.to_sinks += face->is_sink * heat;
    }
    BTE_APPEND(a->faces, a->n_faces, outflow, err);

    invert_mass(space, cell, inverse);
    divide_by_mass(inverse, n, by_load);
    for (int32_t row = a->first_row[cell], i = 0; i < n; i++, row++)
        for (int32_t p = face->first_bdof; p < face->end_bdof; p++) {
            const double density = by_load[i][boundary->bdofs[p].dof - first_dof];
            BTE_TRY(add_entry(&a->dofs_by_load, row, p, density, err));
            a->dofs[row].to_sinks += face->is_sink * density;
        }
    return BTE_OK;
}

static int assemble_cells(struct assembly *a, struct bte_outflows *dofs, struct bte_pack *pack,
                          struct bte_error *err)
{
    const struct bte_boundary *boundary = a->diffusion.boundary;
    const struct bte_space *space = boundary->space;
    int32_t n_rows = 0;
    size_t n_entries = 0;
    BTE_ALLOCATE(a->first_row, space->mesh->n_cells + 1, err);
    for (int32_t cell = 0; cell < space->mesh->n_cells; cell++) {
        const int n = bte_is_swept(a->media, cell) ? 0 : bte_cell_n_dofs(space, cell);
        a->first_row[cell + 1] = n_rows += n;
        n_entries += n * bte_diffusion_row_length(boundary, cell);
    }
    BTE_TRY(bte_pack_add(pack, NULL, n_rows * sizeof *a->dofs, &dofs->rows, err));
    BTE_TRY(bte_reserve_matrix(pack, n_rows, n_entries, &dofs->by_temperature, err));
    a->dofs = BTE_PACKED(struct bte_outflow, pack->bytes, dofs->rows);
    a->dofs_by_temperature = bte_unpack_matrix(pack, &dofs->by_temperature);
    size_t *row_start = a->dofs_by_temperature.row_start;
    for (int32_t cell = 0; cell < space->mesh->n_cells; cell++)
        for (int32_t row = a->first_row[cell]; row < a->first_row[cell + 1]; row++)
            row_start[row + 1] = row_start[row] + bte_diffusion_row_length(boundary, cell);
    return bte_parallel_for(assemble_cell, a, space->mesh->n_cells, bte_grain(4), err);
}

static int assemble(struct assembly *a, struct bte_fourier *fourier, struct bte_pack *pack,
                    struct bte_error *err)
{
    const struct bte_boundary *boundary = a->diffusion.boundary;
    BTE_TRY(assemble_cells(a, &fourier->dofs, pack, err));
    for (int32_t f = boundary->n_swept_faces; f < boundary->n_faces; f++)
        if (!meets_phonons(boundary, &boundary->faces[f]))
            BTE_TRY(add_face(a, &boundary->faces[f], err));
    BTE_TRY(bte_pack_triplets(pack, fourier->dofs.by_temperature.n_rows, a->dofs_by_load.items,
                              a->dofs_by_load.count, &fourier->dofs.by_load, err));
    BTE_TRY(bte_pack_triplets(pack, a->n_faces, a->faces_by_temperature.items, a->faces_by_temperature.count,
                              &fourier->faces.by_temperature, err));
    BTE_TRY(bte_pack_triplets(pack, a->n_faces, a->faces_by_load.items, a->faces_by_load.count,
                              &fourier->faces.by_load, err));
    return bte_pack_add(pack, a->faces, a->n_faces * sizeof *a->faces, &fourier->faces.rows, err);
}

int bte_pack_fourier(struct bte_problem *problem, const struct bte_boundary *boundary,
                     const struct bte_media *media, struct bte_error *err)
{
    if (boundary->n_swept_cells == boundary->space->mesh->n_cells)
        return BTE_OK;
    struct bte_diffusion_medium solids[BTE_MAX_MATERIALS] = {0};
    for (int m = 0; m < media->n_materials; m++)
        memcpy(solids[m].conductivity, media->materials[m].conductivity, sizeof solids[m].conductivity);
    BTE_SCOPED struct bte_diffusion_face *faces = NULL;
    BTE_ALLOCATE(faces, boundary->n_faces, err);
    for (int32_t f = boundary->n_swept_faces; f < boundary->n_faces; f++)
        faces[f].conductance =
            meets_phonons(boundary, &boundary->faces[f]) ? 0 : 1 / boundary->faces[f].resistance;

    struct assembly a = {{boundary, solids, media->material_of, faces, BTE_NO_CELL, 0}, .media = media};
    const int status = assemble(&a, &problem->fourier, &problem->fourier_pack, err);
    free(a.first_row);
    free(a.faces);
    free(a.dofs_by_load.items);
    free(a.faces_by_temperature.items);
    free(a.faces_by_load.items);
    return status;
}

double bte_fourier_bytes(const struct bte_transport *t)
{
    const double row_length = (double)t->n_dofs / t->n_cells * (1 + bte_scheme_faces(t->scheme));
    return (t->n_dofs - t->n_swept_dofs) *
           (BTE_MATRIX_ENTRY_BYTES * row_length + sizeof(struct bte_outflow) + 2 * sizeof(size_t));
}
