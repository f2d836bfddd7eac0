#include "tasks/sweep/tiles.h"

#include <math.h>

#include "base/memory.h"

size_t bte_field_size(const struct bte_problem *problem, enum bte_field_kind kind)
{
    const struct bte_transport *t = &problem->transport;
    if (kind == BTE_HISTORY || kind == BTE_SAVED_HISTORY)
        return t->n_histories > (kind == BTE_SAVED_HISTORY) ? t->n_swept_dofs : 0;
    if (!problem->kernel->state_size)
        return 0;
    return kind == BTE_INNER_STATE ? problem->kernel->state_size(t) : BTE_N_INNER_COUNTS;
}

double bte_beam_bytes(const struct bte_problem *problem)
{
    size_t bytes = problem->transport.schedules.size * sizeof(int32_t);
    for (enum bte_field_kind kind = 0; kind < BTE_N_FIELD_KINDS; kind++)
        bytes += bte_own_lanes(&problem->transport) * bte_field_size(problem, kind) * sizeof(double);
    return (double)bytes;
}

static struct bte_tiling count_tiles(struct bte_tiling tiling, const struct bte_transport *t,
                                     int most_at_once)
{
    tiling.n_groups = BTE_CEIL_DIV(t->n_own_bands, tiling.bands);
    tiling.n_beam_ranges = BTE_CEIL_DIV(t->n_beams, tiling.beams);
    tiling.n_polar_ranges = BTE_CEIL_DIV(t->n_polar, tiling.polar);
    tiling.n_partials = BTE_MIN(BTE_MIN(most_at_once, BTE_MAX_PARTIALS), bte_n_tiles(&tiling));
    return tiling;
}

/* An idle rank's one empty group gives it moments of zero. */
static const struct bte_tiling no_tiles = {.n_groups = 1};

static bool is_idle(const struct bte_transport *t)
{
    return t->n_own_bands == 0 || t->n_beams == 0;
}

struct bte_tiling bte_fixed_tiling(const struct bte_runtime *runtime, const struct bte_transport *t,
                                   int bands, int directions)
{
    if (is_idle(t))
        return no_tiles;
    struct bte_tiling tiling = {.bands = BTE_MIN(bands, t->n_own_bands),
                                .polar = BTE_MIN(directions, t->n_polar),
                                .where = BTE_ANYWHERE};
    tiling.beams = BTE_MIN(directions / tiling.polar, t->n_beams);

    /* A GPU runs many tiles while a CPU runs one, and they must not be waiting for that CPU's moments. */
    const int lead = runtime->n_gpus > 0 && runtime->n_cpus > 0 ? 4 : 1;
    return count_tiles(tiling, t, lead * (runtime->n_cpus + runtime->n_gpus));
}

/* The beams of the fewest equal parts of a GPU's tile that leave room for the next, and for the vectors. */
static int fit_gpu_memory(const struct bte_tiling *tiling, const struct bte_runtime *runtime,
                          const struct bte_problem *problem)
{
    const struct bte_tile one_beam = {.n_bands = tiling->bands, .n_beams = 1, .n_polar = tiling->polar};
    const double bytes =
        (double)problem->kernel->scratch_size(&problem->transport, &one_beam, true) * sizeof(double) +
        bte_beam_bytes(problem);
    const double budget = fmin(runtime->gpu_memory / 3, (double)UINT32_MAX * sizeof(double));
    const int limit = (int)fmax(fmin(budget / bytes, tiling->beams), 1);
    return BTE_CEIL_DIV(tiling->beams, BTE_CEIL_DIV(tiling->beams, limit));
}

/* One tile for each worker, with all the lanes that this leaves. */
struct bte_tiling bte_fitted_tiling(const struct bte_runtime *runtime, const struct bte_problem *problem,
                                    bool on_gpus)
{
    const struct bte_transport *t = &problem->transport;
    if (is_idle(t))
        return no_tiles;
    /* A history is laid out for its tile's lanes, so those must stay the same when the beams change hands. */
    const bool keeps_polar_levels = t->n_histories > 0 && runtime->n_gpus > 0;
    const int n_workers = on_gpus ? runtime->n_gpus : runtime->n_cpus,
              polar_parts = keeps_polar_levels ? 1 : BTE_MAX(n_workers / t->n_beams, 1);
    struct bte_tiling tiling = {.bands = t->n_own_bands,
                                .beams = BTE_CEIL_DIV(t->n_beams, n_workers),
                                .polar = BTE_CEIL_DIV(t->n_polar, polar_parts),
                                .where = on_gpus ? BTE_NEAR_FIELDS : BTE_ON_CPUS};
    if (on_gpus)
        tiling.beams = fit_gpu_memory(&tiling, runtime, problem);
    return count_tiles(tiling, t, n_workers);
}

/* All bands of a direction share its schedule, and so its GPU, unless that would leave a GPU idle. */
int bte_home_gpu(const struct bte_runtime *runtime, const struct bte_tiling *tiling, int group, int index)
{
    const int n_gpus = BTE_MAX(runtime->n_gpus, 1), n_tiles = bte_n_tiles(tiling);
    return (n_tiles >= n_gpus ? index : group * n_tiles + index) % n_gpus;
}

struct bte_tile bte_find_tile(const struct bte_problem *problem, const struct bte_tiling *tiling, int group,
                              int index)
{
    const struct bte_transport *t = &problem->transport;
    struct bte_tile tile = {.first_band = t->first_own_band + group * tiling->bands,
                            .first_beam = index / tiling->n_polar_ranges * tiling->beams,
                            .first_polar = index % tiling->n_polar_ranges * tiling->polar};
    tile.n_bands = BTE_MIN(tiling->bands, t->n_own_bands - group * tiling->bands);
    tile.n_beams = BTE_MIN(tiling->beams, t->n_beams - tile.first_beam);
    tile.n_polar = BTE_MIN(tiling->polar, t->n_polar - tile.first_polar);

    const struct bte_beam *first = &problem->arrays.beams[tile.first_beam], *last = first + tile.n_beams - 1;
    tile.first_lagged = first->first_lagged;
    tile.n_lagged = last->first_lagged + last->n_lagged - tile.first_lagged;
    return tile;
}
