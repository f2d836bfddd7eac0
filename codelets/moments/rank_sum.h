/* Sums the moments that an all-gather has brought, in the order of the ranks. */
#ifndef BTE_CODELETS_MOMENTS_RANK_SUM_H
#define BTE_CODELETS_MOMENTS_RANK_SUM_H

#include <stddef.h>

#include "codelets/common/portable.h"

enum { BTE_RANK_SUM_GATHERED, BTE_RANK_SUM_MOMENTS, BTE_RANK_SUM_N_BUFFERS };

struct bte_rank_sum_arguments {
    size_t size; /* of one rank's moments */
    int n_ranks;
};

BTE_EXTERN struct starpu_codelet bte_rank_sum_codelet;

#endif
