/* Takes a solver from its start to its end, with the checkpoints and frames on the way. Collective. */
#ifndef BTE_SOLVER_RUN_H
#define BTE_SOLVER_RUN_H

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
    bool replaces_start; /* the result that it starts from is in its own folder */
};

/* Fills the solution, but for its report and its trace. */
int bte_run(struct bte_run *run);

/* Rejects an earlier result that a model cannot start from. Not collective. */
int bte_check_start(const struct bte_model *model, struct bte_error *err);

#endif
