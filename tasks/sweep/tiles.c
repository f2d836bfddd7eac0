#include "tasks/sweep/tiles.h"

#include <math.h>

#include "base/memory.h"
#include "codelets/bicgstab/bicgstab.h"

size_t bte_scratch_size(const struct bte_transport *t, const struct bte_tile *tile, bool on_gpu)
{
    return (t->has_matrices ? bte_bicgstab_scratch_size : bte_sweep_scratch_size)(t, tile, on_gpu);
}

size_t bte_field_size(const struct bte_transport *t, enum bte_field_kind kind)
{
    if (kind == BTE_HISTORY || kind == BTE_SAVED_HISTORY)
        return t->n_histories > (kind == BTE_SAVED_HISTORY) ? t->n_dofs : 0;
    if (!t->has_matrices)
        return 0;
    return kind == BTE_LAST_SOLUTION ? bte_bicgstab_field_size(t) : BTE_BICGSTAB_N_COUNTS;
}

double bte_beam_bytes(const struct bte_transport *t)
{
    size_t bytes = bte_schedule_size(t) * sizeof(int32_t);
    for (enum bte_field_kind kind = 0; kind < BTE_N_FIELD_KINDS; kind++)
        bytes += bte_own_lanes(t) * bte_field_size(t, kind) * sizeof(double);
    return (double)bytes;
}

static void count_tiles(struct bte_section *section, const struct bte_transport *t, int most_at_once)
{
    section->n_beam_ranges = BTE_CEIL_DIV(section->end_beam - section->first_beam, section->beams);
    section->n_polar_ranges = BTE_CEIL_DIV(t->n_polar, section->polar);
    section->n_partials = BTE_MIN(BTE_MIN(most_at_once, BTE_MAX_PARTIALS), bte_n_tiles(section));
}

/* An idle rank's one empty group gives it moments of zero. */
static bool is_idle(const struct bte_transport *t)
{
    return t->n_own_bands == 0 || t->n_beams == 0;
}

struct bte_tiling bte_fixed_tiling(const struct bte_runtime *runtime, const struct bte_transport *t,
                                   int bands, int directions)
{
    if (is_idle(t))
        return (struct bte_tiling){.n_groups = 1};
    struct bte_tiling tiling = {.bands = BTE_MIN(bands, t->n_own_bands)};
    tiling.n_groups = BTE_CEIL_DIV(t->n_own_bands, tiling.bands);
    struct bte_section *all = &tiling.sections[BTE_MAIN_SECTION];
    *all = (struct bte_section){
        .end_beam = t->n_beams, .polar = BTE_MIN(directions, t->n_polar), .where = BTE_ANYWHERE};
    all->beams = BTE_MIN(directions / all->polar, t->n_beams);

    /* A GPU runs many tiles while a CPU runs one, and they must not be waiting for that CPU's moments. */
    const int lead = runtime->n_gpus > 0 && runtime->n_cpus > 0 ? 4 : 1;
    count_tiles(all, t, lead * (runtime->n_cpus + runtime->n_gpus));
    return tiling;
}

/* One tile for each worker, with all the lanes that this leaves. */
static struct bte_section share_out(const struct bte_runtime *runtime, const struct bte_transport *t,
                                    int first_beam, int end_beam, int n_workers, enum bte_where where)
{
    const int n_beams = end_beam - first_beam;
    if (n_beams == 0)
        return (struct bte_section){0};
    /* A history is laid out for its tile's lanes, so those must stay the same when beams change hands. */
    const bool keeps_polar_levels = t->n_histories > 0 && runtime->n_gpus > 0;
    const int polar_parts = keeps_polar_levels ? 1 : BTE_MAX(n_workers / n_beams, 1);
    struct bte_section section = {.first_beam = first_beam,
                                  .end_beam = end_beam,
                                  .beams = BTE_CEIL_DIV(n_beams, n_workers),
                                  .polar = BTE_CEIL_DIV(t->n_polar, polar_parts),
                                  .where = where};
    count_tiles(&section, t, n_workers);
    return section;
}

/* Cuts each GPU's tile into the fewest equal ones that leave room for the next, and for the vectors. */
static void fit_gpu_memory(struct bte_section *section, const struct bte_runtime *runtime,
                           const struct bte_transport *t)
{
    const struct bte_tile one_beam = {.n_bands = t->n_own_bands, .n_beams = 1, .n_polar = section->polar};
    const double bytes = (double)bte_scratch_size(t, &one_beam, true) * sizeof(double) + bte_beam_bytes(t);
    const double budget = fmin(runtime->gpu_memory / 3, (double)UINT32_MAX * sizeof(double));
    const int limit = (int)fmax(fmin(budget / bytes, section->beams), 1);
    section->beams = BTE_CEIL_DIV(section->beams, BTE_CEIL_DIV(section->beams, limit));
    count_tiles(section, t, runtime->n_gpus);
}

struct bte_tiling bte_fitted_tiling(const struct bte_runtime *runtime, const struct bte_transport *t,
                                    int cpu_beams)
{
    struct bte_tiling tiling = {.bands = t->n_own_bands, .n_groups = 1};
    struct bte_section *sections = tiling.sections;
    if (is_idle(t))
        return tiling;
    if (runtime->n_gpus == 0) {
        sections[BTE_MAIN_SECTION] = share_out(runtime, t, 0, t->n_beams, runtime->n_cpus, BTE_ON_CPUS);
        return tiling;
    }
    const int gpu_beams = t->n_beams - cpu_beams;
    sections[BTE_MAIN_SECTION] = share_out(runtime, t, 0, gpu_beams, runtime->n_gpus, BTE_NEAR_FIELDS);
    sections[BTE_CPU_SECTION] = share_out(runtime, t, gpu_beams, t->n_beams, runtime->n_cpus, BTE_ON_CPUS);
    if (gpu_beams > 0)
        fit_gpu_memory(&sections[BTE_MAIN_SECTION], runtime, t);
    return tiling;
}

/* All bands of a direction share its schedule, and so its GPU, unless that would leave a GPU idle. */
int bte_home_gpu(const struct bte_runtime *runtime, const struct bte_section *section, int group, int index)
{
    const int n_gpus = BTE_MAX(runtime->n_gpus, 1), n_tiles = bte_n_tiles(section);
    return (n_tiles >= n_gpus ? index : group * n_tiles + index) % n_gpus;
}

struct bte_tile bte_find_tile(const struct bte_problem *problem, const struct bte_tiling *tiling, int group,
                              int section, int index)
{
    const struct bte_transport *t = &problem->transport;
    const struct bte_section *s = &tiling->sections[section];
    struct bte_tile tile = {.first_band = t->first_own_band + group * tiling->bands,
                            .first_beam = s->first_beam + index / s->n_polar_ranges * s->beams,
                            .first_polar = index % s->n_polar_ranges * s->polar};
    tile.n_bands = BTE_MIN(tiling->bands, t->n_own_bands - group * tiling->bands);
    tile.n_beams = BTE_MIN(s->beams, s->end_beam - tile.first_beam);
    tile.n_polar = BTE_MIN(s->polar, t->n_polar - tile.first_polar);

    const struct bte_beam *beams = BTE_PACKED(const struct bte_beam, problem->pack.bytes, t->beams);
    const struct bte_beam *last = &beams[tile.first_beam + tile.n_beams - 1];
    tile.first_lagged = beams[tile.first_beam].first_lagged;
    tile.n_lagged = last->first_lagged + last->n_lagged - tile.first_lagged;
    return tile;
}
