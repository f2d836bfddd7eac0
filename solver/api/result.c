/* Solving, and reading what comes of it. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "solver/api/handles.h"
#include "solver/output/describe.h"
#include "solver/run/run.h"
#include "tasks/runtime/simulation.h"

struct starbte_result {
    struct starbte_context *context;
    struct bte_stamp stamp; /* of the files that the solve has left */
    json_t *summary;
    struct bte_snapshot snapshot;
};

struct outcome {
    struct bte_solution solution;
    struct starbte_result *result;
};

static int solve(struct starbte_context *context, const struct bte_phases *setup, void *argument)
{
    struct bte_solver *solver = &context->solver;
    struct outcome *outcome = argument;
    struct bte_solution *solution = &outcome->solution;
    struct bte_error *err = &context->err;
    const struct bte_settings *settings = &solver->model->spec->settings;
    BTE_ALLOCATE(outcome->result, 1, err);
    struct starbte_result *result = outcome->result;
    result->context = context;
    solution->model = solver->model;
    struct bte_claim *claim = bte_solving_folder(context);
    struct starbte_options options = context->options;
    if (claim && claim->outer)
        options.resume = options.trace = false;
    const bool traces = bte_ranks_max(context->ranks, options.trace) > 0;
    const double start = bte_now();
    bte_usage_start();
    if (traces)
        bte_trace_start();
    BTE_TRY(bte_run(&(struct bte_run){.solver = solver,
                                      .solution = solution,
                                      .options = &options,
                                      .claim = claim,
                                      .listener = bte_caller(context),
                                      .err = err}));
    if (settings->iteration == BTE_GMRES && solver->basis.restart < settings->restart)
        BTE_TELL_CALLER(context, "GMRES restarted after %d sweeps instead of %d, to fit in memory",
                        solver->basis.restart, settings->restart);
    if (claim && bte_leads(context))
        result->stamp = bte_claim_stamp(claim);
    solution->run.setup = *setup;
    solution->run.solve_seconds = bte_now() - start;
    BTE_TRY(bte_report_run(&solution->run, solver, err));
    if (traces)
        BTE_TRY(bte_trace_take(context->ranks, &solution->trace, err));
    const double n_unsolved = solution->run.inner_counts[BTE_INNER_UNSOLVED];
    if (solution->convergence.converged && n_unsolved > 0)
        return bte_agree(context, BTE_FAIL(err, "%s stalled on %.0f systems; use 'linear: sweep'",
                                           solution->run.inner->title, n_unsolved));
    const double imbalance = solution->energy_imbalance;
    if (solution->convergence.converged && imbalance > fmax(1e-6, 1000 * settings->tolerance))
        BTE_TELL_CALLER(context,
                        "the energy balances only to %.1g, so heat flows are no more accurate than that",
                        imbalance);
    result->summary = bte_summarise(solution);
    return bte_agree(context, result->summary
                                  ? bte_take_snapshot(&result->snapshot, solution, err)
                                  : BTE_FAIL(err, "the results are not finite; are all values in SI units?"));
}

static void explain_angles(const struct bte_solution *solution, struct bte_error *err)
{
    const struct bte_angle_choice *choice = &solution->choice;
    char error[64] = "an unknown error";
    if (choice->error >= 0)
        snprintf(error, sizeof error, "an estimated error of %.2g%%", 100 * choice->error);
    (void)BTE_FAIL(err,
                   "the results have %d x %d angles and %s, where solver.accuracy asks for %g%%. %s%sGive "
                   "angles, or a larger accuracy, to accept them",
                   solution->run.quadrature.n_polar, solution->run.quadrature.n_azimuthal, error,
                   100 * solution->model->spec->settings.accuracy, choice->limit, *choice->limit ? ". " : "");
}

static void explain_early_end(const struct bte_solution *solution, struct bte_error *err)
{
    const struct bte_convergence *convergence = &solution->convergence;
    const struct bte_case *spec = solution->model->spec;
    const char *advice = "; raise solver.max_sweeps, or see docs/method.md on slow cases";
    if (solution->is_unbalanced)
        (void)BTE_FAIL(
            err,
            "rounding leaves %.2g%% of the heat out of balance, since the case's conductances lie too many "
            "decades apart; are all values in SI units?",
            100 * solution->energy_imbalance);
    else if (solution->choice.falls_short > 0 && !solution->choice.is_unfinished &&
             !convergence->interrupted && convergence->residual <= spec->settings.tolerance)
        explain_angles(solution, err);
    else if (bte_is_transient(spec) && convergence->interrupted)
        (void)BTE_FAIL(err, "interrupted at %g of %g s", solution->state.time, spec->time.end);
    else if (bte_is_transient(spec))
        (void)BTE_FAIL(
            err, "not converged in the step to %g s, with the residual at %.2g and the tolerance at %g%s",
            solution->state.time, convergence->residual, spec->settings.tolerance, advice);
    else
        (void)BTE_FAIL(
            err, "%s after %d sweeps, with the residual at %.2g and the tolerance at %g%s%s",
            convergence->interrupted ? "interrupted" : "not converged", convergence->n_sweeps,
            convergence->residual, spec->settings.tolerance, convergence->interrupted ? "" : advice,
            solution->choice.is_unfinished ? ". The angles were not yet chosen, so the results may be far off"
                                           : "");
    err->agreed = true;
}

enum starbte_status starbte_solve(struct starbte_model *model, struct starbte_result **result,
                                  struct starbte_error *error)
{
    BTE_USE_C_LOCALE;
    struct bte_error *err = &model->context->err;
    struct outcome outcome = {0};
    int status = bte_is_simulated
                     ? BTE_REJECT(err, BTE_NOWHERE, "this build runs no kernels, so it cannot solve")
                     : bte_with_solver(model, BTE_TO_SOLVE, solve, &outcome);
    if (status != BTE_OK) {
        bte_claim_roll_back(bte_solving_folder(model->context));
        starbte_result_destroy(outcome.result);
        outcome.result = NULL;
    } else if (!outcome.solution.convergence.converged) {
        explain_early_end(&outcome.solution, err);
        status = STARBTE_NOT_CONVERGED;
    }
    bte_solution_free(&outcome.solution);
    *result = outcome.result;
    return bte_publish(model->context, status, error);
}

void starbte_result_destroy(struct starbte_result *result)
{
    if (!result)
        return;
    json_decref(result->summary);
    bte_snapshot_free(&result->snapshot);
    free(result);
}

void starbte_result_print_summary(const struct starbte_result *result, FILE *stream)
{
    BTE_USE_C_LOCALE;
    bte_print_json(result->summary, stream);
}

double starbte_result_number(const struct starbte_result *result, const char *path)
{
    const json_t *value = bte_summary_value(result->summary, path);
    if (json_is_boolean(value))
        return json_is_true(value);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *starbte_result_name(const struct starbte_result *result, const char *path, int index)
{
    const char *name;
    json_t *value;
    json_object_foreach (bte_summary_value(result->summary, path), name, value)
        if (index-- == 0)
            return name;
    return NULL;
}

struct starbte_field starbte_result_field(const struct starbte_result *result, const char *name)
{
    const int kind = bte_find_name(bte_field_names, name);
    if (kind < 0 || !result->snapshot.fields[kind].values)
        return (struct starbte_field){0};
    const struct bte_field *field = &result->snapshot.fields[kind];
    return (struct starbte_field){field->values, field->n_rows, field->n_columns};
}

struct starbte_grid starbte_result_grid(const struct starbte_result *result)
{
    const struct bte_grid *grid = &result->snapshot.grid;
    return (struct starbte_grid){grid->n_vertices, grid->n_cells, grid->vertices[0], grid->connectivity,
                                 grid->ends,       grid->types,   grid->regions,     grid->materials};
}

void starbte_result_describe(const struct starbte_result *result, FILE *stream)
{
    BTE_USE_C_LOCALE;
    if (bte_leads(result->context))
        bte_describe_summary(result->summary, stream);
}

enum starbte_status starbte_result_write(const struct starbte_result *result, const char *folder,
                                         struct starbte_error *error)
{
    BTE_USE_C_LOCALE;
    struct starbte_context *context = result->context;
    const int status = bte_leads(context) ? bte_write_to_folder(context, &result->snapshot, result->summary,
                                                                &result->stamp, folder)
                                          : BTE_OK;
    return bte_publish(context, bte_agree(context, status), error);
}
