#include "solver/run/run.h"

#include "solver/output/checkpoint/compatibility.h"

static int start_and_run(struct bte_run *run)
{
    BTE_TRY(bte_run_agree(run, run->identity ? BTE_OK : BTE_FAIL(run->err, "out of memory for the case")));
    if (run->options->resume && !run->folder)
        return bte_run_agree(
            run, BTE_REJECT(run->err, BTE_NOWHERE, "to resume, first prepare the folder of the earlier run"));
    return bte_is_transient(run->solver->model->spec) ? bte_run_transient(run) : bte_run_steady(run);
}

int bte_run(struct bte_run *run)
{
    run->folder = run->claim ? run->claim->folder : NULL;
    run->identity = bte_identify(run->solver->model);
    run->keeps_angles = !run->solver->model->spec->chooses_angles;
    run->solution->choice.error = -1;
    run->saved_at = bte_now();
    const int status = start_and_run(run);
    json_decref(run->identity);
    return status;
}
