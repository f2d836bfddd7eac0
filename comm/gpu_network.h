/* An NCCL communicator, with a thread that watches its network. Only for builds with NCCL. */
#ifndef BTE_COMM_GPU_NETWORK_H
#define BTE_COMM_GPU_NETWORK_H

#include "comm/ranks.h"

struct bte_nccl;

/* Collective. The calling thread must have chosen `gpu`. A rank can fail alone. The caller destroys it,
 * also after a failure. A later fault of the network ends the collective in flight, and cuts the rank off. */
int bte_nccl_create(struct bte_ranks *ranks, int gpu, struct bte_nccl **created, struct bte_error *err);
void bte_nccl_destroy(struct bte_nccl *nccl);

/* Queues an all-gather on a CUDA stream or, if `gathered` is NULL, an all-reduce in place. A failure cuts the
 * rank off, and then the ranks' next agreement reports it. */
void bte_nccl_exchange(struct bte_nccl *nccl, double *values, double *gathered, int count, void *stream);

#endif
