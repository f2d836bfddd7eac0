#include <assert.h>
#include <math.h>

#include "base/memory.h"
#include "solver/methods/steps.h"

int bte_step_sweep(struct bte_iteration *it, struct bte_pass pass)
{
    const struct bte_ranks *ranks = it->solver->runtime->ranks;
    const double start = bte_now();
    BTE_TRY(bte_submit_sweep(it->solver, pass, it->err));
    int status = bte_runtime_wait(it->err);
    const bool is_typical = pass.detail == BTE_RESIDUAL_ONLY; /* gathering results takes longer */
    if (status == BTE_OK && !it->fixed_sweeps)
        status = bte_sweeper_adapt(&it->solver->sweeper, start, is_typical, it->err);
    BTE_TRY(bte_ranks_agree(ranks, status, it->err));
    it->convergence->sweep_seconds += bte_now() - start;
    return BTE_OK;
}

int bte_step_correct(struct bte_iteration *it, struct bte_pass pass)
{
    pass.rate = it->solver->rate;
    return bte_submit_preconditioner(&it->solver->preconditioner, &it->solver->sweeper, &pass, it->err);
}

int bte_step_dots(struct bte_iteration *it, struct bte_buffer *vector, struct bte_buffer *const terms[],
                  int n_terms, double products[])
{
    BTE_TRY(bte_dot_products(&it->solver->vectors, vector, terms, n_terms, products, it->err));
    bte_ranks_sum(it->solver->runtime->ranks, products, n_terms);
    return BTE_OK;
}

int bte_step_norm(struct bte_iteration *it, struct bte_buffer *vector, double *norm)
{
    BTE_TRY(bte_step_dots(it, vector, &vector, 1, norm));
    *norm = sqrt(*norm);
    return BTE_OK;
}

int bte_step_record(struct bte_iteration *it, double norm)
{
    struct bte_convergence *convergence = it->convergence;
    const struct bte_ranks *ranks = it->solver->runtime->ranks;
    if (!isfinite(norm) && !it->fixed_sweeps)
        return bte_ranks_agree(
            ranks,
            BTE_FAIL(it->err, "the residual is not finite after sweep %d; are all values in SI units?",
                     convergence->n_sweeps + 1),
            it->err);
    if (convergence->n_sweeps == 0)
        convergence->first_norm = fmax(convergence->first_norm, norm);
    convergence->residual = norm > 0 ? norm / convergence->first_norm : 0;
    const struct bte_sweep_record record = {convergence->residual, bte_now() - it->start_time};
    BTE_APPEND(convergence->records, convergence->n_sweeps, record, it->err);
    convergence->converged = record.residual <= it->settings->tolerance && !it->fixed_sweeps;
    if (it->is_stage)
        return BTE_OK;
    const double wish = bte_ranks_max(
        ranks, it->watcher ? it->watcher->observe(it->watcher->context, convergence) : BTE_GO_ON);
    it->must_save |= wish == BTE_SAVE;
    convergence->interrupted |= wish == BTE_STOP;
    return BTE_OK;
}

int bte_step_true_residual(struct bte_iteration *it, enum bte_detail detail, double *norm)
{
    const struct bte_solver *s = it->solver;
    const struct bte_pass pass = {
        .unknowns = s->unknowns, .residual = s->residual, .detail = detail, .with_loads = true};
    BTE_TRY(bte_step_sweep(it, pass));
    BTE_TRY(bte_step_correct(it, pass));
    BTE_TRY(bte_step_norm(it, s->residual, norm));
    return bte_step_record(it, *norm);
}

int bte_step_save(struct bte_iteration *it, struct bte_buffer *unknowns)
{
    assert(it->watcher); /* only a watcher asks for this */
    it->must_save = false;
    return it->watcher->save(it->watcher->context, unknowns);
}

bool bte_must_finish(const struct bte_iteration *it)
{
    const int most = it->fixed_sweeps ? it->fixed_sweeps : it->settings->max_sweeps;
    return it->convergence->interrupted || it->convergence->n_sweeps + 1 >= most;
}

/* x <- F(x). The preconditioner only measures how far there is to go. */
static int iterate_sources(struct bte_iteration *it)
{
    struct bte_solver *s = it->solver;
    for (bool last = false; !last;) {
        const bool forced = bte_must_finish(it);
        last = forced || it->convergence->converged;
        if (last && it->is_stage && it->convergence->n_sweeps > 0)
            break;
        const struct bte_pass pass = {.unknowns = s->unknowns,
                                      .residual = s->residual,
                                      .detail = last ? s->output_detail : BTE_RESIDUAL_ONLY,
                                      .with_loads = true};
        double norm;
        BTE_TRY(bte_step_sweep(it, pass));
        if (!last)
            BTE_TRY(
                bte_submit_combination(&s->vectors, s->unknowns, 1, &s->residual, &(double){1}, 1, it->err));
        BTE_TRY(bte_step_correct(it, pass));
        BTE_TRY(bte_step_norm(it, s->residual, &norm));
        BTE_TRY(bte_step_record(it, norm));
        if (it->must_save && !last)
            BTE_TRY(bte_step_save(it, s->unknowns));
        last = last && (forced || it->convergence->converged);
    }
    return BTE_OK;
}

static struct bte_iteration begin(struct bte_solver *solver, struct bte_convergence *convergence,
                                  struct bte_error *err)
{
    const double earlier =
        convergence->n_sweeps > 0 ? convergence->records[convergence->n_sweeps - 1].seconds : 0;
    return (struct bte_iteration){.solver = solver,
                                  .settings = &solver->model->spec.settings,
                                  .convergence = convergence,
                                  .start_time = bte_now() - earlier,
                                  .err = err};
}

static int iterate(struct bte_iteration *it)
{
    BTE_TRY(it->settings->iteration == BTE_GMRES ? bte_gmres(it) : iterate_sources(it));
    return bte_ranks_agree(it->solver->runtime->ranks, bte_runtime_wait(it->err), it->err);
}

int bte_iterate(struct bte_solver *solver, const struct bte_watcher *watcher,
                struct bte_convergence *convergence, struct bte_error *err)
{
    struct bte_iteration it = begin(solver, convergence, err);
    it.watcher = watcher;
    return iterate(&it);
}

int bte_measure_first_norm(struct bte_solver *solver, struct bte_convergence *convergence,
                           struct bte_error *err)
{
    struct bte_iteration it = begin(solver, convergence, err);
    double norm;
    return bte_step_true_residual(&it, BTE_RESIDUAL_ONLY, &norm);
}

int bte_iterate_stage(struct bte_solver *solver, struct bte_convergence *convergence, struct bte_error *err)
{
    struct bte_iteration it = begin(solver, convergence, err);
    it.is_stage = true;
    return iterate(&it);
}

int bte_conclude_stage(struct bte_solver *solver, double advance, struct bte_convergence *convergence,
                       struct bte_error *err)
{
    struct bte_iteration it = begin(solver, convergence, err);
    return bte_step_sweep(&it, (struct bte_pass){.unknowns = solver->unknowns,
                                                 .residual = solver->residual,
                                                 .detail = solver->output_detail,
                                                 .with_loads = true,
                                                 .advance = advance});
}

int bte_iterate_fixed(struct bte_solver *solver, int n_sweeps, struct bte_convergence *convergence,
                      struct bte_error *err)
{
    struct bte_iteration it = begin(solver, convergence, err);
    it.fixed_sweeps = n_sweeps;
    return iterate(&it);
}
