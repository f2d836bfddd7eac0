/* Sums the ranks' moments, from plain pointers. Calls are collective, and never overlap other MPI calls. */
#ifndef BTE_COMM_EXCHANGE_H
#define BTE_COMM_EXCHANGE_H

#include "comm/placement.h"

/* From worst to best. */
enum bte_exchange_kind {
    BTE_HOST_MPI,
    BTE_CUDA_MPI,
    BTE_NCCL,
    BTE_N_EXCHANGES,
    BTE_BEST_EXCHANGE = BTE_N_EXCHANGES
};

extern const char *const bte_exchange_names[BTE_N_EXCHANGES + 1];

struct bte_exchange;

/* Whether every rank can use a kind; if not, `err` says why. `n_gpus` counts this rank's GPU workers. */
int bte_check_exchange(const struct bte_ranks *ranks, enum bte_exchange_kind kind,
                       const struct bte_placement *placement, int n_gpus, struct bte_error *err);

/* NCCL runs on the placement's first GPU, which the calling thread must have chosen. A rank can fail alone.
 * The caller destroys *exchange, also after a failure. */
int bte_exchange_create(struct bte_ranks *ranks, enum bte_exchange_kind kind,
                        const struct bte_placement *placement, int n_gpus, struct bte_exchange **exchange,
                        struct bte_error *err);
void bte_exchange_destroy(struct bte_exchange *exchange);

enum bte_exchange_kind bte_exchange_kind(const struct bte_exchange *exchange);

/* With `gathered`, all-gathers `count` values from each rank into it. With NULL, all-reduces them in place.
 */
struct bte_message {
    double *values, *gathered;
    int count;
};

/* Makes room for messages from a GPU to pass through the host. Not collective. */
int bte_exchange_reserve(struct bte_exchange *exchange, size_t n_values, struct bte_error *err);

void bte_exchange_on_host(const struct bte_exchange *exchange, struct bte_message message);

/* The message is in GPU memory, and complete when the CUDA stream is. Returns NULL, or why it failed. */
const char *bte_exchange_on_gpu(const struct bte_exchange *exchange, struct bte_message message,
                                void *stream);

#endif
