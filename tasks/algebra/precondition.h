/* The preconditioner as a task. */
#ifndef BTE_TASKS_ALGEBRA_PRECONDITION_H
#define BTE_TASKS_ALGEBRA_PRECONDITION_H

#include "codelets/precondition/precondition.h"
#include "tasks/sweep/sweeper.h"

struct bte_preconditioner {
    struct bte_coarse_problems coarse;
    struct bte_pack pack;
    double rate; /* 1/s, that it was built for */
    struct bte_coarse_angle angle;
    struct bte_pack angle_pack;
    struct bte_buffer *buffer, *angle_buffer, *scratch;
};

/* Once its first members are filled. Free it also after a failure. */
int bte_preconditioner_register(struct bte_preconditioner *preconditioner, const struct bte_sweeper *sweeper,
                                struct bte_error *err);

/* Waits for its tasks, after which its packs may change. */
void bte_preconditioner_unregister(struct bte_preconditioner *preconditioner);
void bte_preconditioner_free(struct bte_preconditioner *preconditioner);

/* On the residual of the pass that was submitted last. Returns at once. */
int bte_submit_preconditioner(const struct bte_preconditioner *preconditioner,
                              const struct bte_sweeper *sweeper, const struct bte_pass *pass,
                              struct bte_error *err);

#endif
