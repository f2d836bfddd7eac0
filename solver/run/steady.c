/* A steady run saves its unknowns, its loads, its residuals so far and its ladder of angles. */
#include <limits.h>

#include "base/memory.h"
#include "solver/methods/range.h"
#include "solver/output/checkpoint/fields.h"
#include "solver/output/figures.h"
#include "solver/run/choosing.h"
#include "solver/run/saving.h"
#include "solver/run/starting.h"

/* The unknowns that a rung has left. */
struct kept {
    double *values; /* NULL once they are of no use */
    size_t count;
};

struct steady {
    struct bte_run *run;
    struct bte_saved_state saved;
    struct bte_vector *unknowns; /* those to save */
    double zero;                 /* K, that they are measured from */
    double allowed_imbalance;    /* of the solve that is under way */
    double earlier_sweeps;       /* those before it */
    struct bte_ladder ladder;
    struct kept kept[BTE_MAX_RUNGS];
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
    struct steady *s = context;
    const struct bte_solver *solver = s->run->solver;
    BTE_TRY(
        bte_transfer_vector(file, solver, "", file->writes ? s->unknowns : solver->unknowns, 0, s->run->err));
    if (file->writes)
        BTE_TRY(bte_transfer_loads(file, solver, solver->model->loads.values, 0, s->run->err));
    BTE_TRY(bte_transfer_ladder(file, &s->ladder, s->run->err));
    return transfer_records(file, &s->run->solution->convergence, s->run->err);
}

static int prepare_to_save(struct steady *s, struct bte_vector *unknowns)
{
    const struct bte_model *model = s->run->solver->model;
    BTE_SCOPED double *temperature = NULL;
    BTE_ALLOCATE(temperature, model->space.n_dofs, s->run->err);
    BTE_TRY(bte_read_lattice(s->run->solver, unknowns, temperature, s->run->err));
    s->zero = model->loads.reference_temperature - bte_floating_level(model, temperature);
    s->unknowns = unknowns;
    return BTE_OK;
}

static int save(void *context, struct bte_vector *unknowns)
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
    const struct steady *s = context;
    const struct bte_run *run = s->run;
    const struct bte_model *model = run->solver->model;
    BTE_SCOPED double *face_heat = NULL;
    BTE_TRY(bte_read_face_heat(run->solver, &face_heat, run->err));
    *factor =
        bte_ranks_max(bte_run_ranks(run), bte_energy_imbalance(model, face_heat) / s->allowed_imbalance);
    return BTE_OK;
}

static double final_tolerance(const struct bte_run *run)
{
    const struct bte_settings *settings = &run->solver->model->spec->settings;
    return run->keeps_angles ? settings->tolerance : fmin(settings->tolerance, bte_rung_tolerance(settings));
}

static struct bte_stopping_rule make_rule(struct steady *s)
{
    const double tolerance = final_tolerance(s->run);
    const double max_sweeps = s->earlier_sweeps + s->run->solver->model->spec->settings.max_sweeps;
    s->allowed_imbalance = 50 * tolerance;
    return (struct bte_stopping_rule){tolerance,    (int)fmin(max_sweeps, INT_MAX), .observe = observe,
                                      .save = save, .excess = find_excess,          .context = s};
}

static int solve(struct steady *s)
{
    struct bte_stopping_rule rule = make_rule(s);
    rule.may_be_solved = s->run->solution->convergence.n_sweeps > 0;
    return bte_iterate(s->run->solver, rule, &s->run->solution->convergence, s->run->err);
}

static void forget(struct kept *kept)
{
    free(kept->values);
    *kept = (struct kept){0};
}

/* Only the best rung, and those above it, can be started from again. */
static int keep_unknowns(struct steady *s, int rung)
{
    const struct bte_solver *solver = s->run->solver;
    const struct bte_ladder *ladder = &s->ladder;
    for (int r = 0; r < ladder->n_rungs; r++)
        for (int axis = 0; axis < BTE_N_ANGLE_AXES; axis++)
            if (ladder->rungs[r].points[axis] < ladder->rungs[ladder->best].points[axis])
                forget(&s->kept[r]);
    s->kept[rung].count = solver->problem.layout.size;
    BTE_ALLOCATE(s->kept[rung].values, s->kept[rung].count, s->run->err);
    return bte_read_blocks(&solver->vectors, solver->unknowns, BTE_N_UNKNOWNS, s->kept[rung].values,
                           s->run->err);
}

/* A resumed run has only the unknowns of its checkpoint, to start any rung from. */
static int keep_resumed(struct steady *s)
{
    const struct bte_solver *solver = s->run->solver;
    const bool is_best =
        bte_is_same_quadrature(bte_rung_quadrature(&s->ladder, s->ladder.best), solver->ordinates.quadrature);
    return bte_run_agree(s->run, is_best ? keep_unknowns(s, s->ladder.best) : BTE_OK);
}

/* On new angles. If a run was resumed amid a rung, the best has kept nothing, but that one will have. */
static int start_from_best(struct steady *s)
{
    struct bte_solver *solver = s->run->solver;
    const struct kept *kept = &s->kept[s->ladder.best];
    const bool is_own =
        kept->values &&
        bte_is_same_quadrature(bte_rung_quadrature(&s->ladder, s->ladder.best), solver->ordinates.quadrature);
    for (int r = s->ladder.n_rungs - 1; !kept->values && r >= 0; r--)
        kept = &s->kept[r];
    s->earlier_sweeps = s->run->solution->convergence.n_sweeps;
    if (!kept->values)
        return BTE_OK;
    return bte_run_agree(
        s->run, bte_solver_start_from(solver, kept->values,
                                      is_own ? kept->count : bte_n_isotropic_unknowns(solver), s->run->err));
}

/* After a sweep, the preconditioned residual estimates the error. */
static int add_residual(struct bte_solver *solver, struct bte_error *err)
{
    return bte_submit_combination(&solver->vectors, solver->unknowns, 1, solver->basis.vectors, &(double){1},
                                  1, err);
}

/* The first residual on new angles shows what they change, and a rough solve tells that well enough. Without
 * mirrors or periods, one step of DSA mostly does it. Lagged outflows start from afar, and need a solve. */
static int solve_roughly(struct steady *s)
{
    struct bte_run *run = s->run;
    struct bte_solver *solver = run->solver;
    struct bte_convergence *convergence = &run->solution->convergence;
    const struct bte_settings *settings = &solver->model->spec->settings;
    const bool lags = bte_ranks_max(bte_run_ranks(run), solver->problem.transport.schedules.n_lagged) > 0;
    struct bte_iteration it = bte_solver_iteration(solver, make_rule(s), convergence, run->err);
    it.rule.reduction = lags ? 10 * bte_rung_tolerance(settings) : 0.4;
    it.rule.may_be_solved = !lags;
    s->allowed_imbalance = settings->accuracy;
    if (!lags && solver->model->boundary.n_periods == 0) {
        BTE_TRY(bte_measure_residual(&it));
        BTE_TRY(add_residual(solver, run->err));
        it.rule.reduction = 0;
    }
    BTE_TRY(bte_iterate(solver, it.rule, convergence, run->err));
    return convergence->converged ? add_residual(solver, run->err) : BTE_OK;
}

/* The first rung is often the last, and is solved in full. */
static int try_rung(void *context, bool stays, struct bte_figures *figures, enum bte_trial_outcome *outcome)
{
    struct steady *s = context;
    struct bte_run *run = s->run;
    struct bte_convergence *convergence = &run->solution->convergence;
    if (!stays)
        BTE_TRY(start_from_best(s));
    BTE_TRY(s->ladder.n_rungs == 0 ? solve(s) : solve_roughly(s));
    *outcome = convergence->interrupted ? BTE_TRIAL_INTERRUPTED
               : convergence->converged ? BTE_TRIAL_SOLVED
                                        : BTE_TRIAL_UNCONVERGED;
    convergence->converged = false;
    if (*outcome != BTE_TRIAL_SOLVED)
        return BTE_OK;
    BTE_TRY(bte_add_figures(figures, run->solver, final_tolerance(run), 0, run->err));
    return bte_run_agree(run, keep_unknowns(s, s->ladder.n_rungs));
}

/* If memory has stopped the climb, the best angles may fit again only with the least that a start needs. */
static void keep_only_best(struct steady *s)
{
    struct kept *best = &s->kept[s->ladder.best];
    for (int r = 0; best->values && r < s->ladder.n_rungs; r++)
        if (r != s->ladder.best)
            forget(&s->kept[r]);
    const size_t least = bte_n_isotropic_unknowns(s->run->solver);
    double *shrunk = best->values && s->run->solution->choice.falls_short > 0
                         ? realloc(best->values, least * sizeof *shrunk)
                         : NULL;
    if (shrunk)
        *best = (struct kept){shrunk, least};
}

static int solve_on_best(struct steady *s)
{
    const struct bte_quadrature best = bte_rung_quadrature(&s->ladder, s->ladder.best);
    if (!bte_is_same_quadrature(best, s->run->solver->ordinates.quadrature)) {
        keep_only_best(s);
        BTE_TRY(bte_take_best_angles(s->run, &s->ladder));
        BTE_TRY(start_from_best(s));
    }
    return solve(s);
}

static int choose_and_solve(struct steady *s)
{
    struct bte_run *run = s->run;
    struct bte_solver *solver = run->solver;
    bool interrupted;
    s->ladder.first = solver->ordinates.quadrature;
    if (s->ladder.n_rungs > 0)
        BTE_TRY(keep_resumed(s));
    BTE_TRY(bte_choose_angles(run, &s->ladder, (struct bte_trial){try_rung, s}, &interrupted));
    run->solution->choice.is_unfinished = interrupted || s->ladder.n_rungs == 0;
    if (run->solution->choice.is_unfinished)
        return BTE_OK;

    int status;
    do
        status = solve_on_best(s);
    while (bte_give_up_best_angles(run, &s->ladder, status));
    BTE_TRY(status);
    for (int r = 0; r < BTE_MAX_RUNGS; r++) /* the climb may have taken the memory that the results need */
        forget(&s->kept[r]);
    bte_krylov_basis_trim(&solver->basis, 0);
    run->solution->convergence.converged &= run->solution->choice.falls_short == 0;
    return BTE_OK;
}

static int start_from_result(struct bte_run *run)
{
    __attribute__((cleanup(bte_close_start))) struct bte_earlier_result start = {0};
    BTE_TRY(bte_open_start(run, run->solver->model->spec->start.folder, &start));
    BTE_TRY(bte_load_start(run, &start, &(enum bte_start_depth){0}));
    return bte_checkpoint_finish(&start.file, run->err);
}

static int start_from_array(struct bte_solver *solver, const double *temperatures, struct bte_error *err)
{
    const struct bte_model *model = solver->model;
    BTE_SCOPED double *rise = NULL;
    BTE_ALLOCATE(rise, model->space.n_dofs, err);
    bte_add_cell_values(&model->space, temperatures, -model->loads.reference_temperature, rise);
    return bte_solver_start_from(solver, rise, model->space.n_dofs, err);
}

/* The tolerance stays relative to the residual of a start from nothing, or a good start would save nothing.
 */
static int take_start(struct steady *s)
{
    struct bte_run *run = s->run;
    const struct bte_case *spec = run->solver->model->spec;
    const double *temperatures = spec->arrays[BTE_START_ARRAY].values;
    if (!temperatures && !spec->start.folder)
        return BTE_OK;
    struct bte_stopping_rule rule = make_rule(s);
    rule.observe = NULL; /* the folder is not yet this run's */
    struct bte_iteration it = bte_solver_iteration(run->solver, rule, &run->solution->convergence, run->err);
    BTE_TRY(bte_measure_residual(&it));
    if (run->solution->convergence.converged) /* the case has no load */
        return BTE_OK;
    return temperatures ? bte_run_agree(run, start_from_array(run->solver, temperatures, run->err))
                        : start_from_result(run);
}

/* Without that, no heat may flow at all, and the imbalance is then a ratio of rounding errors. */
static bool imposes_heat(const struct bte_loads *loads)
{
    bool imposes = false;
    for (const struct bte_load *load = loads->items; load < loads->items + loads->count; load++)
        imposes |= load->kind != BTE_WALL_TEMPERATURE && load->power != 0;
    return imposes;
}

static int check_rise(const struct bte_run *run)
{
    BTE_SCOPED double *rise = NULL;
    BTE_TRY(bte_read_rise(run->solver, run->solver->unknowns, &rise, run->err));
    return bte_check_rise(run->solver, rise, run->solver->model->spec->settings.accuracy, NAN, run->err);
}

static int run_to_end(struct steady *s)
{
    struct bte_run *run = s->run;
    struct bte_solver *solver = run->solver;
    struct bte_solution *solution = run->solution;
    const struct bte_model *model = solver->model;
    bool resumed;
    solution->convergence.first_norm = model->gradient.span * sqrt(model->space.n_dofs);
    BTE_TRY(bte_resume(run, &s->saved, &resumed));
    if (!resumed)
        BTE_TRY(take_start(s));
    BTE_TRY(bte_take_over_folder(run, resumed));
    if (run->replaces_start) {
        BTE_TRY(prepare_to_save(s, solver->unknowns));
        BTE_TRY(bte_save_start(run, &s->saved, s->zero));
    }
    BTE_TRY(run->keeps_angles ? solve(s) : choose_and_solve(s));
    if (solution->convergence.converged || solution->choice.falls_short > 0)
        BTE_TRY(check_rise(run));
    BTE_TRY(prepare_to_save(s, solver->unknowns));
    BTE_TRY(bte_save_last(run, &s->saved, s->zero));

    BTE_TRY(bte_run_agree(run, bte_solution_gather(solution, solver, run->err)));
    solution->source_power = model->loads.heating - model->loads.cooling;
    solution->energy_imbalance = bte_energy_imbalance(model, solution->face_heat);
    solution->is_unbalanced = solution->convergence.converged && imposes_heat(&model->loads) &&
                              model->spec->settings.iteration == BTE_GMRES &&
                              bte_ranks_max(bte_run_ranks(run), solution->energy_imbalance) >
                                  fmax(0.01, 1000 * final_tolerance(run));
    solution->convergence.converged &= !solution->is_unbalanced;
    return BTE_OK;
}

int bte_run_steady(struct bte_run *run)
{
    const struct bte_model *model = run->solver->model;
    struct steady s = {
        run, .ladder = bte_start_ladder(model->spec, model->mesh->dimension, model->spec->quadrature)};
    const struct bte_state_number numbers[] = {{"first_norm", &run->solution->convergence.first_norm},
                                               {"earlier_sweeps", &s.earlier_sweeps},
                                               {NULL, NULL}};
    s.saved = (struct bte_saved_state){numbers, transfer, &s};
    const int status = run_to_end(&s);
    bte_ladder_free(&s.ladder);
    for (int r = 0; r < BTE_MAX_RUNGS; r++)
        free(s.kept[r].values);
    return status;
}
