/* The (band, direction) solve by Jacobi-preconditioned BiCGSTAB, at order 1, for every pair of a tile.
 * It takes the sweep's arguments and buffers, with matrices for the entries, and two buffers more. */
#ifndef BTE_CODELETS_BICGSTAB_H
#define BTE_CODELETS_BICGSTAB_H

#include "codelets/sweep/sweep.h"

enum {
    BTE_BICGSTAB_FIELD =
        BTE_SWEEP_N_BUFFERS, /* the tile's own intensities, from which the next solve starts */
    BTE_BICGSTAB_COUNTS,     /* [system][BTE_BICGSTAB_N_COUNTS] */
    BTE_BICGSTAB_N_BUFFERS
};

/* The first two are summed over all of a system's solves. The last is 1 if its latest ran out of iterations.
 */
enum { BTE_BICGSTAB_ITERATIONS, BTE_BICGSTAB_RESTARTS, BTE_BICGSTAB_UNSOLVED, BTE_BICGSTAB_N_COUNTS };

BTE_EXTERN struct starpu_codelet bte_bicgstab_codelet;

/* In doubles. The field is that of one pair. Both lasting buffers must start as zeros. */
BTE_EXTERN size_t bte_bicgstab_field_size(const struct bte_transport *transport);
BTE_EXTERN size_t bte_bicgstab_scratch_size(const struct bte_transport *transport,
                                            const struct bte_tile *tile, bool on_gpu);

#endif
