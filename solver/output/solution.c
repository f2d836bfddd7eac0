#include "solver/output/solution.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "solver/model/couplings/stretch.h"

static int gather_bands(struct bte_solution *solution, const struct bte_solver *solver, struct bte_error *err)
{
    const struct bte_transport *t = &solver->problem.transport;
    BTE_ALLOCATE(solution->band_temperature, (size_t)t->n_cells * t->n_bands, err);
    BTE_TRY(bte_read_moment(&solver->sweeper, BTE_BAND_DEVIATION, solution->band_temperature, err));
    const double reference = solution->model->loads.reference_temperature;
    for (int32_t cell = 0; cell < t->n_cells; cell++)
        for (int band = 0; band < t->n_bands; band++) {
            double *value = &solution->band_temperature[(size_t)cell * t->n_bands + band];
            *value += solution->temperature[cell];
            if (solver->is_nonlinear && bte_is_swept(&solution->model->media, cell))
                *value = reference + bte_invert_integral(&solver->problem.arrays,
                                                         solution->model->media.material_of[cell],
                                                         BTE_BAND_COLUMNS + band, *value - reference);
        }
    return BTE_OK;
}

/* From its parts along the mesh's axes and the gradient, which lie `stride` apart and lack the stretch. */
static void compose_flux(const struct bte_model *model, int32_t cell, const double *parts, size_t stride,
                         double flux[3])
{
    const int dimension = model->mesh->dimension;
    const double *stretch = bte_cell_material(&model->media, cell)->stretch,
                 *direction = model->gradient.direction;
    const double along = model->gradient.slope > 0
                             ? parts[dimension * stride] / pow(bte_stretch_along(stretch, direction), 2)
                             : 0;
    for (int k = 0; k < 3; k++)
        flux[k] = k < dimension       ? stretch[k] * parts[k * stride]
                  : direction[k] == 0 ? 0
                                      : stretch[k] * stretch[k] * direction[k] * along;
}

/* The mean of -k grad T, which is the reference's k times the gradient of Kirchhoff's transform. */
static void find_fourier_flux(const struct bte_solution *solution, const struct bte_solver *solver,
                              int32_t cell, double flux[3])
{
    const struct bte_model *model = solution->model;
    const double *rise = solution->dof_temperature + model->space.first_dof[cell];
    struct bte_patch patch;
    struct bte_arc arcs[BTE_MAX_DOFS] = {0};
    bte_cell_patch(&model->space, cell, &patch);
    for (int i = 0; solver->is_nonlinear && i < patch.n_dofs; i++)
        arcs[i] = bte_find_arc(&solver->problem.arrays, model->media.material_of[cell], rise[i]);
    for (int k = 0, column = BTE_CONDUCTIVITY_COLUMN; k < 3; k++, column++) {
        double transform[BTE_MAX_DOFS], slope = 0;
        for (int i = 0; i < patch.n_dofs; i++) {
            transform[i] = solver->is_nonlinear ? bte_integral(arcs[i], column) : rise[i];
            slope += model->space.dof_share[patch.first_dof + i] * bte_ratio_on(arcs[i], column) *
                     model->gradient.slope * model->gradient.direction[k];
            for (const struct bte_sample *at = patch.samples; at < patch.samples + patch.n_samples; at++)
                slope += at->measure / model->mesh->volume[cell] * (transform[i] - transform[0]) *
                         at->gradient[i][k];
        }
        flux[k] = 0 - bte_cell_material(&model->media, cell)->conductivity[k] * slope;
    }
}

struct gatherer {
    struct bte_solution *solution;
    const struct bte_solver *solver;
    const double *flux;    /* [cell][axis] as the sweep sums it */
    const double *density; /* [dof] of the last sweep's sources */
};

static int gather_cell(void *gatherer, int32_t cell, struct bte_error *err)
{
    (void)err;
    const struct gatherer *g = gatherer;
    struct bte_solution *solution = g->solution;
    const struct bte_model *model = solution->model;
    solution->temperature[cell] =
        model->loads.reference_temperature + bte_cell_mean(&model->space, solution->dof_temperature, cell);
    solution->power[cell] = model->mesh->volume[cell] * bte_cell_mean(&model->space, g->density, cell);
    if (bte_is_swept(&model->media, cell))
        compose_flux(model, cell, g->flux + (size_t)cell * bte_flux_axes(&g->solver->problem.transport), 1,
                     solution->heat_flux[cell]);
    else
        find_fourier_flux(solution, g->solver, cell, solution->heat_flux[cell]);
    return BTE_OK;
}

static int gather_cells(struct bte_solution *solution, const struct bte_solver *solver, struct bte_error *err)
{
    const struct bte_transport *t = &solver->problem.transport;
    const size_t flux_size = (size_t)t->n_cells * bte_flux_axes(t);
    BTE_SCOPED double *flux = NULL;
    BTE_ALLOCATE(flux, flux_size, err);
    BTE_ALLOCATE(solution->temperature, t->n_cells, err);
    BTE_ALLOCATE(solution->power, t->n_cells, err);
    BTE_ALLOCATE(solution->heat_flux, t->n_cells, err);
    BTE_TRY(bte_read_moment(&solver->sweeper, BTE_FLUX, flux, err));
    return bte_parallel_for(gather_cell, &(struct gatherer){solution, solver, flux, solver->loads},
                            t->n_cells, BTE_LIGHT_GRAIN, err);
}

/* Adds a cell's volume x each band's flux along the total. parts is [axis][band]. */
static void add_band_heat(const struct bte_solution *solution, int32_t cell, const double *parts)
{
    const struct bte_model *model = solution->model;
    const double *total = solution->heat_flux[cell], length = bte_length(total);
    double *heat = &solution->band_heat[(size_t)model->media.material_of[cell] * model->media.n_bands],
           flux[3];
    for (int band = 0; length > 0 && band < model->media.n_bands; band++) {
        compose_flux(model, cell, parts + band, model->media.n_bands, flux);
        heat[band] += model->mesh->volume[cell] * bte_dot(flux, total) / length;
    }
}

static int gather_band_heat(struct bte_solution *solution, const struct bte_solver *solver,
                            struct bte_error *err)
{
    const struct bte_transport *t = &solver->problem.transport;
    const size_t sample_size = (size_t)bte_flux_axes(t) * t->n_bands;
    BTE_SCOPED double *flux = NULL;
    BTE_ALLOCATE(flux, t->n_sampled_cells * sample_size, err);
    BTE_ALLOCATE(solution->band_heat, (size_t)t->n_materials * t->n_bands, err);
    BTE_TRY(bte_read_moment(&solver->sweeper, BTE_BAND_FLUX, flux, err));
    for (int32_t sample = 0; sample < t->n_sampled_cells; sample++)
        add_band_heat(solution, sample * t->sample_stride, flux + sample * sample_size);
    return BTE_OK;
}

int bte_solution_gather(struct bte_solution *solution, const struct bte_solver *solver, struct bte_error *err)
{
    const struct bte_model *model = solution->model;
    const struct bte_transport *t = &solver->problem.transport;
    BTE_ALLOCATE(solution->dof_temperature, t->n_dofs, err);
    BTE_TRY(bte_read_lattice(solver, solver->unknowns, solution->dof_temperature, err));
    const double level = bte_floating_level(model, solution->dof_temperature);
    for (int32_t dof = 0; dof < t->n_dofs; dof++)
        solution->dof_temperature[dof] -= level;
    if (bte_is_transient(model->spec)) {
        BTE_ALLOCATE(solution->dof_energy, t->n_dofs, err);
        BTE_TRY(bte_read_energy(solver, solution->dof_temperature, solution->dof_energy, err));
        BTE_TRY(bte_find_energy_temperature(solver, solution->dof_energy, err));
    }

    BTE_TRY(gather_cells(solution, solver, err));
    BTE_TRY(bte_read_face_heat(solver, &solution->face_heat, err));
    BTE_TRY(bte_measure_contacts(solution, solver, err));
    if (t->n_sampled_cells > 0)
        BTE_TRY(gather_band_heat(solution, solver, err));
    return solver->output_detail == BTE_BAND_FIELDS ? gather_bands(solution, solver, err) : BTE_OK;
}

int bte_report_run(struct bte_run_report *run, const struct bte_solver *solver, struct bte_error *err)
{
    const struct bte_runtime *runtime = solver->runtime;
    const struct bte_transport *t = &solver->problem.transport;
    const struct bte_tiling *tiling = &solver->sweeper.tiling;
    run->quadrature = solver->ordinates.quadrature;
    run->n_ranks = bte_n_ranks(runtime->ranks);
    run->n_cpus = runtime->n_cpus;
    run->n_gpus = runtime->n_gpus;
    run->policy = runtime->policy;
    run->simd = bte_sweep_simd();
    run->exchange = bte_exchange_names[bte_exchange_kind(runtime->exchange)];
    run->collective = bte_collective_names[solver->exchanger.collective];
    run->split = bte_split_names[solver->decomposition.split];
    run->n_parts = solver->problem.partition.n_pieces;
    run->tile_bands = tiling->bands;
    run->tile_directions = tiling->beams * tiling->polar;
    run->cpu_directions = solver->sweeper.handover.is_on_cpus ? t->n_beams * t->n_polar : 0;
    run->restart = solver->basis.restart;
    run->sweep_seconds = solver->sweep_seconds;
    run->n_single_sweeps = solver->n_single_sweeps;
    run->inner = bte_inner_solver(solver->model->spec->settings.linear);
    run->n_dofs = t->n_dofs;
    run->vector_bytes = bte_own_size(&solver->vectors) * sizeof(double);
    run->hierarchy_bytes = bte_preconditioner_bytes(&solver->preconditioner);
    bte_add_inner_counts(&solver->sweeper, run->inner_counts);
    bte_ranks_sum(runtime->ranks, run->inner_counts, BTE_N_INNER_COUNTS);
    bte_take_task_counts(run->tasks);
    bte_ranks_sum(runtime->ranks, &run->tasks[0][0], sizeof run->tasks / sizeof(double));
    return bte_usage_take(runtime->ranks, &run->usage, err);
}

void bte_solution_free_fields(struct bte_solution *solution)
{
    double **const fields[] = {&solution->dof_temperature, &solution->dof_energy, &solution->temperature,
                               &solution->power, &solution->band_temperature};
    for (int f = 0; f < BTE_COUNT(fields); f++) {
        free(*fields[f]);
        *fields[f] = NULL;
    }
    free(solution->heat_flux);
    solution->heat_flux = NULL;
}

void bte_solution_free(struct bte_solution *solution)
{
    bte_solution_free_fields(solution);
    free(solution->convergence.records);
    free(solution->run.usage.workers);
    free(solution->trace.table);
    free(solution->trace.graph);
    free(solution->series.values);
    free(solution->series.frame_times);
    free(solution->band_heat);
    free(solution->face_heat);
    free(solution->contacts);
}
