/* When a run may replace what its folder holds. Only the first rank asks. */
#ifndef BTE_SOLVER_RUN_REPLACING_H
#define BTE_SOLVER_RUN_REPLACING_H

#include "solver/run/run.h"

/* Refuses to replace a long run that could be resumed instead, or a start that later runs would need. Finds
 * whether the run's own start is among what it replaces. */
int bte_check_succession(const struct bte_run *run, bool *replaces_start);

/* Only that, as the first rank sees it; true also if it cannot tell. */
bool bte_may_replace_start(const struct bte_run *run);

/* Makes a folder that of the model's case file. Unless `replace` is set, it refuses one with other results.
 */
int bte_reserve_folder(struct bte_claim *claim, const struct bte_model *model, bool replace,
                       struct bte_error *err);

#endif
