/* What steady and transient runs share: when they are saved, and how they are taken up again. Collective. */
#ifndef BTE_SOLVER_RUN_SAVING_H
#define BTE_SOLVER_RUN_SAVING_H

#include "solver/run/run.h"

/* Reports progress, and returns what this rank asks for. Not collective. */
enum bte_request bte_report_progress(struct bte_run *run, const struct starbte_progress *progress);

/* A number of the header's `state`. */
struct bte_state_number {
    const char *key;
    double *value;
};

/* All that a kind of run keeps. Both directions go through one function, so they cannot drift apart. */
struct bte_saved_state {
    const struct bte_state_number *numbers;                      /* ends with a NULL key */
    int (*transfer)(void *context, struct bte_checkpoint *file); /* its arrays, after the numbers */
    void *context;
};

/* `zero` is the temperature, in K, that the fields are measured from. */
int bte_save(struct bte_run *run, const struct bte_saved_state *saved, double zero);

/* At the end. If the run is complete, a failure is only worth a warning, since its results matter more. */
int bte_save_last(struct bte_run *run, const struct bte_saved_state *saved, double zero);

/* Loads the folder's checkpoint, on its own angles, if the options ask for it, and if it has got beyond the
 * start. */
int bte_resume(struct bte_run *run, const struct bte_saved_state *saved, bool *resumed);

/* Makes the folder this run's. It comes after the start has been read, and before anything is written. */
int bte_take_over_folder(struct bte_run *run, bool resumed);

/* Saves a start that was read from the run's own folder, since no other copy of it will be left. */
int bte_save_start(struct bte_run *run, const struct bte_saved_state *saved, double zero);

#endif
