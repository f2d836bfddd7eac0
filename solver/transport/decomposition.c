/* The ranks form teams. Each team takes a range of bands, and shares out the orbits among its ranks. */
#include "solver/transport/decomposition.h"

#include <math.h>

#include "base/memory.h"

const char *const bte_split_names[BTE_BEST_SPLIT + 1] = {
    [BTE_SPLIT_DIRECTIONS] = "directions", [BTE_SPLIT_BANDS] = "bands", [BTE_SPLIT_BOTH] = "both"};

struct division {
    const struct bte_model *model;
    int n_ranks, n_teams;
    double *cost_below; /* [band + 1] */
    int *orbit_start;   /* [orbit + 1] beams in the orbits before it */
    int *first_band;    /* [team + 1] */
};

/* A sweep costs the same in every band. BiCGSTAB iterates longer the more cells a free path crosses. */
static double band_cost(const struct bte_model *model, int band)
{
    const struct bte_mesh *mesh = model->mesh;
    const struct bte_spectrum *spectrum = &model->spec.materials[0].spectrum;
    if (model->spec.settings.linear == BTE_SWEEP || band >= spectrum->n_bands)
        return 1;
    const double free_path = spectrum->bands[band].velocity * spectrum->bands[band].relaxation_time;
    return 2 + pow(mesh->n_cells, 1.0 / mesh->dimension) *
                   fmin(12 * free_path / (mesh->upper[0] - mesh->lower[0]), 2);
}

static int first_rank(const struct division *d, int team)
{
    return BTE_CEIL_DIV(team * d->n_ranks, d->n_teams);
}

/* Gives each team at least one band, and a part of the cost as near as can be to its part of the ranks. */
static void divide_bands(const struct division *d)
{
    const int n_bands = d->model->n_bands;
    for (int team = 1, band = 0; team <= d->n_teams; team++) {
        const double goal = d->cost_below[n_bands] * first_rank(d, team) / d->n_ranks;
        band++;
        while (band < n_bands - (d->n_teams - team) &&
               (d->cost_below[band] + d->cost_below[band + 1]) / 2 <= goal)
            band++;
        d->first_band[team] = band;
    }
}

static int orbit_owner(const struct division *d, int team, int orbit)
{
    const int64_t team_size = first_rank(d, team + 1) - first_rank(d, team);
    return first_rank(d, team) + (int)(d->orbit_start[orbit] * team_size / d->model->angles.n_beams);
}

/* Of the busiest rank. A schedule costs something whatever it carries, and lanes come in whole vectors. */
static double worst_cost(const struct division *d)
{
    const int n_polar = d->model->angles.n_polar;
    double worst = 0;
    for (int team = 0; team < d->n_teams; team++) {
        const double lanes =
            n_polar * (d->cost_below[d->first_band[team + 1]] - d->cost_below[d->first_band[team]]);
        const double beam_cost =
            d->model->spec.settings.linear == BTE_SWEEP ? 8 * (1 + ceil(lanes / 8)) : lanes;
        for (int orbit = 0, first = 0; orbit < d->model->n_orbits; orbit++) {
            if (orbit_owner(d, team, orbit) != orbit_owner(d, team, first))
                first = orbit;
            worst = fmax(worst, beam_cost * (d->orbit_start[orbit + 1] - d->orbit_start[first]));
        }
    }
    return worst;
}

static void choose_teams(struct division *d, enum bte_split split)
{
    const int possible = BTE_MIN(d->n_ranks, d->model->n_bands);
    int fewest = split == BTE_SPLIT_BANDS ? possible : 1, most = split == BTE_SPLIT_DIRECTIONS ? 1 : possible;
    if (split == BTE_SPLIT_BOTH && possible >= 2 && d->n_ranks >= 3) {
        fewest = 2;
        most = BTE_MIN(possible, d->n_ranks - 1);
    }
    int best = fewest;
    double least_cost = INFINITY;
    for (d->n_teams = fewest; d->n_teams <= most; d->n_teams++) {
        divide_bands(d);
        if (worst_cost(d) < least_cost) {
            least_cost = worst_cost(d);
            best = d->n_teams;
        }
    }
    d->n_teams = best;
    divide_bands(d);
}

static enum bte_split split_made(const struct division *d, enum bte_split wanted)
{
    if (wanted != BTE_BEST_SPLIT)
        return wanted;
    if (d->n_teams == 1)
        return BTE_SPLIT_DIRECTIONS;
    return d->n_teams == d->n_ranks ? BTE_SPLIT_BANDS : BTE_SPLIT_BOTH;
}

int bte_decompose(const struct bte_model *model, enum bte_split split, int rank, int n_ranks,
                  struct bte_decomposition *share, struct bte_error *err)
{
    const int n_beams = model->angles.n_beams;
    BTE_SCOPED double *cost_below = NULL;
    BTE_SCOPED int *orbit_start = NULL, *first_band = NULL;
    *share = (struct bte_decomposition){.split = split};
    BTE_ALLOCATE(cost_below, model->n_bands + 1, err);
    BTE_ALLOCATE(orbit_start, model->n_orbits + 1, err);
    BTE_ALLOCATE(first_band, model->n_bands + 1, err);
    BTE_ALLOCATE(share->beams, n_beams, err);
    for (int band = 0; band < model->n_bands; band++)
        cost_below[band + 1] = cost_below[band] + band_cost(model, band);
    for (int beam = 0; beam < n_beams; beam++)
        orbit_start[model->orbit[beam] + 1]++;
    for (int orbit = 0; orbit < model->n_orbits; orbit++)
        orbit_start[orbit + 1] += orbit_start[orbit];

    const int n_busy = split == BTE_SPLIT_BANDS ? BTE_MIN(n_ranks, model->n_bands) : n_ranks;
    struct division d = {model, n_busy, 1, cost_below, orbit_start, first_band};
    choose_teams(&d, split);
    share->split = split_made(&d, split);
    if (rank >= n_busy)
        return BTE_OK;

    const int team = rank * d.n_teams / n_busy;
    share->first_band = first_band[team];
    share->n_bands = first_band[team + 1] - first_band[team];
    for (int orbit = 0; orbit < model->n_orbits; orbit++)
        for (int beam = 0; orbit_owner(&d, team, orbit) == rank && beam < n_beams; beam++)
            if (model->orbit[beam] == orbit)
                share->beams[share->n_beams++] = beam;
    return BTE_OK;
}
