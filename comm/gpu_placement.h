/* The GPUs' part of a placement. */
#ifndef BTE_COMM_GPU_PLACEMENT_H
#define BTE_COMM_GPU_PLACEMENT_H

#include "comm/placement.h"

/* Fills the members about GPUs in the placement of each of a node's ranks. Their lists of GPUs may overlap in
 * any way. The most ranks on one GPU are as few as those lists allow. */
int bte_place_gpus(const struct bte_allowance *allowances, int n_ranks, struct bte_placement *placements,
                   struct bte_error *err);

#endif
