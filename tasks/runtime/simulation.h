/* What tasks and collectives cost when StarPU runs on SimGrid, where no kernel runs and time is simulated.
 * The costs come from the JSON file that STARBTE_COSTS names, which tools/simulate.py writes. With any other
 * StarPU, these calls do nothing. */
#ifndef BTE_TASKS_RUNTIME_SIMULATION_H
#define BTE_TASKS_RUNTIME_SIMULATION_H

#include "comm/placement.h"

extern const bool bte_is_simulated;

/* From now on, bte_now is the simulated time. */
void bte_simulate_clock(void);

/* Before StarPU starts: gives each codelet its cost, and the rank the simulated machine's GPUs. */
int bte_simulation_start(struct bte_placement *placement, struct bte_error *err);
void bte_simulation_stop(void);

/* Gives exchange tasks the costs of the file's exchange number `index`, which is 0 at the start. Returns its
 * name, which lasts until the simulation stops; NULL after the last. */
const char *bte_simulate_exchange(int index);

/* Holds the calling thread for as long as the hosts would take to all-reduce that much. */
void bte_simulate_reduction(size_t bytes);

#endif
