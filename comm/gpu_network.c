#include "comm/gpu_network.h"

#ifdef BTE_WITH_NCCL

#include <nccl.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>

#include "base/environment.h"
#include "base/memory.h"
#include "comm/communicators.h"
#include "comm/gpus.h"

struct bte_nccl {
    struct bte_ranks *ranks;
    int gpu;
    pthread_mutex_t lock;    /* of the communicator */
    ncclComm_t communicator; /* NULL after a fault */
    pthread_t watcher;
    sem_t dismissal; /* of the watcher */
};

/* Needs the lock. Only an abort ends a kernel that waits for the network. What it leaves is no sum, so the
 * rank is cut off first. */
static void abort_on_fault(struct bte_nccl *nccl, ncclResult_t result)
{
    if (result == ncclSuccess || result == ncclInProgress)
        return;
    nccl->ranks->network_fault = ncclGetErrorString(result);
    ncclCommAbort(nccl->communicator);
    nccl->communicator = NULL;
}

static bool is_dismissed_soon(struct bte_nccl *nccl)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec++;
    return sem_clockwait(&nccl->dismissal, CLOCK_MONOTONIC, &deadline) == 0;
}

static void *watch_network(void *any_nccl)
{
    struct bte_nccl *nccl = any_nccl;
    bte_choose_gpu(nccl->gpu);
    while (!is_dismissed_soon(nccl)) {
        pthread_mutex_lock(&nccl->lock);
        if (nccl->communicator) {
            ncclResult_t state = ncclSuccess;
            const ncclResult_t result = ncclCommGetAsyncError(nccl->communicator, &state);
            abort_on_fault(nccl, result == ncclSuccess ? state : result);
        }
        pthread_mutex_unlock(&nccl->lock);
    }
    return NULL;
}

static int check_start(ncclResult_t result, struct bte_error *err)
{
    if (result == ncclSuccess)
        return BTE_OK;
    return BTE_FAIL(err,
                    "cannot start NCCL: %s. NCCL_DEBUG=WARN says more, and --exchange mpi does without it",
                    ncclGetErrorString(result));
}

static int connect_ranks(const struct bte_ranks *ranks, ncclComm_t *communicator, struct bte_error *err)
{
    BTE_SCOPED_ENVIRONMENT environment = {0};
    bte_set_default_variable(&environment, "NCCL_RUNTIME_CONNECT", "0"); /* now, rather than within a task */
    ncclUniqueId id = {0};
    BTE_TRY(
        bte_ranks_agree(ranks, check_start(ranks->rank == 0 ? ncclGetUniqueId(&id) : ncclSuccess, err), err));
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, ranks->all);
    /* The others may wait within this call for a rank that has failed, so there can be no agreement. */
    return check_start(ncclCommInitRank(communicator, ranks->n_ranks, id, ranks->rank), err);
}

int bte_nccl_create(struct bte_ranks *ranks, int gpu, struct bte_nccl **created, struct bte_error *err)
{
    BTE_ALLOCATE(*created, 1, err);
    struct bte_nccl *nccl = *created;
    *nccl = (struct bte_nccl){.ranks = ranks, .gpu = gpu, .lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&nccl->dismissal, false, 0);
    BTE_TRY(connect_ranks(ranks, &nccl->communicator, err));
    const int code = pthread_create(&nccl->watcher, NULL, watch_network, nccl);
    ranks->is_watched = code == 0;
    return code ? BTE_FAIL(err, "cannot start a thread to watch the network: %s", strerror(code)) : BTE_OK;
}

void bte_nccl_destroy(struct bte_nccl *nccl)
{
    if (!nccl)
        return;
    const bool in_step = nccl->ranks->is_watched && !nccl->ranks->abandoned;
    if (nccl->ranks->is_watched) {
        sem_post(&nccl->dismissal);
        pthread_join(nccl->watcher, NULL);
        nccl->ranks->is_watched = false;
    }
    if (nccl->communicator)
        (in_step ? ncclCommDestroy : ncclCommAbort)(nccl->communicator);
    sem_destroy(&nccl->dismissal);
    free(nccl);
}

void bte_nccl_exchange(struct bte_nccl *nccl, double *values, double *gathered, int count, void *stream)
{
    pthread_mutex_lock(&nccl->lock);
    ncclComm_t all = nccl->communicator;
    if (all)
        abort_on_fault(nccl, gathered
                                 ? ncclAllGather(values, gathered, count, ncclDouble, all, stream)
                                 : ncclAllReduce(values, values, count, ncclDouble, ncclSum, all, stream));
    pthread_mutex_unlock(&nccl->lock);
}

#endif
