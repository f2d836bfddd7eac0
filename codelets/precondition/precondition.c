#include "codelets/precondition/precondition.h"

#include <assert.h>

#include "codelets/precondition/coarse_angle.h"
#include "codelets/precondition/coarse_band.h"

BTE_DECLARE_TWINS(bte_precondition);

struct product {
    const size_t *row_start;
    const int32_t *columns;
    const double *values, *x, *base;
    double sign, *y;
};

BTE_KERNEL void multiply_row(const struct product *p, size_t row)
{
    double sum = 0;
    for (size_t at = p->row_start[row]; at < p->row_start[row + 1]; at++)
        sum += p->values[at] * p->x[p->columns[at]];
    p->y[row] = (p->base ? p->base[row] : 0) + p->sign * sum;
}

/* y = base + sign x matrix x; base may be NULL, or y itself. */
static void multiply(const char *pack, double *y, const double *base, double sign,
                     const struct bte_packed_matrix *matrix, const double *x)
{
    const struct product p = {BTE_PACKED(const size_t, pack, matrix->row_start),
                              BTE_PACKED(const int32_t, pack, matrix->columns),
                              BTE_PACKED(const double, pack, matrix->values),
                              x,
                              base,
                              sign,
                              y};
    BTE_FOR_EACH(multiply_row, matrix->n_rows, &p);
}

struct level_vectors {
    double *load, *solution, *residual;
};

/* A V-cycle with one smoothing step on the way down and one on the way up. Returns the solution. */
static const double *cycle(const struct bte_hierarchy *hierarchy, const char *pack, const double *moments,
                           double *scratch)
{
    struct level_vectors vectors[BTE_MAX_LEVELS] = {{NULL, NULL, NULL}};
    assert(hierarchy->n_levels > 0);
    for (int l = 0; l < hierarchy->n_levels; l++) {
        const size_t n = hierarchy->levels[l].smoother.n_rows;
        vectors[l].load = scratch;
        vectors[l].solution = scratch + n;
        vectors[l].residual = scratch + 2 * n;
        scratch += 3 * n;
    }

    const int last = hierarchy->n_levels - 1;
    multiply(pack, vectors[0].load, NULL, 1, &hierarchy->load, moments);
    for (int l = 0; l <= last; l++) {
        const struct bte_level *level = &hierarchy->levels[l];
        const struct level_vectors *v = &vectors[l];
        multiply(pack, v->solution, NULL, 1, &level->smoother, v->load);
        if (l < last) {
            multiply(pack, v->residual, v->load, -1, &level->matrix, v->solution);
            multiply(pack, v[1].load, NULL, 1, &level->restriction, v->residual);
        }
    }
    for (int l = last - 1; l >= 0; l--) {
        const struct bte_level *level = &hierarchy->levels[l];
        const struct level_vectors *v = &vectors[l];
        multiply(pack, v->solution, v->solution, 1, &level->prolongation, v[1].solution);
        multiply(pack, v->residual, v->load, -1, &level->matrix, v->solution);
        multiply(pack, v->solution, v->solution, 1, &level->smoother, v->residual);
    }
    return vectors[0].solution;
}

struct spread {
    struct bte_transport transport;
    const char *pack;
    const double *change; /* [dof] K */
    double *residual;
    double rate;
};

BTE_KERNEL void correct_dof(const struct spread *s, size_t dof)
{
    s->residual[dof] += s->change[dof];
}

/* In a time step, a band follows the lattice only as far as it scatters. */
BTE_KERNEL double following(const struct spread *s, int material, int band)
{
    const struct bte_transport *t = &s->transport;
    return bte_scattered_share(
        BTE_PACKED(const struct bte_band_terms, s->pack, t->bands) + material * t->n_bands + band, s->rate);
}

BTE_KERNEL void correct_bdof(const struct spread *s, size_t index)
{
    const struct bte_transport *t = &s->transport;
    const struct bte_boundary_dof *bdofs = BTE_PACKED(const struct bte_boundary_dof, s->pack, t->bdofs),
                                  *bdof = &bdofs[index];
    double *residual = s->residual + t->n_dofs + index * t->n_bands;
    for (int band = 0; band < t->n_bands; band++) {
        double change = s->change[bdof->dof];
        if (bdof->crossing != BTE_NONE)
            change +=
                BTE_PACKED(const double, s->pack, bte_crossing_row(t, bdof->crossing, band))[t->n_bands] *
                (s->change[bdofs[bdof->partner].dof] - change);
        residual[band] += s->rate > 0 ? following(s, bdof->material, band) * change : change;
    }
}

BTE_KERNEL void correct_lagged(const struct spread *s, size_t outflow)
{
    const struct bte_transport *t = &s->transport;
    const double change = s->change[BTE_PACKED(const int32_t, s->pack, t->lagged_dofs)[outflow]];
    const int material = BTE_PACKED(const uint8_t, s->pack, t->lagged_materials)[outflow];
    double *residual = s->residual + bte_shared_size(t) + outflow * bte_own_lanes(t);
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
    const char *pack = bte_bytes(buffers[BTE_PRECONDITION_HIERARCHY]);
    double *residual = bte_doubles(buffers[BTE_PRECONDITION_RESIDUAL]),
           *scratch = bte_doubles(buffers[BTE_PRECONDITION_SCRATCH]);
    balance_directions(t, &arguments->hierarchy->directions, pack, residual + bte_shared_size(t), scratch);
    balance_bands(arguments, buffers);

    const double *change =
        cycle(arguments->hierarchy, pack, bte_doubles(buffers[BTE_PRECONDITION_MOMENTS]), scratch);
    const struct spread spread = {*t, bte_bytes(buffers[BTE_PRECONDITION_TRANSPORT]), change, residual,
                                  arguments->rate};
    BTE_FOR_EACH(correct_dof, t->n_dofs, &spread);
    BTE_FOR_EACH(correct_bdof, t->n_diffuse_bdofs, &spread);
    BTE_FOR_EACH(correct_lagged, t->n_lagged, &spread);
}

#ifndef __CUDACC__

static struct starpu_perfmodel precondition_model = {.type = STARPU_HISTORY_BASED,
                                                     .symbol = "starbte_correction_1"};

struct starpu_codelet bte_precondition_codelet = {
    .name = "correction",
    BTE_TWIN_FUNCTIONS(bte_precondition),
    .nbuffers = BTE_PRECONDITION_N_BUFFERS,
    .modes = {[BTE_PRECONDITION_TRANSPORT] = STARPU_R,
              [BTE_PRECONDITION_HIERARCHY] = STARPU_R,
              [BTE_PRECONDITION_MOMENTS] = STARPU_R,
              [BTE_PRECONDITION_RESIDUAL] = STARPU_RW,
              [BTE_PRECONDITION_SCRATCH] = STARPU_SCRATCH},
    .model = &precondition_model,
};

#endif
