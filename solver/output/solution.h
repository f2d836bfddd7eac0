/* The fields and heat flows of a solved model, in host memory. */
#ifndef BTE_SOLVER_OUTPUT_SOLUTION_H
#define BTE_SOLVER_OUTPUT_SOLUTION_H

#include "solver/methods/heat.h"
#include "solver/methods/stepper.h"
#include "tasks/profile/counts.h"
#include "tasks/profile/trace.h"
#include "tasks/profile/usage.h"

struct bte_run_report {
    struct bte_quadrature quadrature;
    int n_ranks, n_cpus, n_gpus;                               /* workers of the first rank */
    const char *policy, *simd, *exchange, *collective, *split; /* static strings */
    int tile_bands, tile_directions, n_parts, restart;
    long n_single_sweeps; /* of the first rank */
    int cpu_directions;   /* that the first rank's CPUs had taken over from its GPUs */
    double tasks[BTE_N_TASK_KINDS][BTE_N_WORKER_KINDS]; /* over all ranks */
    const struct bte_inner_solver *inner;
    double inner_counts[BTE_N_INNER_COUNTS];      /* over all pairs */
    size_t n_dofs, vector_bytes, hierarchy_bytes; /* of the first rank */
    struct bte_phases setup;
    double solve_seconds, sweep_seconds, writing_seconds;
    struct bte_usage usage;
};

/* A connected part of an interface. Flows and jumps go from its first material to its second. */
struct bte_contact {
    int interface;
    double area, centre[3];  /* m^(dimension - 1) and m */
    double heat_flow;        /* W */
    double temperature_jump; /* K, of the lattice: the mean over its area */
    double resistance;       /* m^2 K/W, that was applied: likewise */
    double conductance;      /* W/m^2/K, by the flux-weighted temperature; NAN if that does not tell */
};

/* A row of a time series has these, and then each probe's lattice and energy-weighted temperature. */
enum { BTE_ROW_TIME, BTE_ROW_SWEEPS, BTE_ROW_RESIDUAL, BTE_ROW_SECONDS, BTE_ROW_PROBES };

/* What a transient run has seen: a row for its start and for each step, and the times of its frames. */
struct bte_time_series {
    size_t n_values, n_frames;
    double *values, *frame_times;
};

static inline size_t bte_row_size(const struct bte_model *model)
{
    return BTE_ROW_PROBES + 2 * (size_t)model->spec->n_probes;
}

/* How automatic angles came out. */
struct bte_angle_choice {
    double error;        /* estimated, and relative; negative if there is no estimate */
    double pilot_sweeps; /* that a transient run has spent on it */
    double until;        /* s, the end of the transient run that they were judged for */
    double accuracy;     /* that they were judged by */
    bool is_unfinished;  /* a steady run ended amid a rung */
    double falls_short;  /* 1 if a limit has kept them from the accuracy */
    char limit[320];     /* which one, if it is known */
};

struct bte_solution {
    const struct bte_model *model; /* borrowed */
    struct bte_convergence convergence;
    struct bte_angle_choice choice;
    struct bte_time_state state; /* zeros if steady, as is the time series */
    struct bte_time_series series;
    struct bte_run_report run;
    struct bte_trace trace; /* NULLs unless one was asked for */

    double *dof_temperature;  /* [dof] K, from the model's reference */
    double *dof_energy;       /* [dof] likewise, weighted by energy; NULL if steady */
    double *temperature;      /* [cell] K */
    double *power;            /* [cell] W of its sources */
    double (*heat_flux)[3];   /* [cell] W/m^2 */
    double *band_temperature; /* [cell][band] K; NULL unless the case asks */
    double *band_heat; /* [material][band] volume x flux along the total, in some cells; NULL if transient */
    double *face_heat; /* [wall face] W that leave */
    double source_power, energy_imbalance;
    bool is_unbalanced; /* far beyond the tolerance, though the residual has met that */
    int n_contacts;
    struct bte_contact *contacts; /* by interface, and then by x, y and z */
};

/* Reads the fields that the solver's last sweep left. Not collective. */
int bte_solution_gather(struct bte_solution *solution, const struct bte_solver *solver,
                        struct bte_error *err);

/* A step of that. */
int bte_measure_contacts(struct bte_solution *solution, const struct bte_solver *solver,
                         struct bte_error *err);

/* Describes a solver and the tasks that have run since the last report, and ends bte_usage_start. Collective.
 */
int bte_report_run(struct bte_run_report *run, const struct bte_solver *solver, struct bte_error *err);

/* Only the arrays over the dofs and the cells; and all. */
void bte_solution_free_fields(struct bte_solution *solution);
void bte_solution_free(struct bte_solution *solution);

#endif
