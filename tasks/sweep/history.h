/* The angular field that a transient sweeper keeps, as the host sees it. Not collective. */
#ifndef BTE_TASKS_SWEEP_HISTORY_H
#define BTE_TASKS_SWEEP_HISTORY_H

#include "tasks/sweep/sweeper.h"

/* One direction's intensities, as [swept dof][band] with all of the model's bands. Only the rank's own are
 * read or written. `beam` counts among its own. Both wait. */
void bte_history_read(const struct bte_sweeper *sweeper, int beam, int polar, double *values);
void bte_history_write(const struct bte_sweeper *sweeper, int beam, int polar, const double *values);

/* Copies one of the two histories to the other, where each tile lives. Returns at once. */
int bte_submit_history_copy(const struct bte_sweeper *sweeper, enum bte_field_kind to,
                            enum bte_field_kind from, struct bte_error *err);

#endif
