/* The coarse band problem: solver/precondition/coarse_band.c explains it. A pool is one band of one material.
 */
#ifndef BTE_CODELETS_PRECONDITION_COARSE_BAND_H
#define BTE_CODELETS_PRECONDITION_COARSE_BAND_H

#include "codelets/common/codelet.h"
#include "codelets/precondition/precondition.h"

struct pools {
    struct bte_transport transport;
    size_t count;
    const struct bte_boundary_dof *bdofs;
    const struct bte_band_terms *bands;
    const double *lagged_defect, *inverse;
    const uint8_t *lagged_materials;
    double *diffuse, *lagged;     /* residuals */
    double *parts, *load, *error; /* [part][pool], [pool] and [pool] */
};

/* The boundary dofs are summed in a fixed number of parts, so that every worker adds them in the same order.
 */
BTE_KERNEL void sum_bdof_defects(const struct pools *p, size_t item)
{
    const size_t n_bands = p->transport.n_bands, pool = item % p->count;
    double sum = 0;
    for (size_t index = item / p->count; index < (size_t)p->transport.n_diffuse_bdofs;
         index += BTE_COARSE_BAND_PARTS) {
        const struct bte_boundary_dof *bdof = &p->bdofs[index];
        if ((size_t)bdof->material == pool / n_bands)
            sum += (1 - bdof->specularity) * bdof->half_range * p->diffuse[index * n_bands + pool % n_bands];
    }
    p->parts[item] = p->bands[pool].conductance * sum;
}

BTE_KERNEL void load_pool(const struct pools *p, size_t pool)
{
    double sum = p->lagged_defect[pool];
    for (size_t part = 0; part < BTE_COARSE_BAND_PARTS; part++)
        sum += p->parts[part * p->count + pool];
    p->load[pool] = sum;
}

BTE_KERNEL void solve_pool(const struct pools *p, size_t pool)
{
    double sum = 0;
    for (size_t other = 0; other < p->count; other++)
        sum += p->inverse[pool * p->count + other] * p->load[other];
    p->error[pool] = sum;
}

BTE_KERNEL void raise_bdof(const struct pools *p, size_t bdof)
{
    const size_t n_bands = p->transport.n_bands;
    for (size_t band = 0; band < n_bands; band++)
        p->diffuse[bdof * n_bands + band] += p->error[p->bdofs[bdof].material * n_bands + band];
}

BTE_KERNEL void raise_lagged(const struct pools *p, size_t outflow)
{
    const struct bte_transport *t = &p->transport;
    const double *error = p->error + p->lagged_materials[outflow] * t->n_bands + t->first_own_band;
    double *residual = p->lagged + outflow * bte_own_lanes(t);
    for (int polar = 0; polar < t->n_polar; polar++)
        for (int band = 0; band < t->n_own_bands; band++)
            *residual++ += error[band];
}

static void balance_bands(const struct bte_precondition_arguments *arguments, void *buffers[])
{
    const struct bte_transport *t = arguments->transport;
    const size_t count = bte_n_coarse_bands(t);
    if (count == 0)
        return;
    const char *transport = bte_bytes(buffers[BTE_PRECONDITION_TRANSPORT]),
               *hierarchy = bte_bytes(buffers[BTE_PRECONDITION_HIERARCHY]);
    double *residual = bte_doubles(buffers[BTE_PRECONDITION_RESIDUAL]),
           *scratch = bte_doubles(buffers[BTE_PRECONDITION_SCRATCH]);
    const struct pools p = {
        .transport = *t,
        .count = count,
        .bdofs = BTE_PACKED(const struct bte_boundary_dof, transport, t->bdofs),
        .bands = BTE_PACKED(const struct bte_band_terms, transport, t->bands),
        .lagged_defect = bte_doubles(buffers[BTE_PRECONDITION_MOMENTS]) +
                         bte_moments_layout(t, arguments->detail).by_band +
                         (size_t)t->n_diffuse_bdofs * t->n_bands,
        .inverse = BTE_PACKED(const double, hierarchy, arguments->hierarchy->band_inverse),
        .lagged_materials = BTE_PACKED(const uint8_t, transport, t->lagged_materials),
        .diffuse = residual + t->n_dofs,
        .lagged = residual + bte_shared_size(t),
        .parts = scratch + 2 * count,
        .load = scratch,
        .error = scratch + count,
    };
    BTE_FOR_EACH(sum_bdof_defects, BTE_COARSE_BAND_PARTS * count, &p);
    BTE_FOR_EACH(load_pool, count, &p);
    BTE_FOR_EACH(solve_pool, count, &p);
    BTE_FOR_EACH(raise_bdof, t->n_diffuse_bdofs, &p);
    BTE_FOR_EACH(raise_lagged, t->n_lagged, &p);
}

#endif
