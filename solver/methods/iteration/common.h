/* What source iteration and GMRES are both made of. */
#ifndef BTE_SOLVER_METHODS_ITERATION_COMMON_H
#define BTE_SOLVER_METHODS_ITERATION_COMMON_H

#include "solver/methods/iteration/iteration.h"

void bte_begin_iteration(struct bte_iteration *it);

/* Ends a sweep whose preconditioned residual has this norm. */
int bte_record_sweep(struct bte_iteration *it, double norm);

/* Preconditions the residual in the basis's first vector, and records its norm. */
int bte_record_residual(struct bte_iteration *it, double *norm);

/* Answers `must_save`. */
int bte_save_unknowns(struct bte_iteration *it, struct bte_buffer *unknowns);

/* Whether the next sweep must be the last. */
bool bte_must_finish(const struct bte_iteration *it);

static inline int bte_apply_to_unknowns(struct bte_iteration *it, enum bte_application kind)
{
    return it->op.apply(it->op.context, kind, 0, it->unknowns, it->basis->vectors[0], it->err);
}

static inline bool bte_heeds_values(const struct bte_iteration *it)
{
    return it->rule.tolerance > 0;
}

#endif
