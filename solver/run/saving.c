#include "solver/run/saving.h"

#include "solver/output/checkpoint/compatibility.h"
#include "solver/output/checkpoint/fields.h"
#include "solver/run/replacing.h"
#include "solver/run/starting.h"

static bool keeps_checkpoints(const struct bte_run *run)
{
    return run->folder && run->options->checkpoint_interval > 0;
}

enum bte_request bte_report_progress(struct bte_run *run, const struct starbte_progress *progress)
{
    const struct starbte_options *options = run->options;
    run->seconds = progress->seconds;
    struct starbte_progress report = *progress;
    report.tolerance = run->solver->model->spec->settings.tolerance;
    if (options->on_progress && options->on_progress(options->user, &report))
        return BTE_STOP;
    const bool asked = options->wants_checkpoint && options->wants_checkpoint(options->user);
    return keeps_checkpoints(run) && (asked || bte_now() - run->saved_at >= options->checkpoint_interval)
               ? BTE_SAVE
               : BTE_GO_ON;
}

/* With no state, it only marks the start. */
int bte_save(struct bte_run *run, const struct bte_saved_state *saved, double zero)
{
    const double start = bte_now();
    json_t *header = json_pack("{ss sb sb sf sf}", "version", STARBTE_VERSION, "complete",
                               run->solution->convergence.converged, "nonlinear", run->solver->is_nonlinear,
                               "zero", zero, "seconds", run->seconds);
    const struct bte_ordinates *ordinates = &run->solver->ordinates;
    json_object_update(header, run->identity);
    json_object_set_new(header, "angles",
                        json_pack("{si si sb}", "polar", ordinates->quadrature.n_polar, "azimuthal",
                                  ordinates->quadrature.n_azimuthal, "turned", ordinates->is_turned));
    if (saved)
        json_object_set_new(header, "state", json_object());
    for (int e = 0; saved && saved->numbers[e].key; e++)
        json_object_set_new(json_object_get(header, "state"), saved->numbers[e].key,
                            json_real(*saved->numbers[e].value));

    BTE_SCOPED_CHECKPOINT file = {0};
    const int status = bte_checkpoint_create(&file, bte_run_ranks(run), run->folder, header, run->err);
    json_decref(header);
    BTE_TRY(status);
    if (saved) {
        BTE_TRY(bte_write_discretisation(&file, run->solver, run->err));
        BTE_TRY(saved->transfer(saved->context, &file));
    }
    BTE_TRY(bte_checkpoint_finish(&file, run->err));
    if (saved)
        bte_claim_commit(run->claim);
    run->saved_at = bte_now();
    run->solution->run.writing_seconds += run->saved_at - start;
    return BTE_OK;
}

int bte_save_last(struct bte_run *run, const struct bte_saved_state *saved, double zero)
{
    const int status = keeps_checkpoints(run) ? bte_save(run, saved, zero) : BTE_OK;
    if (status == BTE_OK || !run->solution->convergence.converged || !run->err->agreed)
        return status;
    bte_notify(&run->listener, BTE_NOWHERE, "%s; no later run can start from this one", run->err->message);
    return BTE_OK;
}

static int take_angles(struct bte_run *run, struct bte_checkpoint *file)
{
    struct bte_solver *solver = run->solver;
    const struct bte_place place = {file->path, 0};
    struct bte_quadrature stored = bte_stored_quadrature(file->header, solver->ordinates.quadrature);
    stored.is_upright &= solver->ordinates.is_turned;
    bool are_same;
    BTE_TRY(bte_solver_set_angles(solver, stored, run->err));
    BTE_TRY(bte_has_stored_angles(file, solver, &are_same, run->err));
    run->keeps_angles = !json_is_string(json_object_get(json_object_get(file->header, "case"), "angles"));
    if (run->keeps_angles && solver->model->spec->chooses_angles)
        bte_notify(&run->listener, place,
                   "the run keeps the %d x %d angles that it had; start afresh for automatic ones",
                   stored.n_polar, stored.n_azimuthal);
    return bte_run_agree(
        run, are_same
                 ? BTE_OK
                 : BTE_REJECT(run->err, place, "cannot resume, because the checkpoint has other directions"));
}

/* The folder still holds it if a transient run was killed while it chose its angles. */
static bool holds_steady_start(const struct bte_run *run, const json_t *header)
{
    return bte_is_transient(run->solver->model->spec) &&
           !json_object_get(json_object_get(header, "case"), "time") &&
           bte_ranks_max(bte_run_ranks(run), bte_may_replace_start(run)) > 0;
}

int bte_resume(struct bte_run *run, const struct bte_saved_state *saved, bool *resumed)
{
    *resumed = false;
    if (!run->options->resume)
        return BTE_OK;
    BTE_SCOPED_CHECKPOINT file = {0};
    BTE_TRY(bte_open_fields(&file, run->solver, run->folder, run->err));
    if (holds_steady_start(run, file.header))
        return BTE_OK;
    const struct bte_comparison comparison = bte_compare(file.header, run->identity);
    BTE_TRY(
        bte_run_agree(run, comparison.compatibility == BTE_SAME_CASE
                               ? BTE_OK
                               : BTE_REJECT(run->err, ((struct bte_place){file.path, 0}),
                                            "cannot resume, because the checkpoint is of another case: %s",
                                            comparison.difference)));
    run->seconds = json_number_value(json_object_get(file.header, "seconds"));

    const json_t *state = json_object_get(file.header, "state");
    if (!state)
        return BTE_OK;
    for (const struct bte_state_number *number = saved->numbers; number->key; number++)
        if (json_object_get(state, number->key))
            *number->value = json_number_value(json_object_get(state, number->key));
    run->solver->is_nonlinear = bte_was_nonlinear(run->solver, file.header);
    BTE_TRY(take_angles(run, &file));
    BTE_TRY(saved->transfer(saved->context, &file));
    *resumed = true;
    return bte_checkpoint_finish(&file, run->err);
}

static int take_over(struct bte_run *run, bool resumed)
{
    if (resumed)
        return bte_claim_continue(run->claim, run->err);
    BTE_TRY(bte_check_succession(run, &run->replaces_start));
    return bte_claim_set_aside(run->claim, run->err);
}

/* With its start marked, a run that is killed before its first checkpoint can be resumed like any other. */
int bte_take_over_folder(struct bte_run *run, bool resumed)
{
    const bool stops = run->options->on_start && run->options->on_start(run->options->user);
    BTE_TRY(
        bte_run_agree(run, stops ? BTE_FAIL(run->err, "interrupted before the start of a solve") : BTE_OK));
    if (!run->claim)
        return BTE_OK;
    BTE_TRY(bte_run_agree(run, bte_rank(bte_run_ranks(run)) == 0 ? take_over(run, resumed) : BTE_OK));
    run->replaces_start = bte_ranks_max(bte_run_ranks(run), run->replaces_start) > 0;
    return keeps_checkpoints(run) && !resumed ? bte_save(run, NULL, 0) : BTE_OK;
}

int bte_save_start(struct bte_run *run, const struct bte_saved_state *saved, double zero)
{
    return keeps_checkpoints(run) && run->replaces_start ? bte_save(run, saved, zero) : BTE_OK;
}
