#include "solver/run/choosing.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

/* A failure, as for lack of memory, leaves the rungs so far, unless some ranks do not know of it. */
static bool is_limit(const struct bte_run *run, const struct bte_ladder *ladder, int status)
{
    return status == BTE_FAILED && ladder->n_rungs > 0 &&
           (run->err->agreed || bte_n_ranks(bte_run_ranks(run)) == 1);
}

/* A limit leaves its name in the solution's choice. */
static int try_angles(struct bte_run *run, struct bte_ladder *ladder, struct bte_trial trial,
                      struct bte_quadrature angles, bool *interrupted)
{
    struct bte_angle_choice *choice = &run->solution->choice;
    const bool stays = bte_is_same_quadrature(angles, run->solver->ordinates.quadrature);
    char cause[256] = "";
    struct bte_figures figures = {0};
    enum bte_trial_outcome outcome = BTE_TRIAL_UNCONVERGED;
    int status = BTE_OK;
    if (BTE_MAX(angles.n_polar, angles.n_azimuthal) > BTE_MAX_GAUSS_POINTS)
        snprintf(cause, sizeof cause, "would pass the limit of %d points", BTE_MAX_GAUSS_POINTS);
    else if (bte_solver_set_angles(run->solver, angles, run->err) != BTE_OK)
        snprintf(cause, sizeof cause, "cannot be set up: %.220s", run->err->message);
    else
        status = trial.run(trial.context, stays, &figures, &outcome);
    if (status == BTE_OK && outcome == BTE_TRIAL_SOLVED)
        return bte_add_rung(ladder, angles, figures, run->err);

    free(figures.items);
    if (is_limit(run, ladder, status)) {
        snprintf(cause, sizeof cause, "cannot be solved: %.220s", run->err->message);
        status = BTE_OK;
    }
    *interrupted = outcome == BTE_TRIAL_INTERRUPTED;
    choice->falls_short = 1;
    snprintf(choice->limit, sizeof choice->limit, "%d x %d %s", angles.n_polar, angles.n_azimuthal,
             *cause ? cause : "did not converge within solver.max_sweeps");
    return status;
}

int bte_choose_angles(struct bte_run *run, struct bte_ladder *ladder, struct bte_trial trial,
                      bool *interrupted)
{
    struct bte_angle_choice *choice = &run->solution->choice;
    struct bte_quadrature next = ladder->first;
    *interrupted = false;
    while (choice->falls_short == 0 && (ladder->n_rungs == 0 || !bte_climb(ladder, &next)))
        BTE_TRY(try_angles(run, ladder, trial, next, interrupted));
    const double error = *interrupted || ladder->n_rungs == 0 ? NAN : bte_ladder_error(ladder);
    choice->error = isnan(error) ? -1 : error;
    choice->falls_short *= !(error <= ladder->accuracy); /* one count may take more than its half */
    return BTE_OK;
}

static bool fall_back(struct bte_run *run, struct bte_ladder *ladder)
{
    struct bte_angle_choice *choice = &run->solution->choice;
    if (!bte_step_down(ladder))
        return false;
    if (choice->falls_short == 0)
        snprintf(choice->limit, sizeof choice->limit, "Finer ones cannot be used: %.220s", run->err->message);
    choice->falls_short = 1;
    choice->error = fmax(bte_ladder_error(ladder), choice->error);
    return true;
}

int bte_take_best_angles(struct bte_run *run, struct bte_ladder *ladder)
{
    int status;
    do
        status = bte_solver_set_angles(run->solver, bte_rung_quadrature(ladder, ladder->best), run->err);
    while (status != BTE_OK && fall_back(run, ladder));
    return status;
}

bool bte_give_up_best_angles(struct bte_run *run, struct bte_ladder *ladder, int status)
{
    return is_limit(run, ladder, status) && fall_back(run, ladder);
}

enum { BEST, N_FIGURES, FIRST_ROW };

static int list_rungs(const struct bte_ladder *ladder, double **list, size_t *count, struct bte_error *err)
{
    BTE_APPEND(*list, *count, ladder->best, err);
    BTE_APPEND(*list, *count, (double)ladder->rungs[0].figures.count, err);
    for (const struct bte_rung *rung = ladder->rungs; rung < ladder->rungs + ladder->n_rungs; rung++) {
        for (int axis = 0; axis < BTE_N_ANGLE_AXES; axis++)
            BTE_APPEND(*list, *count, rung->points[axis], err);
        for (const struct bte_figure *f = rung->figures.items; f < rung->figures.items + rung->figures.count;
             f++) {
            BTE_APPEND(*list, *count, f->value, err);
            BTE_APPEND(*list, *count, f->scale, err);
        }
    }
    return BTE_OK;
}

static int within(double value, double least, double most)
{
    return (int)fmin(fmax(value, least), most);
}

static int read_rungs(struct bte_ladder *ladder, const double *list, size_t count, struct bte_error *err)
{
    const size_t n_figures = within(list[N_FIGURES], 0, (double)count),
                 row_size = BTE_N_ANGLE_AXES + 2 * n_figures;
    for (size_t at = FIRST_ROW; at + row_size <= count && ladder->n_rungs < BTE_MAX_RUNGS / 2;
         at += row_size) {
        struct bte_quadrature angles = ladder->first;
        struct bte_figures figures = {n_figures, NULL};
        angles.n_polar = within(list[at + BTE_POLAR], 1, BTE_MAX_GAUSS_POINTS);
        angles.n_azimuthal = within(list[at + BTE_AZIMUTHAL], 1, BTE_MAX_GAUSS_POINTS);
        BTE_DUPLICATE(figures.items, list + at + BTE_N_ANGLE_AXES, n_figures, err);
        BTE_TRY(bte_add_rung(ladder, angles, figures, err));
    }
    ladder->best = within(list[BEST], 0, fmax(ladder->n_rungs - 1, 0));
    return BTE_OK;
}

int bte_transfer_ladder(struct bte_checkpoint *file, struct bte_ladder *ladder, struct bte_error *err)
{
    BTE_SCOPED double *list = NULL;
    size_t count = 0;
    if (file->writes && ladder->n_rungs > 0)
        BTE_TRY(list_rungs(ladder, &list, &count, err));
    BTE_TRY(bte_checkpoint_list(file, "rungs", &list, &count, err));
    return file->writes || count < FIRST_ROW ? BTE_OK : read_rungs(ladder, list, count, err);
}
