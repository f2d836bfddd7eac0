/* A steady run saves its unknowns, its loads and its residuals so far. */
#include "base/memory.h"
#include "solver/output/checkpoint/fields.h"
#include "solver/run/saving.h"
#include "solver/run/starting.h"

struct steady {
    struct bte_run *run;
    struct bte_saved_state saved;
    struct bte_buffer *unknowns; /* those to save */
    double zero;                 /* K, that they are measured from */
};

static int transfer_records(struct bte_checkpoint *file, struct bte_convergence *convergence,
                            struct bte_error *err)
{
    const size_t n_sweeps = bte_checkpoint_count(file, "convergence", 2 * (size_t)convergence->n_sweeps) / 2;
    while ((size_t)convergence->n_sweeps < n_sweeps)
        BTE_APPEND(convergence->records, convergence->n_sweeps, (struct bte_sweep_record){0}, err);
    return bte_checkpoint_array(file, "convergence", (double *)convergence->records, 2 * n_sweeps, err);
}

/* The loads are only for a transient run, which finds the angular field from them. */
static int transfer(void *context, struct bte_checkpoint *file)
{
    const struct steady *s = context;
    const struct bte_solver *solver = s->run->solver;
    BTE_TRY(bte_transfer_vector(file, solver, "", s->unknowns, 0, s->run->err));
    if (file->writes)
        BTE_TRY(bte_transfer_loads(file, solver, solver->model->loads.values, 0, s->run->err));
    return transfer_records(file, &s->run->solution->convergence, s->run->err);
}

static int prepare_to_save(struct steady *s, struct bte_buffer *unknowns)
{
    const struct bte_model *model = s->run->solver->model;
    BTE_SCOPED double *temperature = NULL;
    BTE_ALLOCATE(temperature, model->space.n_dofs, s->run->err);
    bte_read_lattice(s->run->solver, unknowns, temperature);
    s->zero = model->loads.reference_temperature - bte_floating_level(model, temperature);
    s->unknowns = unknowns;
    return BTE_OK;
}

static int save(void *context, struct bte_buffer *unknowns)
{
    struct steady *s = context;
    BTE_TRY(prepare_to_save(s, unknowns));
    return bte_save(s->run, &s->saved, s->zero);
}

static enum bte_request observe(void *context, const struct bte_convergence *convergence)
{
    const struct steady *s = context;
    const struct starbte_progress progress = {convergence->n_sweeps, convergence->residual,
                                              .seconds =
                                                  convergence->records[convergence->n_sweeps - 1].seconds};
    return bte_report_progress(s->run, &progress);
}

/* In a body many free paths wide, a tiny error in the temperature at a wall is a large one in the heat flow.
 * So the energy must balance as well. */
static int find_excess(void *context, double *factor)
{
    const struct bte_run *run = ((const struct steady *)context)->run;
    const struct bte_model *model = run->solver->model;
    const double allowed_imbalance = 50 * model->spec->settings.tolerance;
    BTE_SCOPED double *face_heat = NULL;
    BTE_TRY(bte_read_face_heat(run->solver, &face_heat, run->err));
    *factor = bte_ranks_max(bte_run_ranks(run), bte_energy_imbalance(model, face_heat) / allowed_imbalance);
    return BTE_OK;
}

/* The tolerance stays relative to the residual of a start from nothing, or a good start would save nothing.
 */
static int start_from_result(struct bte_run *run, struct bte_stopping_rule rule)
{
    BTE_SCOPED_CHECKPOINT file = {0};
    bool whole;
    double shift;
    rule.observe = NULL; /* the folder is not yet this run's */
    struct bte_iteration it = bte_solver_iteration(run->solver, rule, &run->solution->convergence, run->err);
    BTE_TRY(bte_measure_first_norm(&it));
    if (run->solution->convergence.converged) /* nothing drives the case */
        return BTE_OK;
    BTE_TRY(bte_open_start(run, &file, &whole, &shift));
    return bte_checkpoint_finish(&file, run->err);
}

int bte_run_steady(struct bte_run *run)
{
    struct bte_solver *solver = run->solver;
    struct bte_solution *solution = run->solution;
    const struct bte_model *model = solver->model;
    const struct bte_settings *settings = &model->spec->settings;
    const struct bte_state_number numbers[] = {{"first_norm", &solution->convergence.first_norm},
                                               {NULL, NULL}};
    struct steady s = {run, {numbers, transfer, &s}, .unknowns = solver->unknowns};
    const struct bte_stopping_rule rule = {settings->tolerance, settings->max_sweeps,  .observe = observe,
                                           .save = save,        .excess = find_excess, .context = &s};
    bool resumed;
    solution->convergence.first_norm = model->gradient.span * sqrt(model->space.n_dofs);
    BTE_TRY(bte_resume(run, &s.saved, &resumed));
    if (!resumed && model->spec->start.folder)
        BTE_TRY(start_from_result(run, rule));
    BTE_TRY(bte_take_over_folder(run, resumed));
    if (run->replaces_start) {
        BTE_TRY(prepare_to_save(&s, solver->unknowns));
        BTE_TRY(bte_save_start(run, &s.saved, s.zero));
    }
    BTE_TRY(bte_iterate(solver, rule, &solution->convergence, run->err));
    BTE_TRY(prepare_to_save(&s, solver->unknowns));
    BTE_TRY(bte_save_last(run, &s.saved, s.zero));

    BTE_TRY(bte_run_agree(run, bte_solution_gather(solution, solver, run->err)));
    solution->source_power = model->loads.heating - model->loads.cooling;
    solution->energy_imbalance = bte_energy_imbalance(model, solution->face_heat);
    return BTE_OK;
}
