#include "solver/output/solution.h"

#include <math.h>

#include "base/memory.h"
#include "codelets/sweep/sweep.h"
#include "mesh/vector3.h"

static int gather_bands(struct bte_solution *solution, const struct bte_solver *solver, struct bte_error *err)
{
    const struct bte_transport *t = &solver->problem.transport;
    const size_t first = bte_moments_size(t, BTE_FIELDS, t->n_bands), count = (size_t)t->n_cells * t->n_bands;
    BTE_ALLOCATE(solution->band_temperature, count, err);
    bte_buffer_read(solver->sweeper.moments[BTE_BAND_FIELDS], first, count, solution->band_temperature);
    for (size_t i = 0; i < count; i++)
        solution->band_temperature[i] += solution->temperature[i / t->n_bands];
    return BTE_OK;
}

/* Adds a cell's volume x each band's flux along the total. flux is [dimension][band]. */
static void add_band_heat(const struct bte_solution *solution, int32_t cell, const double *flux)
{
    const struct bte_model *model = solution->model;
    const double *total = solution->heat_flux[cell], length = bte_length(total);
    double *heat = &solution->band_heat[(size_t)model->material[cell] * model->n_bands];
    for (int k = 0; length > 0 && k < model->mesh->dimension; k++)
        for (int band = 0; band < model->n_bands; band++)
            heat[band] += model->mesh->volume[cell] * *flux++ * total[k] / length;
}

static int gather_band_heat(struct bte_solution *solution, const struct bte_solver *solver,
                            struct bte_error *err)
{
    const struct bte_transport *t = &solver->problem.transport;
    const struct bte_moments layout = bte_moments_layout(t, solver->output_detail);
    const size_t sample_size = (size_t)t->scheme.dimension * t->n_bands;
    BTE_SCOPED double *flux = NULL;
    BTE_ALLOCATE(flux, t->n_sampled_cells * sample_size, err);
    BTE_ALLOCATE(solution->band_heat, (size_t)t->n_materials * t->n_bands, err);
    bte_buffer_read(solver->sweeper.moments[solver->output_detail],
                    layout.by_band + layout.band_flux * t->n_bands, t->n_sampled_cells * sample_size, flux);
    for (int32_t sample = 0; sample < t->n_sampled_cells; sample++)
        add_band_heat(solution, sample * t->sample_stride, flux + sample * sample_size);
    return BTE_OK;
}

int bte_solution_gather(struct bte_solution *solution, const struct bte_solver *solver, struct bte_error *err)
{
    const struct bte_model *model = solution->model;
    const struct bte_transport *t = &solver->problem.transport;
    const size_t dimension = t->scheme.dimension;
    BTE_SCOPED double *flux = NULL;
    BTE_ALLOCATE(flux, t->n_cells * dimension, err);
    BTE_ALLOCATE(solution->dof_temperature, t->n_dofs, err);
    BTE_ALLOCATE(solution->temperature, t->n_cells, err);
    BTE_ALLOCATE(solution->heat_flux, t->n_cells, err);
    bte_buffer_read(solver->sweeper.moments[solver->output_detail],
                    bte_moments_layout(t, solver->output_detail).flux, t->n_cells * dimension, flux);
    bte_buffer_read(solver->unknowns, 0, t->n_dofs, solution->dof_temperature);
    const double level = bte_floating_level(model, solution->dof_temperature);
    for (int32_t dof = 0; dof < t->n_dofs; dof++)
        solution->dof_temperature[dof] -= level;
    if (bte_is_transient(&model->spec)) {
        BTE_ALLOCATE(solution->dof_energy, t->n_dofs, err);
        bte_read_energy_temperature(solver, solution->dof_temperature, solution->dof_energy);
    }

    for (int32_t cell = 0; cell < t->n_cells; cell++) {
        solution->temperature[cell] =
            model->reference_temperature + bte_cell_mean(&model->space, solution->dof_temperature, cell);
        for (size_t k = 0; k < dimension; k++)
            solution->heat_flux[cell][k] = flux[cell * dimension + k];
    }
    BTE_TRY(bte_read_face_heat(solver, &solution->face_heat, err));
    BTE_TRY(bte_measure_contacts(solution, err));
    if (t->n_sampled_cells > 0)
        BTE_TRY(gather_band_heat(solution, solver, err));
    return solver->output_detail == BTE_BAND_FIELDS ? gather_bands(solution, solver, err) : BTE_OK;
}

int bte_report_run(struct bte_run_report *run, const struct bte_solver *solver, struct bte_error *err)
{
    const struct bte_runtime *runtime = solver->runtime;
    const struct bte_tiling *tiling = &solver->sweeper.tiling;
    run->n_ranks = bte_n_ranks(runtime->ranks);
    run->n_cpus = runtime->n_cpus;
    run->n_gpus = runtime->n_gpus;
    run->policy = runtime->policy;
    run->simd = bte_sweep_simd();
    run->exchange = bte_exchange_names[bte_exchange_kind(runtime->exchange)];
    run->collective = bte_collective_names[solver->exchanger.collective];
    run->split = bte_split_names[solver->share.split];
    run->tile_bands = tiling->bands;
    for (const struct bte_section *s = tiling->sections; s < tiling->sections + BTE_N_SECTIONS; s++)
        run->tile_directions = BTE_MAX(run->tile_directions, s->beams * s->polar);
    run->cpu_directions = solver->sweeper.balancer.cpu_beams * solver->problem.transport.n_polar;
    run->restart = solver->restart;
    run->n_dofs = solver->problem.transport.n_dofs;
    run->vector_bytes = solver->vectors.size * sizeof(double);
    run->hierarchy_bytes = solver->hierarchy_pack.size;
    bte_count_bicgstab(&solver->sweeper, run->bicgstab);
    bte_ranks_sum(runtime->ranks, run->bicgstab, BTE_BICGSTAB_N_COUNTS);
    bte_take_task_counts(run->tasks);
    bte_ranks_sum(runtime->ranks, &run->tasks[0][0], sizeof run->tasks / sizeof(double));
    return bte_usage_take(runtime->ranks, &run->usage, err);
}

void bte_solution_free(struct bte_solution *solution)
{
    free(solution->convergence.records);
    free(solution->run.usage.workers);
    free(solution->trace.table);
    free(solution->trace.graph);
    free(solution->dof_temperature);
    free(solution->dof_energy);
    free(solution->series.values);
    free(solution->series.frame_times);
    free(solution->temperature);
    free(solution->heat_flux);
    free(solution->band_temperature);
    free(solution->band_heat);
    free(solution->face_heat);
    free(solution->contacts);
}

/* Whether a face lies in the bounding box's lower (0) or upper (1) plane across an axis. */
static bool lies_in_plane(const struct bte_mesh *mesh, int32_t side, int axis, int end)
{
    double centre[3];
    bte_side_centre(mesh, side, centre);
    return fabs(centre[axis] - (end ? mesh->upper : mesh->lower)[axis]) <=
           1e-9 * (mesh->upper[axis] - mesh->lower[axis]);
}

static bool conductivity_along(const struct bte_solution *solution, int axis, double *conductivity)
{
    const struct bte_model *model = solution->model;
    const struct bte_mesh *mesh = model->mesh;
    double temperature[2] = {NAN, NAN}, heat[2] = {0, 0};
    for (int32_t f = 0; f < model->boundary.n_faces; f++) {
        const struct bte_wall_face *face = &model->boundary.faces[f];
        double value = 0;
        if (face->wall->value && !bte_formula_is_constant(face->wall->value, &value))
            return false;
        if (face->wall->type != BTE_ISOTHERMAL) {
            if (value != 0)
                return false;
            continue;
        }
        const int end = lies_in_plane(mesh, face->side, axis, 1);
        if (!lies_in_plane(mesh, face->side, axis, end) || fabs(temperature[end] - value) > 0)
            return false;
        temperature[end] = value;
        heat[end] += solution->face_heat[f];
    }

    *conductivity = (heat[1] - heat[0]) / 2 / (temperature[0] - temperature[1]);
    for (int k = 0; k < mesh->dimension; k++)
        *conductivity *= pow(mesh->upper[k] - mesh->lower[k], k == axis ? 1 : -1);
    return isfinite(*conductivity);
}

/* Along the gradient g that the jumps impose: the sum of jump x heat is k g^2 x the cell's volume. */
static bool periodic_conductivity(const struct bte_solution *solution, double *conductivity)
{
    const struct bte_boundary *boundary = &solution->model->boundary;
    double sum = 0;
    for (int32_t f = 0; f < boundary->n_faces; f++) {
        const struct bte_wall *wall = boundary->faces[f].wall;
        double value = 0;
        if (wall->type == BTE_ISOTHERMAL || (wall->value && !bte_formula_is_constant(wall->value, &value)) ||
            value != 0)
            return false;
        sum -= boundary->faces[f].jump * solution->face_heat[f] / 2; /* each pair comes twice */
    }
    *conductivity =
        sum / bte_dot(boundary->gradient, boundary->gradient) / bte_period_volume(solution->model);
    return isfinite(*conductivity);
}

bool bte_effective_conductivity(const struct bte_solution *solution, double *conductivity)
{
    const struct bte_model *model = solution->model;
    if (model->heating + model->cooling > 0 || bte_is_transient(&model->spec))
        return false;
    if (bte_length(model->boundary.gradient) > 0)
        return periodic_conductivity(solution, conductivity);
    for (int axis = 0; axis < model->mesh->dimension; axis++)
        if (conductivity_along(solution, axis, conductivity))
            return true;
    return false;
}
