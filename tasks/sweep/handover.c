#include "tasks/sweep/handover.h"

#include <math.h>

/* Rough, since it decides only whether the CPUs are worth a trial. */
static double forecast_cpu_seconds(const struct bte_runtime *runtime, const struct bte_problem *problem)
{
    const double bytes_per_second = 8e9, task_seconds = 50e-6, lanes_of_a_walk = 8;
    const struct bte_transport *t = &problem->transport;
    const struct bte_tiling tiling = bte_fitted_tiling(runtime, problem, false);
    const double lanes = tiling.beams * (tiling.polar * tiling.bands + lanes_of_a_walk),
                 hardness = bte_is_general(t->scheme) ? 0.5 * t->n_dofs / t->n_cells : 1,
                 doubles_moved =
                     (double)(problem->layout.size +
                              tiling.n_partials * bte_moments_size(t, BTE_RESIDUAL_ONLY, tiling.bands));
    return BTE_CORE_DOF_SECONDS * hardness * t->n_swept_dofs * lanes + tiling.n_partials * task_seconds +
           doubles_moved * sizeof(double) / bytes_per_second;
}

/* A sweep may also move data, load a kernel or wait for another rank, so the fastest of a few counts. */
bool bte_consider_handover(struct bte_handover *h, const struct bte_runtime *runtime,
                           const struct bte_problem *problem, double seconds)
{
    const int n_trials = 4;
    const double worth_moving = 1e-3; /* seconds to be gained in a sweep */
    if (h->is_settled)
        return false;
    const double to_beat =
        h->is_on_cpus ? h->gpu_seconds : 2 * forecast_cpu_seconds(runtime, problem) + worth_moving;
    h->least_seconds = h->n_sweeps++ == 0 ? seconds : fmin(h->least_seconds, seconds);
    h->is_settled = seconds <= to_beat;
    if (h->is_settled || h->n_sweeps < n_trials)
        return false;
    *h = (struct bte_handover){!h->is_on_cpus, h->is_on_cpus, .gpu_seconds = h->least_seconds};
    return true;
}
