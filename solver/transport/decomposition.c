/* The ranks form band groups. Each takes a range of bands, and shares out the orbits among its ranks. */
#include "solver/transport/decomposition.h"

#include <math.h>

#include "base/memory.h"

const char *const bte_split_names[BTE_BEST_SPLIT + 1] = {
    [BTE_SPLIT_DIRECTIONS] = "directions", [BTE_SPLIT_BANDS] = "bands", [BTE_SPLIT_BOTH] = "both"};

struct division {
    struct bte_workload work;
    int n_ranks, n_groups;
    double *cost_below; /* [band + 1] */
    int *orbit_start;   /* [orbit + 1] beams in the orbits before it */
    int *first_band;    /* [group + 1] */
};

static double band_cost(struct bte_workload work, int band)
{
    const struct bte_spectrum *spectrum = &work.media->materials[0].spectrum;
    return band < spectrum->n_bands
               ? work.inner->band_cost(work.mesh,
                                       spectrum->bands[band].velocity * spectrum->bands[band].relaxation_time)
               : 1;
}

static int first_rank(const struct division *d, int group)
{
    return BTE_CEIL_DIV(group * d->n_ranks, d->n_groups);
}

/* Gives each group at least one band, and a part of the cost as near as can be to its part of the ranks. */
static void divide_bands(const struct division *d)
{
    const int n_bands = d->work.media->n_bands;
    for (int group = 1, band = 0; group <= d->n_groups; group++) {
        const double goal = d->cost_below[n_bands] * first_rank(d, group) / d->n_ranks;
        band++;
        while (band < n_bands - (d->n_groups - group) &&
               (d->cost_below[band] + d->cost_below[band + 1]) / 2 <= goal)
            band++;
        d->first_band[group] = band;
    }
}

static int orbit_owner(const struct division *d, int group, int orbit)
{
    const int64_t group_size = first_rank(d, group + 1) - first_rank(d, group);
    return first_rank(d, group) +
           (int)(d->orbit_start[orbit] * group_size / d->work.ordinates->angles.n_beams);
}

/* Of the busiest rank. */
static double worst_cost(const struct division *d)
{
    const int n_polar = d->work.ordinates->angles.n_polar;
    double worst = 0;
    for (int group = 0; group < d->n_groups; group++) {
        const double lanes =
            n_polar * (d->cost_below[d->first_band[group + 1]] - d->cost_below[d->first_band[group]]);
        const double beam_cost = d->work.inner->beam_cost(lanes);
        for (int orbit = 0, first = 0; orbit < d->work.ordinates->n_orbits; orbit++) {
            if (orbit_owner(d, group, orbit) != orbit_owner(d, group, first))
                first = orbit;
            worst = fmax(worst, beam_cost * (d->orbit_start[orbit + 1] - d->orbit_start[first]));
        }
    }
    return worst;
}

static void choose_groups(struct division *d, enum bte_split split)
{
    const int possible = BTE_MIN(d->n_ranks, d->work.media->n_bands);
    int fewest = split == BTE_SPLIT_BANDS ? possible : 1, most = split == BTE_SPLIT_DIRECTIONS ? 1 : possible;
    if (split == BTE_SPLIT_BOTH && possible >= 2 && d->n_ranks >= 3) {
        fewest = 2;
        most = BTE_MIN(possible, d->n_ranks - 1);
    }
    int best = fewest;
    double least_cost = INFINITY;
    for (d->n_groups = fewest; d->n_groups <= most; d->n_groups++) {
        divide_bands(d);
        if (worst_cost(d) < least_cost) {
            least_cost = worst_cost(d);
            best = d->n_groups;
        }
    }
    d->n_groups = best;
    divide_bands(d);
}

static enum bte_split split_made(const struct division *d, enum bte_split wanted)
{
    if (wanted != BTE_BEST_SPLIT)
        return wanted;
    if (d->n_groups == 1)
        return BTE_SPLIT_DIRECTIONS;
    return d->n_groups == d->n_ranks ? BTE_SPLIT_BANDS : BTE_SPLIT_BOTH;
}

int bte_decompose(struct bte_decomposition *decomposition, struct bte_workload work, enum bte_split split,
                  struct bte_role role, struct bte_error *err)
{
    const struct bte_ordinates *ordinates = work.ordinates;
    const int n_beams = ordinates->angles.n_beams, n_bands = work.media->n_bands;
    BTE_SCOPED double *cost_below = NULL;
    BTE_SCOPED int *orbit_start = NULL, *first_band = NULL;
    *decomposition = (struct bte_decomposition){.split = split};
    BTE_ALLOCATE(cost_below, n_bands + 1, err);
    BTE_ALLOCATE(orbit_start, ordinates->n_orbits + 1, err);
    BTE_ALLOCATE(first_band, n_bands + 1, err);
    BTE_ALLOCATE(decomposition->beams, n_beams, err);
    for (int band = 0; band < n_bands; band++)
        cost_below[band + 1] = cost_below[band] + band_cost(work, band);
    for (int beam = 0; beam < n_beams; beam++)
        orbit_start[ordinates->orbit[beam] + 1]++;
    for (int orbit = 0; orbit < ordinates->n_orbits; orbit++)
        orbit_start[orbit + 1] += orbit_start[orbit];

    const int n_busy = split == BTE_SPLIT_BANDS ? BTE_MIN(role.n_ranks, n_bands) : role.n_ranks;
    struct division d = {work, n_busy, 1, cost_below, orbit_start, first_band};
    choose_groups(&d, split);
    decomposition->split = split_made(&d, split);
    if (role.rank >= n_busy || work.n_swept_cells == 0)
        return BTE_OK;

    const int group = role.rank * d.n_groups / n_busy;
    decomposition->first_band = first_band[group];
    decomposition->n_bands = first_band[group + 1] - first_band[group];
    for (int orbit = 0; orbit < ordinates->n_orbits; orbit++)
        for (int beam = 0; orbit_owner(&d, group, orbit) == role.rank && beam < n_beams; beam++)
            if (ordinates->orbit[beam] == orbit)
                decomposition->beams[decomposition->n_beams++] = beam;
    return BTE_OK;
}
