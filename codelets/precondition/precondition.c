#include "codelets/precondition/precondition.h"

#include "codelets/precondition/coarse_angle.h"
#include "codelets/precondition/coarse_band.h"
#include "codelets/precondition/dsa.h"
#include "codelets/transport/crossing.h"

BTE_DECLARE_TWINS(bte_precondition);

struct spread {
    struct bte_transport transport;
    struct bte_arrays arrays;
    const double *temperature; /* [dof] of the lattice; NULL if the sweep is linear */
    struct dsa_changes changes;
    int n_groups;
    const int32_t *vertex_of;
    const uint8_t *group_of;
    double *lattice, *walls, *lagged; /* residuals */
    double rate;
    const double *solid_ratios;
};

BTE_KERNEL void change_dof(const struct spread *s, size_t dof)
{
    s->lattice[dof] +=
        s->changes.cells[dof] + (s->changes.lattice ? s->changes.lattice[s->vertex_of[dof]] : 0);
}

/* A Fourier cell conducts by Kirchhoff's transform, so that is what DSA has found the change of. */
BTE_KERNEL void untransform_cell(const struct spread *s, size_t cell)
{
    const struct bte_cell_run run = bte_find_run(s->transport.geometry.runs, (int32_t)cell);
    const int material = s->arrays.material_of[cell];
    const double ratio = s->solid_ratios[material];
    for (int32_t first = bte_first_dof_in(run, (int32_t)cell), dof = first;
         ratio > 0 && dof < first + run.n_dofs; dof++)
        s->lattice[dof] *= ratio / bte_ratio(bte_find_arc(&s->arrays, material, s->temperature[dof]),
                                             BTE_CONDUCTIVITY_COLUMN);
}

/* How far each band's intensity follows the lattice at a dof. */
struct following {
    const struct bte_band_terms *bands;
    struct bte_arc arc;      /* with no terms if the sweep is linear */
    double change;           /* K, of the gray problem */
    const double *groups;    /* [group] beyond that, or NULL */
    const uint8_t *group_of; /* [band] */
};

BTE_KERNEL struct following find_following(const struct spread *s, int material, int32_t dof)
{
    struct following f = {s->arrays.bands + material * s->transport.n_bands,
                          {NULL, 0, 0},
                          s->changes.cells[dof],
                          NULL,
                          s->group_of + material * s->transport.n_bands};
    if (s->changes.groups)
        f.groups = s->changes.groups + (size_t)s->vertex_of[dof] * s->n_groups;
    if (s->temperature)
        f.arc = bte_find_arc(&s->arrays, material, s->temperature[dof]);
    return f;
}

BTE_KERNEL double band_change(const struct following *f, int band)
{
    return f->groups ? f->change + f->groups[f->group_of[band]] : f->change;
}

/* In a time step, it follows only as far as it scatters. */
BTE_KERNEL double scattered_share(const struct spread *s, const struct following *f, int band)
{
    if (s->rate == 0)
        return 1;
    const double scattering =
        f->arc.terms ? bte_interpolate_term(f->arc, BTE_CURVE_SCATTERING, BTE_BAND_COLUMNS + band) : 1;
    return bte_scattered_share(&f->bands[band], s->rate / scattering);
}

BTE_KERNEL void change_bdof(const struct spread *s, size_t index)
{
    const struct bte_transport *t = &s->transport;
    const struct bte_boundary_dof *bdofs = s->arrays.bdofs, *bdof = &bdofs[index];
    const struct following f = find_following(s, bdof->material, bdof->dof);
    const bool absorbs = bte_absorbs(bdof), crosses = !absorbs && bdof->crossing != BTE_NONE;
    const double absorptance =
                     absorbs ? bte_absorptance(&s->arrays, index, bte_ratio_on(f.arc, BTE_CONDUCTANCE_COLUMN))
                             : 0,
                 beyond = bdof->crossing == BTE_NONE ? 0 : s->changes.cells[bdofs[bdof->partner].dof];
    struct bte_blend blend = {0, 0, {NULL}, {0}};
    if (crosses)
        blend = bte_blend_crossing(t, &s->arrays, index, s->temperature,
                                   bte_crossing_factor(t, &s->arrays, index));
    double *residual = s->walls + index * t->n_bands;
    for (int band = 0; band < t->n_bands; band++) {
        const double ratio = bte_ratio_on(f.arc, BTE_BAND_COLUMNS + band),
                     own = (1 - absorptance) * band_change(&f, band),
                     change = ratio * own + bte_crossing_share(&blend, band, t->n_bands) * (beyond - own);
        residual[band] += scattered_share(s, &f, band) * change + ratio * absorptance * beyond;
    }
}

BTE_KERNEL void change_lagged(const struct spread *s, size_t outflow)
{
    const struct bte_transport *t = &s->transport;
    const struct following f =
        find_following(s, s->arrays.lagged_materials[outflow], s->arrays.lagged_dofs[outflow]);
    double *residual = s->lagged + outflow * bte_own_lanes(t);
    for (int own = 0; own < t->n_own_bands; own++) {
        const int band = t->first_own_band + own;
        const double change = scattered_share(s, &f, band) * bte_ratio_on(f.arc, BTE_BAND_COLUMNS + band) *
                              band_change(&f, band);
        for (int polar = 0; polar < t->n_polar; polar++)
            residual[polar * t->n_own_bands + own] += change;
    }
}

void BTE_TWIN(bte_precondition)(void *buffers[], void *cl_arg)
{
    const struct bte_precondition_arguments *arguments = (const struct bte_precondition_arguments *)cl_arg;
    const struct bte_transport *t = arguments->transport;
    const struct bte_coarse_problems *coarse = arguments->coarse;
    const char *pack = bte_bytes(buffers[BTE_PRECONDITION_PACK]);
    double *residual = bte_doubles(buffers[BTE_PRECONDITION_RESIDUAL]);
    const struct dsa_changes changes = solve_dsa(arguments, buffers);
    solve_coarse_angles(arguments, buffers);
    solve_coarse_bands(arguments, buffers);

    const struct spread spread = {*t,
                                  bte_unpack_buffers(t, buffers),
                                  arguments->is_nonlinear ? bte_doubles(buffers[BTE_PRECONDITION_UNKNOWNS]) +
                                                                t->block_start[BTE_LATTICE_BLOCK]
                                                          : NULL,
                                  changes,
                                  coarse->diffusion.n_groups,
                                  BTE_PACKED(const int32_t, pack, coarse->diffusion.cells.vertex_of),
                                  BTE_PACKED(const uint8_t, pack, coarse->groups.group_of),
                                  residual + t->block_start[BTE_LATTICE_BLOCK],
                                  residual + t->block_start[BTE_WALL_BLOCK],
                                  residual + t->block_start[BTE_LAGGED_BLOCK],
                                  arguments->rate,
                                  BTE_PACKED(const double, pack, coarse->solid_ratios)};
    BTE_FOR_EACH(change_dof, t->n_dofs, &spread);
    BTE_FOR_EACH(untransform_cell, arguments->is_nonlinear ? t->n_cells : 0, &spread);
    BTE_FOR_EACH(change_bdof, t->n_diffuse_bdofs, &spread);
    BTE_FOR_EACH(change_lagged, t->schedules.n_lagged, &spread);
}

#ifndef __CUDACC__

static struct starpu_perfmodel precondition_model = {.type = STARPU_HISTORY_BASED,
                                                     .symbol = "starbte_correction_1"};

struct starpu_codelet bte_precondition_codelet = {
    .name = "correction",
    BTE_TWIN_FUNCTIONS(bte_precondition),
    .nbuffers = STARPU_VARIABLE_NBUFFERS,
    .model = &precondition_model,
};

#endif
