/* What steady and transient runs share: when they are saved, and how they are taken up again. Collective. */
#ifndef BTE_SOLVER_RUN_SAVING_H
#define BTE_SOLVER_RUN_SAVING_H

#include "solver/run/run.h"

int bte_run_steady(struct bte_run *run);
int bte_run_transient(struct bte_run *run);

/* Reports progress, and returns what this rank wishes. Not collective. */
enum bte_wish bte_consult(struct bte_run *run, const struct starbte_progress *progress);

/* A number of the header's `state`. */
struct bte_state_number {
    const char *key;
    double *value;
};

/* All that a kind of run keeps. Both directions go through one function, so they cannot drift apart. */
struct bte_keeper {
    const struct bte_state_number *entries; /* ends with a NULL key */
    int (*transfer)(void *context,
                    struct bte_checkpoint *file); /* after the entries; the unknowns come first */
    void *context;
};

/* `zero` is the temperature, in K, that the fields are measured from. */
int bte_save(struct bte_run *run, const struct bte_keeper *keeper, double zero);

/* At the end. If the run is complete, a failure is only worth a warning, since its results matter more. */
int bte_save_last(struct bte_run *run, const struct bte_keeper *keeper, double zero);

/* Loads the folder's checkpoint if the options ask for it, and if it has got beyond the start. */
int bte_resume(struct bte_run *run, const struct bte_keeper *keeper, bool *resumed);

/* Makes the folder this run's. It comes after the start has been read, and before anything is written. */
int bte_take_over_folder(struct bte_run *run, bool resumed);

/* Saves a start that was read from the run's own folder, since no other copy of it will be left. */
int bte_save_start(struct bte_run *run, const struct bte_keeper *keeper, double zero);

/* Loads the unknowns of the earlier result that the case names. If it has all of them, `*whole` is set and
 * the file stands after them; otherwise they are in equilibrium with its temperature. `*shift` turns its
 * temperatures into ours. */
int bte_open_start(struct bte_run *run, struct bte_checkpoint *file, bool *whole, double *shift);

#endif
