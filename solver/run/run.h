/* Takes a solver from its start to its end, with the checkpoints and frames on the way. Collective. */
#ifndef BTE_SOLVER_RUN_RUN_H
#define BTE_SOLVER_RUN_RUN_H

#include "base/notice.h"
#include "solver/output/checkpoint/file.h"
#include "solver/output/folder/claim.h"
#include "solver/output/solution.h"
#include "solver/starbte.h"

/* The caller sets all but the members after `err`. */
struct bte_run {
    struct bte_solver *solver;
    struct bte_solution *solution;
    const struct starbte_options *options;
    struct bte_claim *claim; /* NULL to write nothing */
    struct bte_listener listener;
    struct bte_error *err;

    const char *folder; /* the claim's, or NULL */
    json_t *identity;
    double saved_at;     /* by the clock */
    double seconds;      /* of solving, with those before it was resumed */
    bool keeps_angles;   /* they are given, or those of a checkpoint that has no choice to go on with */
    bool replaces_start; /* the result that it starts from is in its own folder */
};

/* Fills the solution, but for its trace and most of its report. */
int bte_run(struct bte_run *run);

/* The two kinds of run that it chooses between. */
int bte_run_steady(struct bte_run *run);
int bte_run_transient(struct bte_run *run);

static inline const struct bte_ranks *bte_run_ranks(const struct bte_run *run)
{
    return run->solver->runtime->ranks;
}

/* Differences between rungs would drown in a looser one. */
static inline double bte_rung_tolerance(const struct bte_settings *settings)
{
    return 1e-3 * settings->accuracy;
}

static inline int bte_run_agree(const struct bte_run *run, int status)
{
    return bte_ranks_agree(bte_run_ranks(run), status, run->err);
}

#endif
