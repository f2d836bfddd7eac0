#include "tasks/sweep/handover.h"

#include <math.h>

/* Rough figures, which decide only whether a division is worth trying. Speeds are in bytes a second. */
static const double pinned_speed = 20e9, unpinned_speed = 8e9, pinning_speed = 2e9;
static const double task_seconds = 50e-6;  /* to collect a CPU's moments, whatever its size */
static const double change_seconds = 0.01; /* to register new tiles */
static const int sweeps_to_come = 10;      /* fewer than nearly any solve takes */

struct forecast {
    const struct bte_balancer *balancer;
    const struct bte_runtime *runtime;
    const struct bte_transport *transport;
    double gpu_seconds, core_seconds; /* as they are now */
};

static struct bte_section cpu_section(const struct forecast *f, int cpu_beams)
{
    return bte_fitted_tiling(f->runtime, f->transport, cpu_beams).sections[BTE_CPU_SECTION];
}

/* Of the busiest core. Walking a schedule costs as much as eight lanes on it. */
static double core_work(const struct forecast *f, int cpu_beams)
{
    const struct bte_section section = cpu_section(f, cpu_beams);
    return section.beams *
           (section.polar * f->transport->n_own_bands + (f->transport->has_matrices ? 0 : 8.0));
}

static double guess_core_seconds(const struct bte_transport *t, double gpus_alone, int n_gpus)
{
    const double cores_to_a_gpu = 300;
    if (t->has_matrices) /* only a run tells how long BiCGSTAB iterates */
        return cores_to_a_gpu * n_gpus * gpus_alone / (double)(t->n_beams * bte_own_lanes(t));
    const double dofs_per_cell = (double)t->n_dofs / t->n_cells;
    return BTE_CORE_DOF_SECONDS * t->n_dofs * (bte_is_general(t->scheme) ? dofs_per_cell / 2 : 1);
}

static double predict(const struct forecast *f, int cpu_beams)
{
    const struct bte_transport *t = f->transport;
    const struct bte_balancer *b = f->balancer;
    double gpus = 0;
    if (cpu_beams < t->n_beams) {
        const bool gpus_work = b->cpu_beams < t->n_beams;
        const double relief = (1 - b->stiffness) / t->n_beams;
        gpus = (gpus_work ? f->gpu_seconds / (1 - relief * b->cpu_beams) : b->gpus_alone) *
               (1 - relief * cpu_beams);
    }
    if (cpu_beams == 0)
        return gpus;

    /* The unknowns go down before the CPUs start, and their moments come up after all have ended. */
    const double speed = f->runtime->pins ? pinned_speed : unpinned_speed;
    const double moments = (double)bte_moments_size(t, BTE_RESIDUAL_ONLY, t->n_own_bands) * sizeof(double);
    const double cpus =
        (double)bte_vector_size(t) * sizeof(double) / speed + f->core_seconds * core_work(f, cpu_beams);
    return fmax(gpus, cpus) + cpu_section(f, cpu_beams).n_partials * (task_seconds + moments / speed);
}

static void learn(struct bte_balancer *b, const struct forecast *f, struct bte_sweep_times times)
{
    const int n_beams = f->transport->n_beams;
    if (b->cpu_beams == 0) {
        b->gpus_alone = times.gpus;
        return;
    }
    const double core_seconds = times.cpus / core_work(f, b->cpu_beams);
    b->core_seconds = b->n_sweeps > 2 ? (b->core_seconds + core_seconds) / 2 : core_seconds;

    /* Later sweeps would not do, since BiCGSTAB's cost drifts. */
    if (b->n_sweeps == 2 && b->cpu_beams < n_beams)
        b->stiffness = fmin(fmax(1 - (1 - times.gpus / b->gpus_alone) * n_beams / b->cpu_beams, 0), 1);
}

/* A change sends the GPUs their tiles again, and the CPUs need room for their moments. */
static double change_cost(const struct bte_runtime *runtime, const struct bte_transport *t)
{
    const double resent = fmin(t->n_beams * bte_beam_bytes(t), runtime->n_gpus * runtime->gpu_memory);
    const double moments = (double)bte_moments_size(t, BTE_FIELDS, t->n_own_bands) * sizeof(double);
    return change_seconds + resent / unpinned_speed +
           runtime->pins * runtime->n_cpus * moments / pinning_speed;
}

bool bte_rebalance(struct bte_balancer *b, const struct bte_runtime *runtime, const struct bte_transport *t,
                   struct bte_sweep_times times)
{
    /* The first sweep after a change also moves the data, so it can only tell of a gross mistake. */
    if (++b->n_sweeps == 1 && !(b->cpu_beams > 0 && times.cpus > 2 * b->gpus_alone))
        return false;
    struct forecast f = {b, runtime, t, times.gpus, 0};
    learn(b, &f, times);
    f.core_seconds =
        b->core_seconds > 0 ? b->core_seconds : guess_core_seconds(t, b->gpus_alone, runtime->n_gpus);

    const double present = predict(&f, b->cpu_beams);
    const double doubt = (b->core_seconds > 0 ? 0.03 : 0.1) * present;
    double shortest = INFINITY;
    int best = 0;
    for (int cpu_beams = 0; cpu_beams <= t->n_beams; cpu_beams++)
        if (predict(&f, cpu_beams) < shortest) {
            shortest = predict(&f, cpu_beams);
            best = cpu_beams;
        }
    const double gain = present - shortest > doubt ? present - shortest : 0;
    b->regret = gain > 0 ? b->regret + gain : 0;

    /* Each change asks for twice as much, so that they die out. */
    if (b->regret + sweeps_to_come * gain < ldexp(change_cost(runtime, t), b->n_changes))
        return false;
    b->cpu_beams = best;
    b->n_changes++;
    b->n_sweeps = 0;
    b->regret = 0;
    return true;
}
