/* Divides a rank's beams between its GPUs and its CPUs, by the times of the sweeps so far. It needs no stored
 * calibration: the GPUs start with every beam, and give some up only if that is likely to pay. */
#ifndef BTE_TASKS_SWEEP_HANDOVER_H
#define BTE_TASKS_SWEEP_HANDOVER_H

#include "tasks/sweep/tiles.h"

/* What a core is taken to need for one dof of one (band, direction) pair, until it has been timed. */
#define BTE_CORE_DOF_SECONDS 1.4e-9

/* Seconds from the start of a sweep until each section's last solve task ended. */
struct bte_sweep_times {
    double gpus, cpus;
};

/* Starts as zeros. */
struct bte_balancer {
    int cpu_beams;
    int n_sweeps, n_changes; /* the first counts since the last change */
    double gpus_alone;       /* seconds, when they last had every beam */
    double core_seconds;     /* for a unit of work; 0 until it is measured */
    double stiffness;        /* 0 if the GPUs' time falls in entry with their beams, and 1 if not at all */
    double regret;           /* seconds that the best division would have saved since the last change */
};

/* Learns from a sweep. True if `cpu_beams` has changed. Not collective. */
bool bte_rebalance(struct bte_balancer *balancer, const struct bte_runtime *runtime,
                   const struct bte_transport *transport, struct bte_sweep_times times);

#endif
