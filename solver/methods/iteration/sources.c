/* Source iteration: x <- F(x). The preconditioner only measures how far there is to go. */
#include "solver/methods/iteration/common.h"

int bte_iterate_sources(struct bte_iteration *it)
{
    bte_begin_iteration(it);
    for (bool last = false; !last;) {
        const bool forced = bte_must_finish(it);
        last = forced || it->convergence->converged;
        if (last && it->rule.needs_no_final && it->convergence->n_sweeps > 0)
            break;
        BTE_TRY(bte_apply_to_unknowns(it, last ? BTE_FINAL_RESIDUAL : BTE_RESIDUAL));
        if (!last)
            BTE_TRY(bte_submit_combination(it->op.vectors, it->unknowns, 1, it->basis->vectors, &(double){1},
                                           1, it->err));
        BTE_TRY(bte_record_residual(it, &(double){0}));
        if (it->must_save && !last)
            BTE_TRY(bte_save_unknowns(it, it->unknowns));
        last = last && (forced || it->convergence->converged);
    }
    return BTE_OK;
}
