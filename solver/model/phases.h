/* Where the time of set-up goes. */
#ifndef BTE_SOLVER_MODEL_PHASES_H
#define BTE_SOLVER_MODEL_PHASES_H

#include "base/clock.h"

enum bte_phase {
    BTE_PHASE_CASE,
    BTE_PHASE_MESH_FILE,
    BTE_PHASE_MESH,
    BTE_PHASE_MODEL,
    BTE_PHASE_LOADS,
    BTE_PHASE_WORKERS,
    BTE_PHASE_GEOMETRY,
    BTE_PHASE_SCHEDULES,
    BTE_PHASE_PRECONDITIONER,
    BTE_PHASE_BUFFERS,
    BTE_N_PHASES
};

/* Starts as zeros. */
struct bte_phases {
    double seconds[BTE_N_PHASES];
    double mark; /* by the clock */
};

static inline void bte_resume_phases(struct bte_phases *phases)
{
    phases->mark = bte_now();
}

/* Adds to a phase the time since the last one ended, or since they were resumed. */
static inline void bte_end_phase(struct bte_phases *phases, enum bte_phase phase)
{
    const double start = phases->mark;
    phases->mark = bte_now();
    phases->seconds[phase] += phases->mark - start;
}

static inline double bte_setup_seconds(const struct bte_phases *phases)
{
    double sum = 0;
    for (int phase = 0; phase < BTE_N_PHASES; phase++)
        sum += phases->seconds[phase];
    return sum;
}

#endif
