/* Writes results into a folder that has been claimed. A failure leaves the files that were in it as they
 * were. */
#ifndef BTE_SOLVER_OUTPUT_FILES_RESULTS_H
#define BTE_SOLVER_OUTPUT_FILES_RESULTS_H

#include "solver/output/files/summary.h"
#include "solver/output/snapshot.h"

/* Adds the time that this takes to the summary. */
int bte_write_results(const struct bte_snapshot *snapshot, json_t *summary, const char *folder,
                      struct bte_error *err);

/* While a transient run goes on: probes.csv with fields.pvd, and one of the frames that the latter lists,
 * which uses up the solution's fields. */
int bte_write_series(const struct bte_solution *solution, const char *folder, struct bte_error *err);
int bte_write_frame(struct bte_solution *solution, const char *folder, size_t frame, struct bte_error *err);

/* From this one on. A killed run may have got further than its checkpoint. */
int bte_remove_frames(const char *folder, size_t first, struct bte_error *err);

#endif
