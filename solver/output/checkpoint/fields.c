#include "solver/output/checkpoint/fields.h"

#include <string.h>

#include "base/memory.h"
#include "tasks/sweep/history.h"

/* Its number among this rank's beams, or BTE_NONE. */
static int find_own(const struct bte_decomposition *share, int beam)
{
    for (int own = 0; own < share->n_beams; own++)
        if (share->beams[own] == beam)
            return own;
    return BTE_NONE;
}

static void transfer(struct bte_checkpoint *file, double *values, size_t count, double shift)
{
    bte_checkpoint_transfer(file, values, count);
    for (size_t i = 0; shift != 0 && i < count; i++)
        values[i] += shift;
}

/* For values of which each rank has a part, and zeros elsewhere. */
static void transfer_shared_out(struct bte_checkpoint *file, double *values, size_t count, double shift)
{
    if (file->writes)
        bte_ranks_collect(file->ranks, values, count);
    transfer(file, values, count, shift);
}

/* A count, and then [lagged][polar][band]. `own` is NULL if another rank has the beam. */
static int transfer_lagged(struct bte_checkpoint *file, const struct bte_transport *t,
                           const struct bte_beam *own, double *vector, double shift, struct bte_error *err)
{
    const double n_lagged = bte_ranks_max(file->ranks, own ? own->n_lagged : 0);
    double n_stored = n_lagged;
    bte_checkpoint_transfer(file, &n_stored, 1);
    if (n_stored != n_lagged)
        return bte_ranks_agree(file->ranks,
                               BTE_REJECT(err, ((struct bte_place){file->path, 0}),
                                          "the checkpoint does not fit the walls of this case"),
                               err);

    const size_t n_rows = (size_t)n_lagged * t->n_polar, row_bytes = t->n_own_bands * sizeof(double);
    double *lagged = own ? vector + bte_shared_size(t) + own->first_lagged * bte_own_lanes(t) : NULL;
    BTE_SCOPED double *all = NULL;
    BTE_ALLOCATE(all, n_rows * t->n_bands, err);
    for (size_t row = 0; own && file->writes && row < n_rows; row++)
        memcpy(all + row * t->n_bands + t->first_own_band, lagged + row * t->n_own_bands, row_bytes);
    transfer_shared_out(file, all, n_rows * t->n_bands, shift);
    for (size_t row = 0; own && !file->writes && row < n_rows; row++)
        memcpy(lagged + row * t->n_own_bands, all + row * t->n_bands + t->first_own_band, row_bytes);
    return BTE_OK;
}

int bte_transfer_vector(struct bte_checkpoint *file, const struct bte_solver *solver,
                        struct bte_buffer *vector, double shift, struct bte_error *err)
{
    const struct bte_transport *t = &solver->problem.transport;
    const struct bte_beam *beams = BTE_PACKED(const struct bte_beam, solver->problem.pack.bytes, t->beams);
    BTE_SCOPED double *values = NULL;
    BTE_ALLOCATE(values, bte_vector_size(t), err);
    if (file->writes)
        bte_buffer_read(vector, 0, bte_vector_size(t), values);
    transfer(file, values, bte_shared_size(t), shift);
    for (int beam = 0; beam < solver->model->angles.n_beams; beam++) {
        const int own = find_own(&solver->share, beam);
        BTE_TRY(transfer_lagged(file, t, own == BTE_NONE ? NULL : &beams[own], values, shift, err));
    }
    return file->writes ? BTE_OK : bte_vector_load(&solver->vectors, vector, values, err);
}

int bte_transfer_history(struct bte_checkpoint *file, const struct bte_solver *solver, double shift,
                         struct bte_error *err)
{
    const struct bte_transport *t = &solver->problem.transport;
    const size_t count = (size_t)t->n_dofs * t->n_bands;
    BTE_SCOPED double *values = NULL;
    BTE_ALLOCATE(values, count, err);
    for (int beam = 0; beam < solver->model->angles.n_beams; beam++)
        for (int polar = 0, own = find_own(&solver->share, beam); polar < t->n_polar; polar++) {
            memset(values, 0, count * sizeof *values);
            if (own != BTE_NONE && file->writes)
                bte_history_read(&solver->sweeper, own, polar, values);
            transfer_shared_out(file, values, count, shift);
            if (own != BTE_NONE && !file->writes)
                bte_history_write(&solver->sweeper, own, polar, values);
        }
    return BTE_OK;
}
