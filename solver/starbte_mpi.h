/* StarBTE on a communicator of the caller's. */
#ifndef STARBTE_MPI_H
#define STARBTE_MPI_H

#include <mpi.h>

#include "starbte.h"

/* As starbte_context_create, but the ranks are those of `communicator`, which is duplicated. If there are
 * several, MPI must run with at least MPI_THREAD_SERIALIZED. Destroy the context before MPI_Finalize. */
static inline enum starbte_status starbte_context_create_on(const struct starbte_options *options,
                                                            MPI_Comm communicator,
                                                            struct starbte_context **context,
                                                            struct starbte_error *error)
{
    return starbte_context_create_on_handle(options, (int)MPI_Comm_c2f(communicator), context, error);
}

#endif
