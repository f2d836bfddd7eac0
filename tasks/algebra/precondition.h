/* The DSA as a task. */
#ifndef BTE_TASKS_ALGEBRA_PRECONDITION_H
#define BTE_TASKS_ALGEBRA_PRECONDITION_H

#include "codelets/precondition/precondition.h"
#include "tasks/sweep/sweeper.h"

struct bte_preconditioner {
    const struct bte_hierarchy *hierarchy; /* borrowed, as is its pack */
    struct bte_buffer *pack, *scratch;
};

/* Free the corrector also after a failure. */
int bte_preconditioner_init(struct bte_preconditioner *preconditioner, const struct bte_runtime *runtime,
                            const struct bte_sweeper *sweeper, const struct bte_hierarchy *hierarchy,
                            const struct bte_pack *pack, struct bte_error *err);
void bte_preconditioner_free(struct bte_preconditioner *preconditioner);

/* Corrects the residual of the pass that was submitted last. Returns at once. */
int bte_submit_preconditioner(const struct bte_preconditioner *preconditioner,
                              const struct bte_sweeper *sweeper, const struct bte_pass *pass,
                              struct bte_error *err);

#endif
