#include "solver/run/starting.h"

#include "base/memory.h"
#include "solver/output/checkpoint/compatibility.h"
#include "solver/output/checkpoint/fields.h"

static int check_start(const struct bte_model *model, const json_t *identity,
                       const struct bte_checkpoint *file, struct bte_comparison *comparison,
                       struct bte_error *err)
{
    const struct bte_place place = model->spec->start.name.place;
    *comparison = bte_compare(file->header, identity);
    if (!json_object_get(file->header, "state"))
        return BTE_REJECT(err, place, "cannot start from %s: that run was stopped before it saved anything",
                          model->spec->start.folder);
    if (comparison->compatibility == BTE_INCOMPATIBLE)
        return BTE_REJECT(err, place, "cannot start from %s: %s", model->spec->start.folder,
                          comparison->difference);
    return BTE_OK;
}

int bte_check_start(const struct bte_model *model, struct bte_error *err)
{
    BTE_SCOPED_CHECKPOINT file = {0};
    struct bte_error cause;
    if (bte_checkpoint_peek(&file, model->spec->start.folder, &cause) != BTE_OK)
        return BTE_REJECT(err, model->spec->start.name.place, "cannot start from an earlier result: %s",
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
    BTE_TRY(bte_open_fields(file, run->solver, model->spec->start.folder, run->err));
    BTE_TRY(bte_run_agree(run, check_start(model, run->identity, file, &comparison, run->err)));
    *shift = json_number_value(json_object_get(file->header, "zero")) - model->loads.reference_temperature;
    *whole = comparison.compatibility >= BTE_SAME_UNKNOWNS;
    if (bte_is_transient(model->spec) && !json_is_true(json_object_get(file->header, "complete")))
        bte_notify(&run->listener, model->spec->start.name.place, "the run in %s did not reach its end",
                   model->spec->start.folder);
    if (*whole)
        return bte_transfer_vector(file, run->solver, "", run->solver->unknowns, *shift, run->err);

    bte_notify(&run->listener, model->spec->start.name.place,
               "only the lattice temperature is taken from %s, since %s", model->spec->start.folder,
               comparison.difference);
    BTE_SCOPED double *temperature = NULL;
    BTE_ALLOCATE(temperature, model->space.n_dofs, run->err);
    BTE_TRY(bte_read_stored_lattice(file, run->solver, temperature, *shift, run->err));
    return bte_solver_start_at(run->solver, temperature, run->err);
}
