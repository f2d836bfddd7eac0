#include "codelets/precondition/precondition.h"

#include "codelets/diffusion/cycle.h"
#include "codelets/precondition/coarse_angle.h"
#include "codelets/precondition/coarse_band.h"

BTE_DECLARE_TWINS(bte_precondition);

struct spread {
    struct bte_transport transport;
    struct bte_arrays arrays;
    const double *change;             /* [dof] K */
    double *lattice, *walls, *lagged; /* residuals */
    double rate;
};

BTE_KERNEL void change_dof(const struct spread *s, size_t dof)
{
    s->lattice[dof] += s->change[dof];
}

/* In a time step, a band follows the lattice only as far as it scatters. */
BTE_KERNEL double following(const struct spread *s, int material, int band)
{
    return bte_scattered_share(&s->arrays.bands[material * s->transport.n_bands + band], s->rate);
}

BTE_KERNEL void change_bdof(const struct spread *s, size_t index)
{
    const struct bte_transport *t = &s->transport;
    const struct bte_boundary_dof *bdofs = s->arrays.bdofs, *bdof = &bdofs[index];
    const bool absorbs = bte_absorbs(bdof), crosses = !absorbs && bdof->crossing != BTE_NONE;
    const double absorptance = absorbs ? bte_absorptance(&s->arrays, index) : 0,
                 beyond = bdof->crossing == BTE_NONE ? 0 : s->change[bdofs[bdof->partner].dof];
    double *residual = s->walls + index * t->n_bands;
    for (int band = 0; band < t->n_bands; band++) {
        double change = (1 - absorptance) * s->change[bdof->dof];
        if (crosses)
            change += s->arrays.crossings[bte_crossing_row(t, bdof->crossing, band) + t->n_bands] *
                      (beyond - change);
        residual[band] +=
            (s->rate > 0 ? following(s, bdof->material, band) * change : change) + absorptance * beyond;
    }
}

BTE_KERNEL void change_lagged(const struct spread *s, size_t outflow)
{
    const struct bte_transport *t = &s->transport;
    const double change = s->change[s->arrays.lagged_dofs[outflow]];
    const int material = s->arrays.lagged_materials[outflow];
    double *residual = s->lagged + outflow * bte_own_lanes(t);
    if (s->rate == 0) {
        for (size_t lane = 0; lane < bte_own_lanes(t); lane++)
            residual[lane] += change;
        return;
    }
    for (int band = 0; band < t->n_own_bands; band++) {
        const double own_change = following(s, material, t->first_own_band + band) * change;
        for (int polar = 0; polar < t->n_polar; polar++)
            residual[polar * t->n_own_bands + band] += own_change;
    }
}

void BTE_TWIN(bte_precondition)(void *buffers[], void *cl_arg)
{
    const struct bte_precondition_arguments *arguments = (const struct bte_precondition_arguments *)cl_arg;
    const struct bte_transport *t = arguments->transport;
    const struct bte_coarse_problems *coarse = arguments->coarse;
    const char *pack = bte_bytes(buffers[BTE_PRECONDITION_PACK]);
    double *residual = bte_doubles(buffers[BTE_PRECONDITION_RESIDUAL]),
           *scratch = bte_doubles(buffers[BTE_PRECONDITION_SCRATCH]);
    solve_coarse_angles(arguments, buffers);
    solve_coarse_bands(arguments, buffers);

    bte_multiply(pack, scratch, NULL, 1, &coarse->load, bte_doubles(buffers[BTE_PRECONDITION_MOMENTS]));
    const struct spread spread = {*t,
                                  bte_unpack_buffers(t, buffers),
                                  bte_cycle(&coarse->diffusion, pack, scratch),
                                  residual + t->block_start[BTE_LATTICE_BLOCK],
                                  residual + t->block_start[BTE_WALL_BLOCK],
                                  residual + t->block_start[BTE_LAGGED_BLOCK],
                                  arguments->rate};
    BTE_FOR_EACH(change_dof, t->n_dofs, &spread);
    BTE_FOR_EACH(change_bdof, t->n_diffuse_bdofs, &spread);
    BTE_FOR_EACH(change_lagged, t->schedules.n_lagged, &spread);
}

#ifndef __CUDACC__

static struct starpu_perfmodel precondition_model = {.type = STARPU_HISTORY_BASED,
                                                     .symbol = "starbte_correction_1"};

struct starpu_codelet bte_precondition_codelet = {
    .name = "correction",
    BTE_TWIN_FUNCTIONS(bte_precondition),
    .nbuffers = BTE_PRECONDITION_N_BUFFERS,
    .modes = {[BTE_GEOMETRY] = STARPU_R,
              [BTE_SCHEDULES] = STARPU_R,
              [BTE_COEFFICIENTS] = STARPU_R,
              [BTE_PRECONDITION_PACK] = STARPU_R,
              [BTE_PRECONDITION_ANGLE_PACK] = STARPU_R,
              [BTE_PRECONDITION_MOMENTS] = STARPU_R,
              [BTE_PRECONDITION_RESIDUAL] = STARPU_RW,
              [BTE_PRECONDITION_SCRATCH] = STARPU_SCRATCH},
    .model = &precondition_model,
};

#endif
