#include "solver/run/pilot.h"

#include <limits.h>

#include "base/memory.h"
#include "solver/methods/fitting.h"
#include "solver/methods/range.h"
#include "solver/methods/step_control.h"
#include "solver/output/figures.h"
#include "solver/run/choosing.h"
#include "solver/run/initial.h"
#include "solver/run/saving.h"

struct pilots {
    struct bte_run *run;
    struct bte_earlier_result *earlier;
    double start_time; /* by the clock */
    bool has_steps;
    size_t n_steps;
    double *step_ends; /* s */
};

/* Too few directions ring for as long as phonons keep theirs, and steps longer than the run's own would damp
 * that on every rung alike. A load that varies sends out fresh phonons at any time. */
static bool may_ring(const struct bte_stepper *s)
{
    const struct bte_model *model = s->solver->model;
    const double lasting = 5 * s->memory;
    return s->state.time < lasting || (bte_loads_vary(&model->loads) && model->spec->time.step < lasting);
}

/* The first results, and then times that double until they are a fair share of the run apart. */
static double first_due(const struct bte_timeline *timeline)
{
    return timeline->has_step ? fmin(timeline->step, timeline->end) : timeline->end / 64;
}

static double next_due(const struct bte_timeline *timeline, double time, bool is_careful)
{
    const double longest = is_careful ? fmin(timeline->step, timeline->end / 12) : timeline->end / 12,
                 stride = fmax(fmin(time, longest), first_due(timeline));
    return time + 1.5 * stride > timeline->end ? timeline->end : time + stride;
}

static int take_step(struct pilots *p, struct bte_stepper *s, double due)
{
    struct bte_error *err = p->run->err;
    if (!p->has_steps) {
        BTE_TRY(bte_take_step(s, due, err));
        BTE_APPEND(p->step_ends, p->n_steps, s->state.time, err);
        return BTE_OK;
    }
    BTE_TRY(bte_try_step(s, p->step_ends[(size_t)s->state.n_steps], err));
    bte_accept_step(s);
    return BTE_OK;
}

/* Each figure's scale becomes its largest of the run. */
static void level_scales(struct bte_figures figures, size_t row_size)
{
    for (size_t f = row_size; f < figures.count; f++)
        figures.items[f].scale = fmax(figures.items[f].scale, figures.items[f - row_size].scale);
    for (size_t f = figures.count - row_size; f-- > 0;)
        figures.items[f].scale = figures.items[f + row_size].scale;
}

static int fly(struct pilots *p, struct bte_stepper *s, struct bte_figures *figures,
               enum bte_trial_outcome *outcome)
{
    struct bte_run *run = p->run;
    const struct bte_case *spec = run->solver->model->spec;
    s->tolerance = 10 * bte_rung_tolerance(&spec->settings);
    s->longest_step = spec->time.end;
    BTE_TRY(p->earlier->binds_angles ? bte_set_equilibrium_fields(run, p->earlier)
                                     : bte_set_initial_fields(run, p->earlier, &s->state.n_sweeps));
    BTE_TRY(bte_stepper_begin(s, run->err));
    const double origin = bte_space_mean(&run->solver->model->space, s->now.lattice);
    BTE_TRY(bte_add_figures(figures, run->solver, s->tolerance, origin, run->err));
    const size_t row_size = figures->count;

    const double roughness = 0.2; /* of its temperatures, at worst */
    bool stops = false;
    for (double due = 0; s->state.time < spec->time.end && s->converged && !stops;) {
        s->laxity = may_ring(s) ? 1 : 10;
        due = s->state.time < due ? due : next_due(&spec->time, due, may_ring(s));
        BTE_TRY(take_step(p, s, due));
        if (s->converged)
            BTE_TRY(bte_check_rise(run->solver, s->now.lattice, roughness, s->state.time, run->err));
        if (s->state.time >= next_due(&spec->time, 0, true))
            BTE_TRY(bte_add_figures(figures, run->solver, s->tolerance, origin, run->err));
        const struct starbte_progress progress = {
            (int)fmin(run->solution->choice.pilot_sweeps + s->state.n_sweeps, INT_MAX), s->residual,
            bte_now() - p->start_time, .end = spec->time.end};
        stops = bte_ranks_max(bte_run_ranks(run), bte_report_progress(run, &progress)) == BTE_STOP;
    }
    level_scales(*figures, row_size);
    p->has_steps = true;
    *outcome = stops ? BTE_TRIAL_INTERRUPTED : s->converged ? BTE_TRIAL_SOLVED : BTE_TRIAL_UNCONVERGED;
    return BTE_OK;
}

static int try_rung(void *context, bool stays, struct bte_figures *figures, enum bte_trial_outcome *outcome)
{
    (void)stays;
    struct pilots *p = context;
    struct bte_stepper stepper;
    int status = bte_stepper_init(&stepper, p->run->solver, p->run->err);
    if (status == BTE_OK)
        status = fly(p, &stepper, figures, outcome);
    p->run->solution->choice.pilot_sweeps += stepper.state.n_sweeps;
    bte_stepper_free(&stepper);
    return status;
}

/* The error of the first rung is about its distance from the best, and that one's own. */
static void stay_on_first(struct bte_ladder *ladder, struct bte_angle_choice *choice)
{
    const struct bte_quadrature best = bte_rung_quadrature(ladder, ladder->best);
    choice->error = fmax(choice->error, 0) + bte_rung_distance(ladder, 0, ladder->best);
    choice->falls_short = choice->error > ladder->accuracy;
    snprintf(choice->limit, sizeof choice->limit,
             "They are those of the run that this one goes on from; repeat that with %d x %d", best.n_polar,
             best.n_azimuthal);
    ladder->best = 0;
}

int bte_fly_pilots(struct bte_run *run, struct bte_earlier_result *earlier, bool *interrupted)
{
    struct bte_solver *solver = run->solver;
    const struct bte_model *model = solver->model;
    const double rate = solver->preconditioner.rate;
    struct pilots pilots = {run, earlier, .start_time = bte_now()};
    __attribute__((cleanup(bte_ladder_free))) struct bte_ladder ladder =
        bte_start_ladder(model->spec, model->mesh->dimension, solver->ordinates.quadrature);
    const int status = bte_choose_angles(run, &ladder, (struct bte_trial){try_rung, &pilots}, interrupted);
    free(pilots.step_ends);
    BTE_TRY(status);
    struct bte_angle_choice *choice = &run->solution->choice;
    choice->until = *interrupted ? 0 : model->spec->time.end;
    choice->accuracy = ladder.accuracy;
    if (earlier->binds_angles && ladder.best > 0)
        stay_on_first(&ladder, choice);
    BTE_TRY(ladder.n_rungs > 0 ? bte_take_best_angles(run, &ladder)
                               : bte_solver_set_angles(solver, ladder.first, run->err));
    return bte_solver_precondition_for(solver, rate, run->err);
}
