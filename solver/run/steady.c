/* A steady run keeps its unknowns, its sources and its residuals so far. */
#include "base/memory.h"
#include "solver/output/checkpoint/fields.h"
#include "solver/run/saving.h"

struct steady {
    struct bte_run *run;
    struct bte_keeper keeper;
    struct bte_buffer *unknowns; /* those to keep */
    double n_sweeps;
};

/* The sources let a transient run find the angular field again. */
static int transfer(void *context, struct bte_checkpoint *file)
{
    const struct steady *s = context;
    const struct bte_model *model = s->run->solver->model;
    struct bte_convergence *convergence = &s->run->solution->convergence;
    const size_t n_sources = (size_t)model->space.n_dofs + model->boundary.n_bdofs;
    BTE_SCOPED double *skipped = NULL;
    if (!file->writes)
        BTE_ALLOCATE(skipped, n_sources, s->run->err);
    BTE_TRY(bte_transfer_vector(file, s->run->solver, s->unknowns, 0, s->run->err));
    bte_checkpoint_transfer(file, file->writes ? model->sources : skipped, n_sources);
    BTE_TRY(bte_checkpoint_check_count(file, s->n_sweeps, s->run->err));
    while (convergence->n_sweeps < s->n_sweeps)
        BTE_APPEND(convergence->records, convergence->n_sweeps, (struct bte_sweep_record){0}, s->run->err);
    bte_checkpoint_transfer(file, (double *)convergence->records,
                            convergence->n_sweeps * sizeof *convergence->records / sizeof(double));
    return BTE_OK;
}

static int prepare_to_keep(struct steady *s, struct bte_buffer *unknowns, double *zero)
{
    const struct bte_model *model = s->run->solver->model;
    BTE_SCOPED double *temperature = NULL;
    BTE_ALLOCATE(temperature, model->space.n_dofs, s->run->err);
    bte_buffer_read(unknowns, 0, model->space.n_dofs, temperature);
    *zero = model->reference_temperature - bte_floating_level(model, temperature);
    s->unknowns = unknowns;
    s->n_sweeps = s->run->solution->convergence.n_sweeps;
    return BTE_OK;
}

static int save(void *context, struct bte_buffer *unknowns)
{
    struct steady *s = context;
    double zero;
    BTE_TRY(prepare_to_keep(s, unknowns, &zero));
    return bte_save(s->run, &s->keeper, zero);
}

static enum bte_wish observe(void *context, const struct bte_convergence *convergence)
{
    const struct steady *s = context;
    return bte_consult(s->run, &(struct starbte_progress){
                                   .sweeps = convergence->n_sweeps,
                                   .residual = convergence->residual,
                                   .seconds = convergence->records[convergence->n_sweeps - 1].seconds});
}

/* The tolerance stays relative to the residual of a start from nothing, or a good start would save nothing.
 */
static int start_from_result(struct bte_run *run)
{
    BTE_SCOPED_CHECKPOINT file = {0};
    bool whole;
    double shift;
    BTE_TRY(bte_measure_first_norm(run->solver, &run->solution->convergence, run->err));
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
    struct steady s = {.run = run, .unknowns = solver->unknowns};
    const struct bte_state_number entries[] = {
        {"sweeps", &s.n_sweeps}, {"first_norm", &solution->convergence.first_norm}, {NULL, NULL}};
    s.keeper = (struct bte_keeper){entries, transfer, &s};

    bool resumed;
    double zero;
    BTE_TRY(bte_resume(run, &s.keeper, &resumed));
    if (!resumed && model->spec.start_node)
        BTE_TRY(start_from_result(run));
    BTE_TRY(bte_take_over_folder(run, resumed));
    if (run->replaces_start) {
        BTE_TRY(prepare_to_keep(&s, solver->unknowns, &zero));
        BTE_TRY(bte_save_start(run, &s.keeper, zero));
    }
    BTE_TRY(bte_iterate(solver, &(struct bte_watcher){observe, save, &s}, &solution->convergence, run->err));
    BTE_TRY(prepare_to_keep(&s, solver->unknowns, &zero));
    BTE_TRY(bte_save_last(run, &s.keeper, zero));

    BTE_TRY(
        bte_ranks_agree(solver->runtime->ranks, bte_solution_gather(solution, solver, run->err), run->err));
    solution->source_power = model->heating - model->cooling;
    solution->energy_imbalance = bte_energy_imbalance(model, solution->face_heat);
    return BTE_OK;
}
