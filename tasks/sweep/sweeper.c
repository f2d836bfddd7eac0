/* The life of a sweeper: its buffers, and the tiles that they are cut for. */
#include <string.h>

#include "base/memory.h"
#include "tasks/runtime/submit.h"
#include "tasks/sweep/sweeper.h"

static size_t n_pairs(const struct bte_transport *t)
{
    return t->n_beams * bte_own_lanes(t);
}

static size_t schedule_bytes(const struct bte_transport *t)
{
    return t->n_beams * bte_schedule_size(t) * sizeof(int32_t);
}

static int open_stores(struct bte_sweeper *s, struct bte_error *err)
{
    for (int section = 0; section < BTE_N_SECTIONS; section++)
        BTE_TRY(bte_store_open(&s->stores[section], s->problem, &s->tiling, section, s->max_detail,
                               s->runtime->n_gpus > 0, s->fields, err));
    return BTE_OK;
}

static int check_gpu_room(const struct bte_sweeper *s, struct bte_error *err)
{
    const struct bte_transport *t = &s->problem->transport;
    const struct bte_store *store = &s->stores[BTE_MAIN_SECTION];
    if (store->n_entries == 0)
        return BTE_OK;
    struct bte_buffer *buffers[] = {
        s->pack,       store->entries[0], s->sources, store->partials[0].moments, store->partials[0].lagged,
        store->scratch};
    const struct bte_tile largest = bte_find_tile(s->problem, &s->tiling, 0, BTE_MAIN_SECTION, 0);
    struct bte_buffer *sums[] = {s->moments[s->max_detail], store->partials[0].moments};
    BTE_TRY(bte_check_gpu_room(s->runtime, sums, BTE_COUNT(sums), 0, "a band-temperature task", err));
    const size_t pair_size =
        bte_field_size(t, BTE_LAST_SOLUTION) + t->n_histories * bte_field_size(t, BTE_HISTORY);
    return bte_check_gpu_room(s->runtime, buffers, BTE_COUNT(buffers),
                              bte_vector_size(t) + bte_tile_pairs(&largest) * pair_size, "a solve task", err);
}

int bte_sweeper_set_sources(struct bte_sweeper *s, const double *sources, struct bte_error *err)
{
    const struct bte_transport *t = &s->problem->transport;
    bte_buffer_destroy(s->sources);
    s->sources = NULL;
    return bte_buffer_borrow(sources, ((size_t)t->n_dofs + t->n_bdofs) * sizeof(double), &s->sources, err);
}

static bool streams(const struct bte_sweeper *s)
{
    const struct bte_transport *t = &s->problem->transport;
    return s->runtime->n_gpus > 0 &&
           t->n_beams * bte_beam_bytes(t) > s->runtime->n_gpus * s->runtime->gpu_memory / 2;
}

void bte_sweeper_send_schedules(const struct bte_sweeper *s, bool waits)
{
    const struct bte_section *tiles = &s->tiling.sections[BTE_MAIN_SECTION];
    const bool stay =
        tiles->where == BTE_NEAR_FIELDS && !streams(s) && bte_n_tiles(tiles) <= s->runtime->n_gpus;
    for (int index = 0; stay && index < bte_n_tiles(tiles); index++) {
        const int gpu = bte_home_gpu(s->runtime, tiles, 0, index);
        bte_send_ahead(s->pack, gpu, waits);
        bte_send_ahead(s->stores[BTE_MAIN_SECTION].entries[index / tiles->n_polar_ranges], gpu, waits);
    }
}

int bte_sweeper_init(struct bte_sweeper *s, const struct bte_runtime *runtime,
                     const struct bte_problem *problem, int bands, int directions, enum bte_detail max_detail,
                     struct bte_error *err)
{
    const struct bte_transport *t = &problem->transport;
    *s = (struct bte_sweeper){.runtime = runtime, .problem = problem, .max_detail = max_detail};
    s->tiling =
        bands > 0 ? bte_fixed_tiling(runtime, t, bands, directions) : bte_fitted_tiling(runtime, t, 0);
    BTE_TRY(bte_buffer_borrow(problem->pack.bytes, problem->pack.size, &s->pack, err));
    BTE_TRY(bte_sweeper_set_sources(s, problem->sources, err));
    for (enum bte_detail detail = 0; detail <= max_detail; detail++)
        BTE_TRY(bte_buffer_create(bte_moments_size(t, detail, t->n_bands), &s->moments[detail], err));
    for (enum bte_field_kind kind = 0; kind < BTE_N_FIELD_KINDS; kind++)
        if (bte_field_size(t, kind) > 0)
            BTE_ALLOCATE(s->fields.of_kind[kind], n_pairs(t) * bte_field_size(t, kind), err);
    if (bands == 0 && runtime->n_gpus > 0 && runtime->n_cpus > 0 && n_pairs(t) > 0)
        BTE_ALLOCATE(s->ends, BTE_N_SECTIONS, err);
    BTE_TRY(open_stores(s, err));
    BTE_TRY(check_gpu_room(s, err));

    /* Schedules that stream through a GPU travel faster from pinned memory, and while it computes. */
    s->pins_schedules = streams(s) && starpu_memory_pin(problem->entries, schedule_bytes(t)) == 0;
    return BTE_OK;
}

void bte_sweeper_free(struct bte_sweeper *s)
{
    for (int section = 0; section < BTE_N_SECTIONS; section++)
        bte_store_close(&s->stores[section], false);
    if (s->pins_schedules)
        starpu_memory_unpin(s->problem->entries, schedule_bytes(&s->problem->transport));
    for (int detail = 0; detail < BTE_COUNT(s->moments); detail++)
        bte_buffer_destroy(s->moments[detail]);
    bte_buffer_destroy(s->pack);
    bte_buffer_destroy(s->sources);
    for (enum bte_field_kind kind = 0; kind < BTE_N_FIELD_KINDS; kind++)
        free(s->fields.of_kind[kind]);
    free(s->ends);
}

int bte_sweeper_divide(struct bte_sweeper *s, int cpu_beams, struct bte_error *err)
{
    for (int section = 0; section < BTE_N_SECTIONS; section++)
        bte_store_close(&s->stores[section], true);
    s->tiling = bte_fitted_tiling(s->runtime, &s->problem->transport, cpu_beams);
    return open_stores(s, err);
}

int bte_sweeper_forget_solutions(struct bte_sweeper *s, struct bte_error *err)
{
    const struct bte_transport *t = &s->problem->transport;
    if (!t->has_matrices)
        return BTE_OK;
    for (int section = 0; section < BTE_N_SECTIONS; section++)
        bte_store_close(&s->stores[section], false);
    for (enum bte_field_kind kind = 0; kind < BTE_N_FIELD_KINDS; kind++)
        if (s->fields.of_kind[kind])
            memset(s->fields.of_kind[kind], 0, n_pairs(t) * bte_field_size(t, kind) * sizeof(double));
    return open_stores(s, err);
}

int bte_sweeper_adapt(struct bte_sweeper *s, double start, bool is_typical, struct bte_error *err)
{
    if (!s->ends || (!is_typical && s->balancer.n_sweeps > 0))
        return BTE_OK;
    const struct bte_sweep_times times = {s->ends[BTE_MAIN_SECTION] - start,
                                          s->ends[BTE_CPU_SECTION] - start};
    if (!bte_rebalance(&s->balancer, s->runtime, &s->problem->transport, times))
        return BTE_OK;
    return bte_sweeper_divide(s, s->balancer.cpu_beams, err);
}

void bte_count_bicgstab(const struct bte_sweeper *s, double totals[BTE_BICGSTAB_N_COUNTS])
{
    const double *counts = s->fields.of_kind[BTE_SOLVE_COUNTS];
    if (!counts)
        return;
    for (const struct bte_store *store = s->stores; store < s->stores + BTE_N_SECTIONS; store++)
        for (int f = 0; f < store->n_fields; f++)
            bte_buffer_bring_home(store->fields[f].of_kind[BTE_SOLVE_COUNTS]);
    for (size_t i = 0; i < n_pairs(&s->problem->transport) * BTE_BICGSTAB_N_COUNTS; i++)
        totals[i % BTE_BICGSTAB_N_COUNTS] += counts[i];
}
