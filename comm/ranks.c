#include "comm/ranks.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/memory.h"
#include "comm/communicators.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define LEAK_CHECK(action) __lsan_##action()
#else
#define LEAK_CHECK(action)
#endif

static bool job_abandoned;
static pid_t starter; /* of MPI; its forks inherit its exit handlers */

static void stop_mpi(void)
{
    int stopped;
    MPI_Finalized(&stopped);
    if (!stopped && !job_abandoned && getpid() == starter)
        MPI_Finalize();
}

static int start_mpi(struct bte_error *err)
{
    const bool is_alone = !getenv("PMIX_RANK") && !getenv("PMI_RANK") && !getenv("OMPI_COMM_WORLD_RANK");
    BTE_TRY(bte_require_memory(is_alone ? 56e6 : 88e6, "MPI", err)); /* its plug-ins, threads and buffers */

    BTE_SCOPED_ENVIRONMENT environment = {0};
    bte_spare_hwloc_devices(&environment, !is_alone);
    if (is_alone) { /* Open MPI would spend 0.4 s starting a daemon and probing networks */
        bte_set_default_variable(&environment, "OMPI_MCA_ess_singleton_isolated", "1");
        /* Lone processes would all use one folder, and remove it under each other. */
        bte_set_default_variable(&environment, "OMPI_MCA_orte_create_session_dirs", "0");
        bte_set_default_variable(&environment, "OMPI_MCA_pml", "ob1");
        bte_set_default_variable(&environment, "OMPI_MCA_btl", "self");
    }
    char **variables =
        is_alone ? bte_list_variables() : NULL; /* with those that it adds, mpirun would fail */
    int provided;
    LEAK_CHECK(disable); /* Open MPI's plug-ins keep some of what they allocate */
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    LEAK_CHECK(enable);
    bte_unset_other_variables(variables);
    starter = getpid();
    atexit(stop_mpi);
    return BTE_OK;
}

static int find_communicator(const int *handle, MPI_Comm *communicator, struct bte_error *err)
{
    int started, stopped;
    MPI_Initialized(&started);
    MPI_Finalized(&stopped);
    if (stopped || (handle && !started))
        return BTE_REJECT(err, BTE_NOWHERE, "MPI %s",
                          stopped ? "has been finalised" : "has not been started");
    if (!started)
        BTE_TRY(start_mpi(err));
    *communicator = handle ? MPI_Comm_f2c(*handle) : MPI_COMM_WORLD;
    return *communicator == MPI_COMM_NULL ? BTE_REJECT(err, BTE_NOWHERE, "the communicator is null") : BTE_OK;
}

int bte_ranks_create(const int *communicator, struct bte_ranks **ranks, struct bte_error *err)
{
    MPI_Comm given;
    BTE_TRY(find_communicator(communicator, &given, err));
    BTE_ALLOCATE(*ranks, 1, err);
    struct bte_ranks *r = *ranks;
    MPI_Comm_dup(given, &r->all);
    MPI_Comm_rank(r->all, &r->rank);
    MPI_Comm_size(r->all, &r->n_ranks);
    MPI_Comm_split_type(r->all, MPI_COMM_TYPE_SHARED, r->rank, MPI_INFO_NULL, &r->node);
    MPI_Comm_rank(r->node, &r->node_rank);
    MPI_Comm_size(r->node, &r->n_node_ranks);
    bte_ranks_stop_imitating(r);

    int threading;
    MPI_Query_thread(&threading);
    if (r->n_ranks > 1 && threading < MPI_THREAD_SERIALIZED)
        return BTE_FAIL(err, "workers call MPI, so it must be started with at least MPI_THREAD_SERIALIZED");
    return BTE_OK;
}

void bte_ranks_abandon(struct bte_ranks *ranks)
{
    ranks->abandoned = job_abandoned = true;
}

void bte_ranks_destroy(struct bte_ranks *ranks)
{
    if (!ranks)
        return;
    if (!ranks->abandoned) {
        MPI_Comm_free(&ranks->node);
        MPI_Comm_free(&ranks->all);
    }
    free(ranks);
}

int bte_rank(const struct bte_ranks *ranks)
{
    return ranks->rank;
}

int bte_n_ranks(const struct bte_ranks *ranks)
{
    return ranks->n_ranks;
}

struct bte_role bte_role(const struct bte_ranks *ranks)
{
    return ranks->role;
}

void bte_ranks_imitate(struct bte_ranks *ranks, struct bte_role role, bte_reduction_hook *hook)
{
    ranks->role = role;
    ranks->on_reduction = hook;
}

void bte_ranks_stop_imitating(struct bte_ranks *ranks)
{
    bte_ranks_imitate(ranks, (struct bte_role){ranks->rank, ranks->n_ranks}, NULL);
}

void bte_mpi_version(char *text, size_t size)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    snprintf(text, size, "%.*s", (int)strcspn(version, ",\n"), version);
}

/* After a fault of the network, the others may never come: they can be waiting for this rank on their GPUs. A
 * long wait leaves the core to a rank that still works. */
static void reduce_patiently(const struct bte_ranks *ranks, void *values, int count, MPI_Datatype type,
                             MPI_Op op)
{
    const double shortest_nap = 50e-6, longest_nap = 500e-6, start = MPI_Wtime();
    if (ranks->network_fault)
        return;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, type, op, ranks->all, &request);
    for (int done = false; !done && !ranks->network_fault;) {
        const double nap = count == 1 ? fmin((MPI_Wtime() - start) / 64, longest_nap) : 0;
        if (nap > shortest_nap)
            nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * nap)}, NULL);
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
} // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): MPI cannot cancel a collective

static void reduce(const struct bte_ranks *ranks, void *values, int count, MPI_Datatype type, MPI_Op op)
{
    if (ranks->is_watched)
        reduce_patiently(ranks, values, count, type, op);
    else
        MPI_Allreduce(MPI_IN_PLACE, values, count, type, op, ranks->all);
    if (ranks->on_reduction) {
        int size;
        MPI_Type_size(type, &size);
        ranks->on_reduction((size_t)count * size);
    }
}

int bte_ranks_agree(const struct bte_ranks *ranks, int status, struct bte_error *err)
{
    if (status != BTE_OK && err->agreed)
        return status;
    int first = status == BTE_OK ? ranks->n_ranks : ranks->rank;
    (ranks->n_ranks > 1 ? reduce_patiently : reduce)(ranks, &first, 1, MPI_INT, MPI_MIN);
    if (ranks->network_fault)
        return BTE_FAIL(err, "NCCL failed on rank %d: %s. NCCL_DEBUG=WARN says more", ranks->rank,
                        ranks->network_fault);
    if (first == ranks->n_ranks)
        return BTE_OK;
    MPI_Bcast(err, sizeof *err, MPI_BYTE, first, ranks->all);
    if (first > 0) {
        const struct bte_error theirs = *err;
        bte_describe_error(err, theirs.status, BTE_NOWHERE, "%s (on rank %d)", theirs.message, first);
    }
    err->agreed = true;
    return err->status;
}

enum { PIECE = 1 << 24 }; /* MPI counts in 32 bits, and a reduction takes memory of its own */

void bte_ranks_sum(const struct bte_ranks *ranks, double *values, size_t count)
{
    for (size_t first = 0; first < count; first += PIECE)
        reduce(ranks, values + first, (int)BTE_MIN(count - first, PIECE), MPI_DOUBLE, MPI_SUM);
}

void bte_ranks_unite(const struct bte_ranks *ranks, bool *flags, int count)
{
    reduce(ranks, flags, count, MPI_C_BOOL, MPI_LOR);
}

double bte_ranks_max(const struct bte_ranks *ranks, double value)
{
    reduce(ranks, &value, 1, MPI_DOUBLE, MPI_MAX);
    return value;
}

void bte_ranks_broadcast(const struct bte_ranks *ranks, void *data, size_t size)
{
    for (size_t first = 0; first < size && !ranks->network_fault; first += PIECE)
        MPI_Bcast((char *)data + first, (int)BTE_MIN(size - first, PIECE), MPI_BYTE, 0, ranks->all);
}

bool bte_ranks_are_alike(const struct bte_ranks *ranks, const double *values, int count)
{
    bool alike = true;
    for (int i = 0; i < count; i++) {
        const double most = bte_ranks_max(ranks, values[i]), least = -bte_ranks_max(ranks, -values[i]);
        alike &= most - least <= 1e-11 * fabs(most);
    }
    return alike;
}

void bte_ranks_print(const struct bte_ranks *ranks, char line[BTE_LINE_SIZE], FILE *stream)
{
    if (ranks->rank > 0)
        MPI_Send(line, BTE_LINE_SIZE, MPI_CHAR, 0, 0, ranks->all);
    for (int rank = 0; ranks->rank == 0 && rank < ranks->n_ranks; rank++) {
        if (rank > 0)
            MPI_Recv(line, BTE_LINE_SIZE, MPI_CHAR, rank, 0, ranks->all, MPI_STATUS_IGNORE);
        fprintf(stream, "%s\n", line);
    }
}

static int make_room_to_join(const struct bte_ranks *ranks, double total, char **joined, int **counts,
                             struct bte_error *err)
{
    if (total >= INT_MAX)
        return BTE_FAIL(err, "the ranks have %.3g GB of text, which is too much to gather", 1e-9 * total);
    BTE_ALLOCATE(*joined, ranks->rank == 0 ? (size_t)total + 1 : 1, err);
    BTE_ALLOCATE(*counts, 2 * (size_t)ranks->n_ranks, err);
    return BTE_OK;
}

int bte_ranks_join(const struct bte_ranks *ranks, char **text, struct bte_error *err)
{
    BTE_SCOPED char *joined = NULL;
    BTE_SCOPED int *counts = NULL;
    double total = (double)strlen(*text);
    const int length = (int)fmin(total, INT_MAX);
    bte_ranks_sum(ranks, &total, 1);
    const int status = make_room_to_join(ranks, total, &joined, &counts, err);
    BTE_TRY(bte_ranks_agree(ranks, status, err));
    BTE_TRY(status);

    int *starts = counts + ranks->n_ranks;
    MPI_Gather(&length, 1, MPI_INT, counts, 1, MPI_INT, 0, ranks->all);
    for (int rank = 1; rank < ranks->n_ranks; rank++)
        starts[rank] = starts[rank - 1] + counts[rank - 1];
    MPI_Gatherv(*text, length, MPI_CHAR, joined, counts, starts, MPI_CHAR, 0, ranks->all);
    free(*text);
    *text = joined;
    joined = NULL;
    return BTE_OK;
}

uint32_t bte_ranks_xor(const struct bte_ranks *ranks, uint32_t value)
{
    reduce(ranks, &value, 1, MPI_UINT32_T, MPI_BXOR);
    return value;
}

struct bte_role bte_ranks_count(const struct bte_ranks *ranks, bool takes_part)
{
    int so_far = takes_part, all = takes_part;
    if (!ranks->network_fault)
        MPI_Scan(MPI_IN_PLACE, &so_far, 1, MPI_INT, MPI_SUM, ranks->all);
    reduce(ranks, &all, 1, MPI_INT, MPI_SUM);
    return (struct bte_role){so_far - takes_part, all};
}

void bte_ranks_gather(const struct bte_ranks *ranks, void *items, size_t size)
{
    if (!ranks->network_fault)
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, items, (int)size, MPI_BYTE, ranks->all);
}

enum { VALUES_TAG = 1 };

void bte_ranks_send(const struct bte_ranks *ranks, int to, const double *values, size_t count)
{
    for (size_t first = 0; first < count && !ranks->network_fault; first += PIECE)
        MPI_Send(values + first, (int)BTE_MIN(count - first, PIECE), MPI_DOUBLE, to, VALUES_TAG, ranks->all);
}

void bte_ranks_receive(const struct bte_ranks *ranks, int from, double *values, size_t count)
{
    for (size_t first = 0; first < count && !ranks->network_fault; first += PIECE)
        MPI_Recv(values + first, (int)BTE_MIN(count - first, PIECE), MPI_DOUBLE, from, VALUES_TAG, ranks->all,
                 MPI_STATUS_IGNORE);
}
