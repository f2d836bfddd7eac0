/* A solver's fields to or from a checkpoint, in an order that does not depend on ranks, workers or tiles.
 * `shift` is added to every temperature that is read. Collective. */
#ifndef BTE_SOLVER_OUTPUT_CHECKPOINT_FIELDS_H
#define BTE_SOLVER_OUTPUT_CHECKPOINT_FIELDS_H

#include "solver/methods/solver.h"
#include "solver/output/checkpoint/file.h"

/* The lattice temperature comes first. */
int bte_transfer_vector(struct bte_checkpoint *file, const struct bte_solver *solver,
                        struct bte_buffer *vector, double shift, struct bte_error *err);
int bte_transfer_history(struct bte_checkpoint *file, const struct bte_solver *solver, double shift,
                         struct bte_error *err);

#endif
