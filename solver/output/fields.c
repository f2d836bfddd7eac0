#include "solver/output/fields.h"

#include <string.h>

#include "base/memory.h"

static int copy_cells(const struct bte_mesh *mesh, const char *name, const void *values, size_t n_columns,
                      struct bte_field *field, struct bte_error *err)
{
    *field = (struct bte_field){name, mesh->n_cells, n_columns, NULL};
    if (!values)
        return BTE_OK;
    BTE_ALLOCATE(field->values, field->n_rows * n_columns, err);
    for (int32_t cell = 0; cell < mesh->n_cells; cell++)
        memcpy(field->values + mesh->input_order[cell] * n_columns, (const double *)values + cell * n_columns,
               n_columns * sizeof(double));
    return BTE_OK;
}

static int copy_probes(const struct bte_solution *solution, struct bte_field *field, struct bte_error *err)
{
    const size_t row_size = bte_row_size(solution->model), n_readings = row_size - BTE_ROW_PROBES;
    *field = (struct bte_field){"probes", solution->series.n_values / row_size, 1 + n_readings, NULL};
    if (field->n_rows > 0)
        BTE_ALLOCATE(field->values, field->n_rows * field->n_columns, err);
    for (size_t row = 0; row < field->n_rows; row++) {
        const double *entry = solution->series.values + row * row_size;
        field->values[row * field->n_columns] = entry[BTE_ROW_TIME];
        memcpy(&field->values[row * field->n_columns + 1], entry + BTE_ROW_PROBES,
               n_readings * sizeof *entry);
    }
    return BTE_OK;
}

int bte_copy_fields(const struct bte_solution *solution, struct bte_field fields[BTE_N_FIELDS],
                    struct bte_error *err)
{
    const struct bte_mesh *mesh = solution->model->mesh;
    BTE_SCOPED double(*centres)[3] = NULL;
    BTE_ALLOCATE(centres, mesh->n_cells, err);
    for (int32_t cell = 0; cell < mesh->n_cells; cell++)
        bte_cell_centre(mesh, cell, centres[cell]);
    BTE_TRY(copy_cells(mesh, "centre", centres, 3, fields++, err));
    BTE_TRY(copy_cells(mesh, "volume", mesh->volume, 1, fields++, err));
    BTE_TRY(copy_cells(mesh, "temperature", solution->temperature, 1, fields++, err));
    BTE_TRY(copy_cells(mesh, "heat_flux", solution->heat_flux, 3, fields++, err));
    BTE_TRY(copy_cells(mesh, "band_temperature", solution->band_temperature, solution->model->media.n_bands,
                       fields++, err));
    return copy_probes(solution, fields, err);
}
