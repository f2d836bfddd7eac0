#include "solver/output/snapshot.h"

#include <assert.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"

const char *const bte_field_names[BTE_N_FIELDS + 1] = {[BTE_CENTRE_FIELD] = "centre",
                                                       [BTE_VOLUME_FIELD] = "volume",
                                                       [BTE_TEMPERATURE_FIELD] = "temperature",
                                                       [BTE_ENERGY_FIELD] = "energy_temperature",
                                                       [BTE_FLUX_FIELD] = "heat_flux",
                                                       [BTE_BAND_FIELD] = "band_temperature",
                                                       [BTE_VERTEX_FIELD] = "vertex_temperature",
                                                       [BTE_CONVERGENCE_FIELD] = "convergence",
                                                       [BTE_PROBE_FIELD] = "probes"};

static int make_field(struct bte_field *field, size_t n_rows, size_t n_columns, struct bte_error *err)
{
    *field = (struct bte_field){n_rows, n_columns, NULL};
    if (n_rows > 0)
        BTE_ALLOCATE(field->values, n_rows * n_columns, err);
    return BTE_OK;
}

/* For smooth pictures: the mean of what the cells around a vertex hold there. */
static int average_at_vertices(struct bte_field *field, const struct bte_model *model, const double *rise,
                               struct bte_error *err)
{
    const struct bte_mesh *mesh = model->mesh;
    BTE_SCOPED int32_t *n_cells = NULL;
    BTE_ALLOCATE(n_cells, mesh->n_vertices, err);
    BTE_TRY(make_field(field, mesh->n_vertices, 1, err));
    assert(field->values);
    for (int32_t cell = 0; cell < mesh->n_cells; cell++)
        for (int i = 0; i < bte_cell_shape(mesh, cell)->n_vertices; i++) {
            const int32_t vertex = bte_cell_vertices(mesh, cell)[i];
            field->values[vertex] +=
                rise[model->space.first_dof[cell] + i % bte_cell_n_dofs(&model->space, cell)];
            n_cells[vertex]++;
        }
    for (int32_t vertex = 0; vertex < mesh->n_vertices; vertex++)
        field->values[vertex] =
            model->loads.reference_temperature + field->values[vertex] / BTE_MAX(n_cells[vertex], 1);
    return BTE_OK;
}

static int average_in_cells(struct bte_field *field, const struct bte_model *model, const double *rise,
                            struct bte_error *err)
{
    BTE_TRY(make_field(field, rise ? model->mesh->n_cells : 0, 1, err));
    for (size_t cell = 0; cell < field->n_rows; cell++)
        field->values[model->mesh->input_order[cell]] =
            model->loads.reference_temperature + bte_cell_mean(&model->space, rise, (int32_t)cell);
    return BTE_OK;
}

struct reordering {
    const int32_t *rows; /* [cell] */
    const double *values;
    const struct bte_field *field;
};

static int copy_row(void *reordering, int32_t cell, struct bte_error *err)
{
    (void)err;
    const struct reordering *r = reordering;
    const size_t width = r->field->n_columns;
    memcpy(r->field->values + r->rows[cell] * width, r->values + cell * width, width * sizeof *r->values);
    return BTE_OK;
}

static int reorder(struct bte_field *field, const struct bte_mesh *mesh, const double *values, size_t width,
                   struct bte_error *err)
{
    BTE_TRY(make_field(field, values ? mesh->n_cells : 0, width, err));
    return bte_parallel_for(copy_row, &(struct reordering){mesh->input_order, values, field},
                            (int32_t)field->n_rows, BTE_LIGHT_GRAIN, err);
}

static int copy_fields(struct bte_field fields[], const struct bte_solution *solution, struct bte_error *err)
{
    const struct bte_model *model = solution->model;
    BTE_TRY(average_at_vertices(&fields[BTE_VERTEX_FIELD], model, solution->dof_temperature, err));
    BTE_TRY(average_in_cells(&fields[BTE_ENERGY_FIELD], model, solution->dof_energy, err));
    BTE_TRY(reorder(&fields[BTE_TEMPERATURE_FIELD], model->mesh, solution->temperature, 1, err));
    BTE_TRY(reorder(&fields[BTE_FLUX_FIELD], model->mesh, solution->heat_flux[0], 3, err));
    return reorder(&fields[BTE_BAND_FIELD], model->mesh, solution->band_temperature, model->media.n_bands,
                   err);
}

static int copy_sweeps(struct bte_field *field, const struct bte_convergence *convergence,
                       struct bte_error *err)
{
    BTE_TRY(make_field(field, convergence->n_sweeps, 3, err));
    for (size_t sweep = 0; sweep < field->n_rows; sweep++) {
        const struct bte_sweep_record *record = &convergence->records[sweep];
        const double row[] = {(double)sweep + 1, record->residual, record->seconds};
        memcpy(field->values + sweep * field->n_columns, row, sizeof row);
    }
    return BTE_OK;
}

/* The series' first row is the start, which no step has led to. */
static int copy_steps(struct bte_field *field, const struct bte_solution *solution, struct bte_error *err)
{
    const size_t row_size = bte_row_size(solution->model);
    BTE_TRY(make_field(field, BTE_MAX(solution->series.n_values / row_size, 1) - 1, 4, err));
    for (size_t step = 0; step < field->n_rows; step++) {
        const double *entry = solution->series.values + (step + 1) * row_size;
        const double row[] = {entry[BTE_ROW_SWEEPS], entry[BTE_ROW_RESIDUAL], entry[BTE_ROW_SECONDS],
                              entry[BTE_ROW_TIME]};
        memcpy(field->values + step * field->n_columns, row, sizeof row);
    }
    return BTE_OK;
}

int bte_copy_probes(struct bte_snapshot *snapshot, const struct bte_solution *solution, struct bte_error *err)
{
    const struct bte_case *spec = solution->model->spec;
    BTE_ALLOCATE(snapshot->probe_names, spec->n_probes, err);
    for (int p = 0; p < spec->n_probes; p++)
        BTE_TRY(
            bte_format(&snapshot->probe_names[snapshot->n_probes++], err, "%s", spec->probes[p].name.text));

    struct bte_field *field = &snapshot->fields[BTE_PROBE_FIELD];
    const size_t row_size = bte_row_size(solution->model), n_readings = row_size - BTE_ROW_PROBES;
    BTE_TRY(make_field(field, solution->series.n_values / row_size, 1 + n_readings, err));
    for (size_t row = 0; row < field->n_rows; row++) {
        const double *entry = solution->series.values + row * row_size;
        field->values[row * field->n_columns] = entry[BTE_ROW_TIME];
        memcpy(&field->values[row * field->n_columns + 1], entry + BTE_ROW_PROBES,
               n_readings * sizeof *entry);
    }
    return BTE_OK;
}

int bte_take_snapshot(struct bte_snapshot *snapshot, struct bte_solution *solution, struct bte_error *err)
{
    const struct bte_model *model = solution->model;
    struct bte_field *fields = snapshot->fields;
    BTE_SWAP(snapshot->trace, solution->trace);
    BTE_TRY(copy_fields(fields, solution, err));
    bte_solution_free_fields(solution);

    BTE_TRY(bte_grid_init(&snapshot->grid, model, err));
    BTE_TRY(make_field(&fields[BTE_CENTRE_FIELD], model->mesh->n_cells, 3, err));
    BTE_TRY(make_field(&fields[BTE_VOLUME_FIELD], model->mesh->n_cells, 1, err));
    bte_measure_cells(model->mesh, fields[BTE_CENTRE_FIELD].values, fields[BTE_VOLUME_FIELD].values);

    snapshot->is_transient = bte_is_transient(model->spec);
    if (!snapshot->is_transient)
        return copy_sweeps(&fields[BTE_CONVERGENCE_FIELD], &solution->convergence, err);
    BTE_TRY(copy_steps(&fields[BTE_CONVERGENCE_FIELD], solution, err));
    return bte_copy_probes(snapshot, solution, err);
}

void bte_snapshot_free(struct bte_snapshot *snapshot)
{
    bte_grid_free(&snapshot->grid);
    for (int f = 0; f < BTE_N_FIELDS; f++)
        free(snapshot->fields[f].values);
    for (int p = 0; p < snapshot->n_probes; p++)
        free(snapshot->probe_names[p]);
    free(snapshot->probe_names);
    free(snapshot->trace.table);
    free(snapshot->trace.graph);
}
