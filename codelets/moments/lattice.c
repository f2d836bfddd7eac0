#include "codelets/moments/lattice.h"

#include "codelets/common/codelet.h"

BTE_DECLARE_TWINS(bte_lattice);
BTE_DECLARE_TWINS(bte_lagged);

struct lattice_update {
    struct bte_transport transport;
    struct bte_arrays arrays;
    bool with_loads;
    double rate;
    const double *arrivals, *temperature, *diffuse, *wall_loads;
    double *heat; /* NULL below its level of detail */
    double *deviation, *defect, *lattice_residual, *wall_residual;
};

/* The new lattice temperature is T + sum weight <t - T>. */
BTE_KERNEL void update_dof(const struct lattice_update *u, size_t dof)
{
    const struct bte_anchor anchor = u->transport.coefficients.anchor;
    const double *share = u->arrays.dof_share;
    if (dof - anchor.first_dof < (size_t)anchor.n_dofs)
        for (int32_t i = anchor.first_dof; i < anchor.first_dof + anchor.n_dofs; i++)
            u->deviation[dof] -= anchor.strength * share[i] * u->temperature[i];
    u->lattice_residual[dof] = u->deviation[dof];
}

/* An interface swaps a part of what arrives in a band for what arrives from beyond it. */
BTE_KERNEL double cross(const struct lattice_update *u, const struct bte_boundary_dof *bdof, int band,
                        double arrived)
{
    const struct bte_transport *t = &u->transport;
    const double *shares = u->arrays.crossings + bte_crossing_row(t, bdof->crossing, band);
    const double *beyond = u->arrivals + (size_t)bdof->partner * t->n_bands;
    double received = 0;
    for (int other = 0; other < t->n_bands; other++)
        received += shares[other] * beyond[other];
    received /= u->arrays.half_range[bdof->partner];
    return arrived + received + shares[t->n_bands] * ((u->with_loads ? bdof->jump : 0) - arrived);
}

/* K, of the sink or the Fourier cell that it absorbs for. */
BTE_KERNEL double find_absorber(const struct lattice_update *u, size_t index)
{
    const struct bte_boundary_dof *bdof = u->arrays.bdofs + index;
    if (bdof->partner == BTE_NONE)
        return u->with_loads ? u->wall_loads[index] : 0;
    return u->temperature[u->arrays.bdofs[bdof->partner].dof] + (u->with_loads ? bdof->jump : 0);
}

/* A diffuse wall sends each band back at the mean intensity with which it arrived. What it absorbs of that,
 * it emits at the absorber's temperature. */
BTE_KERNEL void update_bdof(const struct lattice_update *u, size_t index)
{
    const struct bte_transport *t = &u->transport;
    const struct bte_boundary_dof *bdof = u->arrays.bdofs + index;
    const struct bte_band_terms *bands = u->arrays.bands + bdof->material * t->n_bands;
    const bool absorbs = bte_absorbs(bdof), crosses = !absorbs && bdof->crossing != BTE_NONE;
    const double absorptance = absorbs ? bte_absorptance(&u->arrays, index) : 0,
                 absorber = absorbs ? find_absorber(u, index) : 0;
    double astray = 0, absorbed = 0;
    for (int band = 0; band < t->n_bands; band++) {
        const size_t at = index * t->n_bands + band;
        const double arrived = u->arrivals[at] / u->arrays.half_range[index];
        const double lost = absorptance * (arrived - absorber);
        const double residual = (crosses ? cross(u, bdof, band, arrived) : arrived - lost) - u->diffuse[at];
        absorbed += u->arrays.half_range[index] * bands[band].conductance * lost;
        u->wall_residual[at] = residual;
        astray += bte_scattered_share(&bands[band], u->rate) * bands[band].conductance * residual;
    }
    u->defect[index] += (1 - bdof->specularity) * u->arrays.half_range[index] * astray;
    if (!absorbs || bdof->partner == BTE_NONE)
        return;
    u->defect[bdof->partner] = absorbed;
    if (u->heat)
        u->heat[bdof->partner] = -absorbed;
}

void BTE_TWIN(bte_lattice)(void *buffers[], void *cl_arg)
{
    const struct bte_lattice_arguments *arguments = (const struct bte_lattice_arguments *)cl_arg;
    const struct bte_transport *t = arguments->transport;
    const struct bte_moments layout = bte_moments_layout(t, arguments->detail);
    const double *unknowns = bte_doubles(buffers[BTE_LATTICE_UNKNOWNS]);
    double *moments = bte_doubles(buffers[BTE_LATTICE_MOMENTS]),
           *residual = bte_doubles(buffers[BTE_LATTICE_RESIDUAL]);
    const struct lattice_update update = {
        .transport = *t,
        .arrays = bte_unpack_buffers(t, buffers),
        .with_loads = arguments->with_loads,
        .rate = arguments->rate,
        .arrivals = moments + layout.by_band,
        .temperature = unknowns + t->block_start[BTE_LATTICE_BLOCK],
        .diffuse = unknowns + t->block_start[BTE_WALL_BLOCK],
        .wall_loads = bte_doubles(buffers[BTE_LATTICE_LOADS]) + t->n_dofs,
        .heat = arguments->detail >= BTE_FIELDS ? moments + layout.heat : NULL,
        .deviation = moments,
        .defect = moments + layout.defect,
        .lattice_residual = residual + t->block_start[BTE_LATTICE_BLOCK],
        .wall_residual = residual + t->block_start[BTE_WALL_BLOCK],
    };
    BTE_FOR_EACH(update_dof, t->n_dofs, &update);
    BTE_FOR_EACH(update_bdof, t->n_diffuse_bdofs, &update);
}

struct lagged_copy {
    struct bte_tile tile;
    size_t n_polar, n_bands; /* of the destination */
    const double *from;
    double *to;
};

BTE_KERNEL void copy_lagged(const struct lagged_copy *copy, size_t outflow)
{
    const double *from = copy->from + outflow * bte_tile_lanes(&copy->tile);
    for (int polar = 0; polar < copy->tile.n_polar; polar++)
        for (int band = 0; band < copy->tile.n_bands; band++)
            copy->to[(outflow * copy->n_polar + polar) * copy->n_bands + band] = *from++;
}

void BTE_TWIN(bte_lagged)(void *buffers[], void *cl_arg)
{
    const struct bte_lagged_arguments *arguments = (const struct bte_lagged_arguments *)cl_arg;
    const struct bte_transport *t = arguments->transport;
    const struct bte_tile *tile = &arguments->tile;
    const size_t first_row = (size_t)tile->first_lagged * t->n_polar + tile->first_polar;
    const struct lagged_copy copy = {
        .tile = *tile,
        .n_polar = (size_t)t->n_polar,
        .n_bands = (size_t)t->n_own_bands,
        .from = bte_doubles(buffers[BTE_LAGGED_TILE]),
        .to = bte_doubles(buffers[BTE_LAGGED_RESIDUAL]) + t->block_start[BTE_LAGGED_BLOCK] +
              first_row * t->n_own_bands + (tile->first_band - t->first_own_band),
    };
    BTE_FOR_EACH(copy_lagged, tile->n_lagged, &copy);
}

#ifndef __CUDACC__

static struct starpu_perfmodel lattice_model = {.type = STARPU_HISTORY_BASED, .symbol = "starbte_lattice_1"};
static struct starpu_perfmodel lagged_model = {.type = STARPU_HISTORY_BASED, .symbol = "starbte_exits_1"};

/* These tasks each fill a part of the residual: the first of a sweep takes it as W, and the others as RW. */
struct starpu_codelet bte_lattice_codelet = {
    .name = "lattice_temperature",
    BTE_TWIN_FUNCTIONS(bte_lattice),
    .nbuffers = STARPU_VARIABLE_NBUFFERS,
    .model = &lattice_model,
};

struct starpu_codelet bte_lagged_codelet = {
    .name = "exits",
    BTE_TWIN_FUNCTIONS(bte_lagged),
    .nbuffers = STARPU_VARIABLE_NBUFFERS,
    .model = &lagged_model,
};

#endif
