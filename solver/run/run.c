#include "solver/run/run.h"

#include "base/memory.h"
#include "solver/output/checkpoint/compatibility.h"
#include "solver/output/checkpoint/fields.h"
#include "solver/run/replacing.h"
#include "solver/run/saving.h"

static const struct bte_ranks *ranks_of(const struct bte_run *run)
{
    return run->solver->runtime->ranks;
}

static int agree(const struct bte_run *run, int status)
{
    return bte_ranks_agree(ranks_of(run), status, run->err);
}

static bool keeps_checkpoints(const struct bte_run *run)
{
    return run->folder && run->options->checkpoint_interval > 0;
}

enum bte_wish bte_consult(struct bte_run *run, const struct starbte_progress *progress)
{
    const struct starbte_options *options = run->options;
    run->seconds = progress->seconds;
    if (options->on_progress && options->on_progress(options->user, progress))
        return BTE_STOP;
    const bool asked = options->wants_checkpoint && options->wants_checkpoint(options->user);
    return keeps_checkpoints(run) && (asked || bte_now() - run->saved_at >= options->checkpoint_interval)
               ? BTE_SAVE
               : BTE_GO_ON;
}

/* With no keeper, it only marks the start. */
int bte_save(struct bte_run *run, const struct bte_keeper *keeper, double zero)
{
    json_t *header = json_pack("{ss sb sf sf}", "version", STARBTE_VERSION, "complete",
                               run->solution->convergence.converged, "zero", zero, "seconds", run->seconds);
    json_object_update(header, run->identity);
    if (keeper)
        json_object_set_new(header, "state", json_object());
    for (int e = 0; keeper && keeper->entries[e].key; e++)
        json_object_set_new(json_object_get(header, "state"), keeper->entries[e].key,
                            json_real(*keeper->entries[e].value));

    BTE_SCOPED_CHECKPOINT file = {0};
    const int status = bte_checkpoint_create(&file, ranks_of(run), run->folder, header, run->err);
    json_decref(header);
    BTE_TRY(status);
    if (keeper)
        BTE_TRY(keeper->transfer(keeper->context, &file));
    BTE_TRY(bte_checkpoint_finish(&file, run->err));
    if (keeper)
        bte_claim_commit(run->claim);
    run->saved_at = bte_now();
    return BTE_OK;
}

int bte_save_last(struct bte_run *run, const struct bte_keeper *keeper, double zero)
{
    const int status = keeps_checkpoints(run) ? bte_save(run, keeper, zero) : BTE_OK;
    if (status == BTE_OK || !run->solution->convergence.converged || !run->err->agreed)
        return status;
    bte_notify(&run->listener, BTE_NOWHERE, "%s; no later run can start from this one", run->err->message);
    return BTE_OK;
}

int bte_resume(struct bte_run *run, const struct bte_keeper *keeper, bool *resumed)
{
    *resumed = false;
    if (!run->options->resume)
        return BTE_OK;
    BTE_SCOPED_CHECKPOINT file = {0};
    BTE_TRY(bte_checkpoint_open(&file, ranks_of(run), run->folder, run->err));
    const struct bte_comparison comparison = bte_compare(file.header, run->identity);
    BTE_TRY(agree(run, comparison.likeness == BTE_SAME_CASE
                           ? BTE_OK
                           : BTE_REJECT(run->err, ((struct bte_place){file.path, 0}),
                                        "cannot resume, because the checkpoint is of another case: %s",
                                        comparison.difference)));
    run->seconds = json_number_value(json_object_get(file.header, "seconds"));

    const json_t *state = json_object_get(file.header, "state");
    if (!state)
        return BTE_OK;
    for (const struct bte_state_number *entry = keeper->entries; entry->key; entry++)
        *entry->value = json_number_value(json_object_get(state, entry->key));
    BTE_TRY(keeper->transfer(keeper->context, &file));
    *resumed = true;
    return bte_checkpoint_finish(&file, run->err);
}

static int check_start(const struct bte_model *model, const json_t *identity,
                       const struct bte_checkpoint *file, struct bte_comparison *comparison,
                       struct bte_error *err)
{
    const struct bte_place place = model->spec.start_node->place;
    *comparison = bte_compare(file->header, identity);
    if (!json_object_get(file->header, "state"))
        return BTE_REJECT(err, place, "cannot start from %s: that run was stopped before it saved anything",
                          model->spec.start_folder);
    if (comparison->likeness == BTE_UNLIKE)
        return BTE_REJECT(err, place, "cannot start from %s: %s", model->spec.start_folder,
                          comparison->difference);
    return BTE_OK;
}

int bte_check_start(const struct bte_model *model, struct bte_error *err)
{
    BTE_SCOPED_CHECKPOINT file = {0};
    struct bte_error cause;
    if (bte_checkpoint_peek(&file, model->spec.start_folder, &cause) != BTE_OK)
        return BTE_REJECT(err, model->spec.start_node->place, "cannot start from an earlier result: %s",
                          cause.message);
    json_t *identity = bte_identify(model);
    const int status = check_start(model, identity, &file, &(struct bte_comparison){0}, err);
    json_decref(identity);
    return status;
}

int bte_open_start(struct bte_run *run, struct bte_checkpoint *file, bool *whole, double *shift)
{
    const struct bte_model *model = run->solver->model;
    struct bte_comparison comparison;
    BTE_TRY(bte_checkpoint_open(file, ranks_of(run), model->spec.start_folder, run->err));
    BTE_TRY(agree(run, check_start(model, run->identity, file, &comparison, run->err)));
    *shift = json_number_value(json_object_get(file->header, "zero")) - model->reference_temperature;
    *whole = comparison.likeness >= BTE_SAME_UNKNOWNS;
    if (bte_is_transient(&model->spec) && !json_is_true(json_object_get(file->header, "complete")))
        bte_notify(&run->listener, model->spec.start_node->place, "the run in %s did not reach its end",
                   model->spec.start_folder);
    if (*whole)
        return bte_transfer_vector(file, run->solver, run->solver->unknowns, *shift, run->err);

    bte_notify(&run->listener, model->spec.start_node->place,
               "only the lattice temperature is taken from %s, since %s", model->spec.start_folder,
               comparison.difference);
    BTE_SCOPED double *temperature = NULL;
    BTE_ALLOCATE(temperature, model->space.n_dofs, run->err);
    bte_checkpoint_transfer(file, temperature, model->space.n_dofs);
    for (int32_t dof = 0; dof < model->space.n_dofs; dof++)
        temperature[dof] += *shift;
    return bte_solver_start_at(run->solver, temperature, run->err);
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
    BTE_TRY(agree(run, stops ? BTE_FAIL(run->err, "interrupted before the start of a solve") : BTE_OK));
    if (!run->claim)
        return BTE_OK;
    BTE_TRY(agree(run, bte_rank(ranks_of(run)) == 0 ? take_over(run, resumed) : BTE_OK));
    run->replaces_start = bte_ranks_max(ranks_of(run), run->replaces_start) > 0;
    return keeps_checkpoints(run) && !resumed ? bte_save(run, NULL, 0) : BTE_OK;
}

int bte_save_start(struct bte_run *run, const struct bte_keeper *keeper, double zero)
{
    return keeps_checkpoints(run) && run->replaces_start ? bte_save(run, keeper, zero) : BTE_OK;
}

static int start_and_run(struct bte_run *run)
{
    BTE_TRY(agree(run, run->identity ? BTE_OK : BTE_FAIL(run->err, "out of memory for the case")));
    if (run->options->resume && !run->folder)
        return agree(
            run, BTE_REJECT(run->err, BTE_NOWHERE, "to resume, first prepare the folder of the earlier run"));
    return bte_is_transient(&run->solver->model->spec) ? bte_run_transient(run) : bte_run_steady(run);
}

int bte_run(struct bte_run *run)
{
    run->folder = run->claim ? run->claim->folder : NULL;
    run->identity = bte_identify(run->solver->model);
    run->saved_at = bte_now();
    const int status = start_and_run(run);
    json_decref(run->identity);
    return status;
}
