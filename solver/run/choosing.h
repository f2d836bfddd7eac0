/* Leads a run up a ladder of angles. Collective. */
#ifndef BTE_SOLVER_RUN_CHOOSING_H
#define BTE_SOLVER_RUN_CHOOSING_H

#include "solver/methods/ladder.h"
#include "solver/run/run.h"

enum bte_trial_outcome { BTE_TRIAL_SOLVED, BTE_TRIAL_UNCONVERGED, BTE_TRIAL_INTERRUPTED };

/* Solves roughly on the solver's angles, which are new to it unless `stays`, and finds their figures. */
struct bte_trial {
    int (*run)(void *context, bool stays, struct bte_figures *figures, enum bte_trial_outcome *outcome);
    void *context;
};

/* Adds rungs until the best is accurate or a limit is met, and fills the solution's choice. It leaves the
 * solver on any angles or none, unless it is interrupted. */
int bte_choose_angles(struct bte_run *run, struct bte_ladder *ladder, struct bte_trial trial,
                      bool *interrupted);

/* Gives the solver the best rung's angles. What barely fitted once may not again, so the best can change. */
int bte_take_best_angles(struct bte_run *run, struct bte_ladder *ladder);

/* If `status` is a failure that all ranks know of, as for lack of memory, makes a coarser rung the best.
 * False if it is not, or there is none. */
bool bte_give_up_best_angles(struct bte_run *run, struct bte_ladder *ladder, int status);

/* Its rungs and its best, to or from a checkpoint. */
int bte_transfer_ladder(struct bte_checkpoint *file, struct bte_ladder *ladder, struct bte_error *err);

#endif
