#include "tasks/sweep/handover.h"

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
    return BTE_CORE_DOF_SECONDS * hardness * t->n_dofs * lanes + tiling.n_partials * task_seconds +
           doubles_moved * sizeof(double) / bytes_per_second;
}

bool bte_consider_handover(struct bte_handover *h, const struct bte_runtime *runtime,
                           const struct bte_problem *problem, double seconds)
{
    if (h->is_settled || ++h->n_sweeps == 1) /* the first also moves the data */
        return false;
    const bool was_on_cpus = h->is_on_cpus;
    if (was_on_cpus) {
        h->is_on_cpus = seconds < h->gpu_seconds;
    } else {
        const double worth_moving = 1e-3; /* seconds to be gained in a sweep */
        h->is_on_cpus = seconds > 2 * forecast_cpu_seconds(runtime, problem) + worth_moving;
        h->gpu_seconds = seconds;
    }
    h->is_settled = was_on_cpus || !h->is_on_cpus;
    h->n_sweeps = 0;
    return h->is_on_cpus != was_on_cpus;
}
