/* The folder of results. A failure leaves the files that were in it as they were. */
#ifndef BTE_SOLVER_FOLDER_H
#define BTE_SOLVER_FOLDER_H

#include "solver/results/files/summary.h"

/* Creates the folder and its parents, and checks that it can be written. */
int bte_prepare_folder(const char *folder, struct bte_error *err);

int bte_write_results(const struct bte_solution *solution, const json_t *summary, const char *folder,
                      struct bte_error *err);

/* While a transient run goes on: probes.csv with fields.pvd, and one of the frames that the latter lists. */
int bte_write_journal(const struct bte_solution *solution, const char *folder, struct bte_error *err);
int bte_write_frame(const struct bte_solution *solution, const char *folder, size_t frame,
                    struct bte_error *err);

/* Those that a killed run has left. */
int bte_remove_drafts(const char *folder, struct bte_error *err);

/* From this one on. An earlier run may have left more than the last has replaced. */
int bte_remove_frames(const char *folder, size_t first, struct bte_error *err);

#endif
