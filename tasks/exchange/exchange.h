/* The exchange as tasks: it turns each rank's moments into the sum over all ranks. */
#ifndef BTE_TASKS_EXCHANGE_H
#define BTE_TASKS_EXCHANGE_H

#include "tasks/sweep/sweeper.h"

/* An all-gather is summed in the order of the ranks. An all-reduce's volume does not grow with them. */
enum bte_collective { BTE_ALLGATHER, BTE_ALLREDUCE, BTE_BEST_COLLECTIVE };

extern const char *const bte_collective_names[BTE_BEST_COLLECTIVE + 1];

struct bte_exchanger {
    const struct bte_runtime *runtime; /* borrowed */
    enum bte_collective collective;
    struct bte_buffer *gathered;
};

/* Free the exchanger also after a failure. Not collective. */
int bte_exchanger_init(struct bte_exchanger *exchanger, const struct bte_runtime *runtime,
                       const struct bte_transport *transport, enum bte_collective collective,
                       enum bte_detail max_detail, struct bte_error *err);
void bte_exchanger_free(struct bte_exchanger *exchanger);

/* Does nothing on one rank, or if no cell is swept. Passes of one detail follow each other through their
 * moments, so every rank's collectives run in the same order; wait before changing the detail, and before any
 * other MPI call. */
int bte_submit_exchange(const struct bte_exchanger *exchanger, const struct bte_sweeper *sweeper,
                        const struct bte_pass *pass, struct bte_error *err);

#endif
