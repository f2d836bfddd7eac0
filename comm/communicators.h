/* What the files of comm/ share, and no one else needs. */
#ifndef BTE_COMM_COMMUNICATORS_H
#define BTE_COMM_COMMUNICATORS_H

#include <mpi.h>

#include "comm/ranks.h"

struct bte_ranks {
    MPI_Comm all, node;
    int rank, n_ranks;
    int node_rank, n_node_ranks;
    bool abandoned;
    bool is_watched; /* by a thread that may report a fault of the network; alike on all ranks */
    _Atomic(const char *) network_fault; /* its static cause, once this rank is cut off; or NULL */
    struct bte_role role;
    bte_reduction_hook *on_reduction; /* may be NULL */
};

#endif
