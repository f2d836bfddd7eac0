/* One rank's part of a model, registered with the runtime. The runtime's workers must be awake. */
#ifndef BTE_SOLVER_METHODS_SOLVER_H
#define BTE_SOLVER_METHODS_SOLVER_H

#include "solver/transport/problem.h"
#include "tasks/algebra/precondition.h"
#include "tasks/algebra/vector.h"
#include "tasks/exchange/exchange.h"

struct bte_solver_options {
    int tile_bands, tile_directions; /* 0 to choose them */
    enum bte_split split;
    enum bte_collective collective;
    bool sweeps_only; /* for timing: set up no preconditioner */
};

struct bte_solver {
    const struct bte_model *model; /* borrowed, as is the runtime */
    const struct bte_runtime *runtime;
    struct bte_decomposition share;
    struct bte_problem problem;
    struct bte_hierarchy hierarchy;
    struct bte_pack hierarchy_pack;
    float *weights;

    struct bte_sweeper sweeper;
    struct bte_exchanger exchanger;
    struct bte_preconditioner preconditioner;
    struct bte_vector_space vectors;
    struct bte_buffer *unknowns, *residual;
    struct bte_buffer **basis; /* [restart + 1] GMRES's: the residual, and then vectors made as needed */
    double rate,
        preconditioner_rate; /* 1/s, of the sweeps and as the preconditioner was built; 0 if steady */
    enum bte_detail output_detail;
    int restart; /* the case's, lowered to fit memory */
};

/* Collective. The unknowns start at zero. Free the solver also after a failure. */
int bte_solver_init(struct bte_solver *solver, const struct bte_model *model,
                    const struct bte_runtime *runtime, const struct bte_solver_options *options,
                    struct bte_error *err);
void bte_solver_free(struct bte_solver *solver);

/* Puts a solver that has run back at its start, with the drive that its model has now. Collective. */
int bte_solver_reset(struct bte_solver *solver, const struct bte_solver_options *options,
                     struct bte_error *err);

/* Builds the preconditioner anew, unless it is for this rate already. Collective. */
int bte_solver_correct_for(struct bte_solver *solver, double rate, struct bte_error *err);

/* Sets the unknowns to equilibrium with a temperature [dof]. Not collective. */
int bte_solver_start_at(struct bte_solver *solver, const double *temperature, struct bte_error *err);

/* Submits one sweep at the solver's rate, which leaves F(unknowns) - unknowns in the pass's residual.
 * Collective. */
int bte_submit_sweep(const struct bte_solver *solver, struct bte_pass pass, struct bte_error *err);

/* Times `n_sweeps` sweeps that read no result, after one to warm up. Collective. */
int bte_time_sweeps(const struct bte_solver *solver, int n_sweeps, double *seconds, struct bte_error *err);

#endif
