/* Whether a rank's GPUs should hand their beams to its CPUs. A GPU that is faster at all is so much faster
 * that help from the CPUs would gain it nothing. But one whose levels are narrow, as on a 1D mesh, can be
 * slower than a core. */
#ifndef BTE_TASKS_SWEEP_HANDOVER_H
#define BTE_TASKS_SWEEP_HANDOVER_H

#include "tasks/sweep/tiles.h"

/* What a core is taken to need for one dof of one (band, direction) pair, until it has been timed. */
#define BTE_CORE_DOF_SECONDS 1.4e-9

/* Starts as zeros, with the beams on the GPUs. */
struct bte_handover {
    bool is_on_cpus, is_settled;
    int n_sweeps;         /* since the beams last moved */
    double least_seconds; /* of one of those */
    double gpu_seconds;   /* the same, once they have left the GPUs */
};

/* Learns from the time of a sweep. True if `is_on_cpus` has changed, which it does at most twice. */
bool bte_consider_handover(struct bte_handover *handover, const struct bte_runtime *runtime,
                           const struct bte_problem *problem, double seconds);

#endif
