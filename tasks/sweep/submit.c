#include "tasks/sweep/sweeper.h"

#include <math.h>

#include "base/memory.h"
#include "codelets/moments/band_temperature.h"
#include "codelets/moments/lattice.h"
#include "codelets/sweep/mirrors.h"
#include "tasks/runtime/submit.h"

static const struct bte_partial *group_partials(const struct bte_sweeper *s, int group)
{
    return s->store.partials + (size_t)(group % 2) * s->tiling.n_partials;
}

static struct starpu_data_descr fill_residual(struct bte_pass *pass)
{
    const enum starpu_data_access_mode mode = pass->residual_started ? STARPU_RW : STARPU_W;
    pass->residual_started = true;
    return bte_use(pass->residual, mode);
}

int bte_submit_mirror_sums(const struct bte_sweeper *s, const struct bte_pass *pass, struct bte_error *err)
{
    if (!s->mirror_sums)
        return BTE_OK;
    const struct bte_transport *const arguments[] = {&s->problem->transport};
    struct starpu_data_descr buffers[BTE_MIRRORS_N_BUFFERS] = {
        [BTE_MIRRORS_SCHEDULES] = bte_use(s->packs[BTE_SCHEDULES], STARPU_R),
        [BTE_MIRRORS_UNKNOWNS] = bte_use(pass->unknowns, STARPU_R),
        [BTE_MIRRORS_SUMS] = bte_use(s->mirror_sums, STARPU_W),
    };
    return bte_submit(&(struct bte_task){&bte_mirrors_codelet, buffers, BTE_COUNT(buffers), arguments,
                                         sizeof arguments, BTE_NEAR_FIELDS},
                      err);
}

static int submit_lagged(const struct bte_sweeper *s, struct bte_pass *pass, const struct bte_tile *tile,
                         struct bte_buffer *lagged, struct bte_error *err)
{
    const struct bte_lagged_arguments arguments = {&s->problem->transport, *tile};
    struct starpu_data_descr buffers[BTE_LAGGED_N_BUFFERS] = {
        [BTE_LAGGED_TILE] = bte_use(lagged, STARPU_R),
        [BTE_LAGGED_RESIDUAL] = fill_residual(pass),
    };
    return bte_submit(&(struct bte_task){&bte_lagged_codelet, buffers, BTE_COUNT(buffers), &arguments,
                                         sizeof arguments, BTE_NEAR_FIELDS},
                      err);
}

/* Settled beams end their walks well above the rounding. */
double bte_single_precision(const struct bte_sweeper *s)
{
    const struct bte_problem *problem = s->problem;
    const struct bte_tile largest = {.n_bands = s->tiling.bands, .n_polar = s->tiling.polar};
    const bool on_gpus = s->runtime->n_gpus > 0 && s->tiling.where != BTE_ON_CPUS;
    if (problem->transport.n_swept_cells == 0 || !problem->kernel->gains_from_single ||
        !problem->kernel->gains_from_single(&largest, on_gpus))
        return 0;
    return problem->transport.schedules.max_settled_inlets > 0 ? 1e-6 : 1e-7;
}

static int submit_solve(const struct bte_sweeper *s, struct bte_pass *pass, int group, int index,
                        struct bte_error *err)
{
    const struct bte_tiling *tiling = &s->tiling;
    const struct bte_partial *partial = &group_partials(s, group)[index % tiling->n_partials];
    const struct bte_sweep_arguments arguments = {
        .transport = &s->problem->transport,
        .tile = bte_find_tile(s->problem, tiling, group, index),
        .detail = pass->detail,
        .with_loads = pass->with_loads,
        .heats_cells = s->heats_cells,
        .is_nonlinear = pass->is_nonlinear,
        .is_single = pass->is_single,
        .starts_moments = index < tiling->n_partials,
        .precision = fmax(pass->precision, 1e-14),
        .rate = pass->rate,
        .advance = pass->advance,
    };
    struct starpu_data_descr buffers[BTE_SWEEP_N_BUFFERS + BTE_N_FIELD_KINDS] = {
        [BTE_SWEEP_ENTRIES] = bte_use(s->store.entries[index / tiling->n_polar_ranges], STARPU_R),
        [BTE_SWEEP_LOADS] = bte_use(s->loads, STARPU_R),
        [BTE_SWEEP_UNKNOWNS] = bte_use(pass->unknowns, STARPU_R),
        [BTE_SWEEP_MIRROR_SUMS] = bte_use(s->mirror_sums ? s->mirror_sums : s->loads, STARPU_R),
        [BTE_SWEEP_MOMENTS] = bte_use(partial->moments, arguments.starts_moments ? STARPU_W : STARPU_RW),
        [BTE_SWEEP_LAGGED] = bte_use(partial->lagged, STARPU_W),
        [BTE_SWEEP_SCRATCH] = bte_use(s->store.scratch, STARPU_SCRATCH),
    };
    bte_use_all(buffers, s->packs, BTE_N_PACKS);
    struct bte_task task = {s->problem->kernel->codelet,
                            buffers,
                            BTE_SWEEP_N_BUFFERS,
                            &arguments,
                            sizeof arguments,
                            tiling->where};
    struct bte_buffer *const *fields = s->store.fields[group * bte_n_tiles(tiling) + index].of_kind;
    if (bte_takes_history(&arguments))
        buffers[task.n_buffers++] = bte_use(fields[BTE_HISTORY], pass->advance == 0 ? STARPU_R : STARPU_RW);
    for (enum bte_field_kind kind = BTE_INNER_STATE; kind <= BTE_INNER_COUNTS && fields[kind]; kind++)
        buffers[task.n_buffers++] = bte_use(fields[kind], STARPU_RW);
    BTE_TRY(bte_submit_tile(&task, bte_home_gpu(s->runtime, tiling, group, index), err));
    return arguments.tile.n_lagged > 0 ? submit_lagged(s, pass, &arguments.tile, partial->lagged, err)
                                       : BTE_OK;
}

int bte_submit_solves(const struct bte_sweeper *s, struct bte_pass *pass, int group, struct bte_error *err)
{
    for (int index = 0; index < bte_n_tiles(&s->tiling); index++)
        BTE_TRY(submit_solve(s, pass, group, index, err));
    return BTE_OK;
}

/* One task, unless a GPU cannot hold all the partial moments at once. */
int bte_submit_band_temperature(const struct bte_sweeper *s, const struct bte_pass *pass, int group,
                                struct bte_error *err)
{
    const struct bte_transport *t = &s->problem->transport;
    const int n_partials = s->tiling.n_partials;
    int first = 0;
    const double moments_bytes = (double)bte_moments_size(t, s->max_detail, t->n_bands) * sizeof(double);
    const int most = (int)fmax(fmin(s->runtime->gpu_memory / 2 / moments_bytes, n_partials), 1);
    do {
        const struct bte_band_arguments arguments = {
            .transport = t,
            .detail = pass->detail,
            .first_band = t->first_own_band + group * s->tiling.bands,
            .n_bands = BTE_MIN(s->tiling.bands, t->n_own_bands - group * s->tiling.bands),
            .n_partials = BTE_MIN(n_partials - first, most),
            .starts_total = group == 0 && first == 0,
        };
        struct starpu_data_descr buffers[BTE_BAND_PARTIALS + BTE_MAX_PARTIALS];
        buffers[BTE_BAND_TOTAL] =
            bte_use(s->moments[pass->detail], arguments.starts_total ? STARPU_W : STARPU_RW);
        for (int p = 0; p < arguments.n_partials; p++)
            buffers[BTE_BAND_PARTIALS + p] = bte_use(group_partials(s, group)[first + p].moments, STARPU_R);
        BTE_TRY(bte_submit(&(struct bte_task){&bte_band_temperature_codelet, buffers,
                                              BTE_BAND_PARTIALS + arguments.n_partials, &arguments,
                                              sizeof arguments, BTE_NEAR_FIELDS},
                           err));
        first += most;
    } while (first < n_partials);
    return BTE_OK;
}

int bte_submit_lattice_temperature(const struct bte_sweeper *s, struct bte_pass *pass, struct bte_error *err)
{
    const struct bte_lattice_arguments arguments = {&s->problem->transport, pass->detail, pass->with_loads,
                                                    pass->is_nonlinear,     pass->rate,   pass->mean_rise};
    struct starpu_data_descr buffers[BTE_LATTICE_N_BUFFERS] = {
        [BTE_LATTICE_LOADS] = bte_use(s->loads, STARPU_R),
        [BTE_LATTICE_UNKNOWNS] = bte_use(pass->unknowns, STARPU_R),
        [BTE_LATTICE_MOMENTS] = bte_use(s->moments[pass->detail], STARPU_RW),
        [BTE_LATTICE_RESIDUAL] = fill_residual(pass),
    };
    bte_use_all(buffers, s->packs, BTE_N_PACKS);
    return bte_submit(&(struct bte_task){&bte_lattice_codelet, buffers, BTE_COUNT(buffers), &arguments,
                                         sizeof arguments, BTE_NEAR_FIELDS},
                      err);
}

int bte_submit_fourier(const struct bte_sweeper *s, const struct bte_pass *pass, struct bte_error *err)
{
    if (!s->fourier_pack)
        return BTE_OK;
    const struct bte_fourier_arguments arguments = {&s->problem->transport, &s->problem->fourier,
                                                    pass->detail,           pass->with_loads,
                                                    pass->is_nonlinear,     pass->rate};
    struct starpu_data_descr buffers[BTE_FOURIER_N_BUFFERS] = {
        [BTE_FOURIER_PACK] = bte_use(s->fourier_pack, STARPU_R),
        [BTE_FOURIER_LOADS] = bte_use(s->loads, STARPU_R),
        [BTE_FOURIER_HISTORY] = bte_use(s->fourier_history ? s->fourier_history : pass->unknowns, STARPU_R),
        [BTE_FOURIER_UNKNOWNS] = bte_use(pass->unknowns, STARPU_R),
        [BTE_FOURIER_MOMENTS] = bte_use(s->moments[pass->detail], STARPU_RW),
        [BTE_FOURIER_RESIDUAL] = bte_use(pass->residual, STARPU_RW),
    };
    bte_use_all(buffers, s->packs, BTE_N_PACKS);
    return bte_submit(&(struct bte_task){&bte_fourier_codelet, buffers, BTE_COUNT(buffers), &arguments,
                                         sizeof arguments, BTE_NEAR_FIELDS},
                      err);
}
