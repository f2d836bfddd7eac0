#include "comm/exchange.h"

#include <string.h>

#include "base/memory.h"
#include "comm/communicators.h"
#include "comm/gpu_network.h"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
#ifdef BTE_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

const char *const bte_exchange_names[BTE_N_EXCHANGES + 1] = {
    [BTE_HOST_MPI] = "mpi", [BTE_CUDA_MPI] = "cuda-mpi", [BTE_NCCL] = "nccl"};

struct bte_exchange {
    const struct bte_ranks *ranks;
    enum bte_exchange_kind kind;
    bool from_gpu;
    double *staging; /* pinned */
    struct bte_nccl *nccl;
};

/* An MPI that is not CUDA-aware crashes on a device pointer, so one that cannot say counts as not. */
static const char *cuda_mpi_obstacle(void)
{
#ifdef OMPI_HAVE_MPI_EXT_CUDA
    if (MPIX_Query_cuda_support())
        return NULL;
#endif
    return "the MPI library is not CUDA-aware";
}

static const char *nccl_obstacle(const struct bte_placement *placement)
{
#ifdef BTE_WITH_NCCL
    /* NCCL accepts ranks that share a board only if they pose as different hosts. */
    if (!placement->shares_board || getenv("NCCL_HOSTID"))
        return NULL;
    return placement->ranks_per_gpu > 1 ? "ranks share a GPU" : "ranks have MIG slices of one board";
#else
    (void)placement;
    return "this build has no NCCL";
#endif
}

int bte_check_exchange(const struct bte_ranks *ranks, enum bte_exchange_kind kind,
                       const struct bte_placement *placement, int n_gpus, struct bte_error *err)
{
    if (kind == BTE_HOST_MPI)
        return BTE_OK;
    const char *obstacle = kind == BTE_NCCL ? nccl_obstacle(placement) : cuda_mpi_obstacle();
    if (n_gpus == 0)
        obstacle = "it needs a GPU worker on every rank";
    const int status = obstacle ? BTE_REJECT(err, BTE_NOWHERE, "the %s exchange is not available: %s",
                                             bte_exchange_names[kind], obstacle)
                                : BTE_OK;
    return bte_ranks_agree(ranks, status, err);
}

int bte_exchange_create(struct bte_ranks *ranks, enum bte_exchange_kind kind,
                        const struct bte_placement *placement, int n_gpus, struct bte_exchange **exchange,
                        struct bte_error *err)
{
    if (kind == BTE_BEST_EXCHANGE) {
        kind = ranks->n_ranks > 1 ? BTE_NCCL : BTE_HOST_MPI;
        while (bte_check_exchange(ranks, kind, placement, n_gpus, err) != BTE_OK)
            kind--;
    }
    BTE_TRY(bte_check_exchange(ranks, kind, placement, n_gpus, err));
    BTE_ALLOCATE(*exchange, 1, err);
    **exchange = (struct bte_exchange){.ranks = ranks, .kind = kind, .from_gpu = n_gpus > 0};
#ifdef BTE_WITH_NCCL
    if (kind == BTE_NCCL && ranks->n_ranks > 1)
        return bte_nccl_create(ranks, placement->gpus[0], &(*exchange)->nccl, err);
#endif
    return BTE_OK;
}

void bte_exchange_destroy(struct bte_exchange *exchange)
{
    if (!exchange)
        return;
#ifdef BTE_WITH_NCCL
    bte_nccl_destroy(exchange->nccl);
#endif
#ifdef BTE_WITH_CUDA
    if (exchange->staging)
        cudaFreeHost(exchange->staging);
#endif
    free(exchange);
}

enum bte_exchange_kind bte_exchange_kind(const struct bte_exchange *exchange)
{
    return exchange->kind;
}

/* Also takes device pointers, if MPI is CUDA-aware. */
void bte_exchange_on_host(const struct bte_exchange *exchange, struct bte_message m)
{
    const size_t n_imitated = exchange->ranks->role.n_ranks - exchange->ranks->n_ranks;
    if (m.gathered && n_imitated > 0)
        memset(m.gathered + m.count, 0, n_imitated * m.count * sizeof(double));
    if (m.gathered)
        MPI_Allgather(m.values, m.count, MPI_DOUBLE, m.gathered, m.count, MPI_DOUBLE, exchange->ranks->all);
    else
        MPI_Allreduce(MPI_IN_PLACE, m.values, m.count, MPI_DOUBLE, MPI_SUM, exchange->ranks->all);
}

#ifdef BTE_WITH_CUDA

int bte_exchange_reserve(struct bte_exchange *exchange, size_t n_values, struct bte_error *err)
{
    if (exchange->kind != BTE_HOST_MPI || !exchange->from_gpu)
        return BTE_OK;
    if (exchange->staging)
        cudaFreeHost(exchange->staging);
    exchange->staging = NULL;
    const cudaError_t code =
        cudaHostAlloc((void **)&exchange->staging, n_values * sizeof(double), cudaHostAllocPortable);
    return code ? BTE_FAIL(err, "cannot pin memory for the exchange: %s", cudaGetErrorString(code)) : BTE_OK;
}

/* Takes part whatever CUDA says, so that no rank is left waiting. */
static void pass_through_host(const struct bte_exchange *exchange, struct bte_message m, cudaStream_t stream)
{
    const size_t bytes = m.count * sizeof(double);
    const struct bte_message staged = {exchange->staging, m.gathered ? exchange->staging + m.count : NULL,
                                       m.count};
    cudaMemcpyAsync(staged.values, m.values, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    bte_exchange_on_host(exchange, staged);
    if (m.gathered)
        cudaMemcpyAsync(m.gathered, staged.gathered, exchange->ranks->role.n_ranks * bytes,
                        cudaMemcpyHostToDevice, stream);
    else
        cudaMemcpyAsync(m.values, staged.values, bytes, cudaMemcpyHostToDevice, stream);
}

const char *bte_exchange_on_gpu(const struct bte_exchange *exchange, struct bte_message m, void *stream)
{
#ifdef BTE_WITH_NCCL
    if (exchange->nccl) {
        bte_nccl_exchange(exchange->nccl, m.values, m.gathered, m.count, stream);
        return NULL;
    }
#endif
    if (exchange->kind == BTE_CUDA_MPI) {
        cudaStreamSynchronize(stream);
        bte_exchange_on_host(exchange, m);
    } else {
        pass_through_host(exchange, m, stream);
    }
    const cudaError_t code = cudaGetLastError();
    return code ? cudaGetErrorString(code) : NULL;
}

#else

int bte_exchange_reserve(struct bte_exchange *exchange, size_t n_values, struct bte_error *err)
{
    (void)exchange, (void)n_values, (void)err;
    return BTE_OK;
}

#endif
