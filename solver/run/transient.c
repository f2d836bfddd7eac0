/* A transient run saves its fields, its state and its time series. probes.csv is only ever written whole,
 * from the time series, so a resumed run can neither lose a row nor double one. */
#include <limits.h>

#include "base/memory.h"
#include "solver/methods/fitting.h"
#include "solver/methods/heat.h"
#include "solver/methods/range.h"
#include "solver/methods/step_control.h"
#include "solver/output/checkpoint/fields.h"
#include "solver/output/files/results.h"
#include "solver/run/initial.h"
#include "solver/run/pilot.h"
#include "solver/run/replacing.h"
#include "solver/run/saving.h"

struct transient {
    struct bte_run *run;
    const struct bte_model *model;
    struct bte_time_series *series;
    struct bte_stepper stepper;
    double preconditioner_rate, slack, is_gauged; /* as they are saved */
    double start_time, publish_at;                /* by the clock */
};

/* Once the solver has its angles. It keeps the state that a checkpoint has given. */
static int open_stepper(struct transient *t)
{
    const struct bte_time_state state = t->stepper.state;
    BTE_TRY(bte_stepper_init(&t->stepper, t->run->solver, t->run->err));
    t->stepper.state = state;
    return BTE_OK;
}

/* With the same preconditioner, a resumed run takes the very same steps. */
static int transfer_fit(struct transient *t, struct bte_checkpoint *file)
{
    struct bte_solver *solver = t->run->solver;
    const size_t n_dofs = t->model->space.n_dofs;
    if (bte_checkpoint_count(file, "fitted_rise", solver->fitted_rise ? n_dofs : 0) == 0)
        return file->writes || !solver->fitted_rise
                   ? BTE_OK
                   : bte_solver_fit(solver, NULL, t->preconditioner_rate, t->run->err);
    if (file->writes)
        return bte_checkpoint_array(file, "fitted_rise", solver->fitted_rise, n_dofs, t->run->err);
    double *rise = t->stepper.ahead.lattice;
    BTE_TRY(bte_checkpoint_array(file, "fitted_rise", rise, n_dofs, t->run->err));
    return bte_solver_fit(solver, rise, t->preconditioner_rate, t->run->err);
}

static int transfer(void *context, struct bte_checkpoint *file)
{
    struct transient *t = context;
    struct bte_solver *solver = t->run->solver;
    struct bte_error *err = t->run->err;
    const double shift = file->writes ? 0
                                      : json_number_value(json_object_get(file->header, "zero")) -
                                            t->model->loads.reference_temperature;
    if (!file->writes)
        BTE_TRY(open_stepper(t));
    BTE_TRY(bte_transfer_vector(file, solver, "", solver->unknowns, shift, err));
    BTE_TRY(bte_transfer_history(file, solver, shift, err));
    BTE_TRY(bte_transfer_vector(file, solver, "previous.", t->stepper.previous, shift, err));
    BTE_TRY(transfer_fit(t, file));
    BTE_TRY(bte_checkpoint_list(file, "series", &t->series->values, &t->series->n_values, err));
    return bte_checkpoint_list(file, "frames", &t->series->frame_times, &t->series->n_frames, err);
}

static double count_sweeps(const struct transient *t)
{
    return fmin(t->run->solution->choice.pilot_sweeps + t->stepper.state.n_sweeps, INT_MAX);
}

static int take_up(struct transient *t)
{
    const struct bte_timeline *timeline = &t->model->spec->time;
    const struct bte_time_series *series = t->series;
    const size_t row_size = bte_row_size(t->model);
    int status = BTE_OK;
    if (fabs(t->stepper.state.time - timeline->end) < 1e-13 * timeline->end)
        t->stepper.state.time = timeline->end; /* a multiple of the step may miss it by rounding */
    if (t->stepper.state.time > timeline->end)
        status = BTE_REJECT(t->run->err, timeline->end_place,
                            "cannot resume, because the checkpoint is at %g s, after the end",
                            t->stepper.state.time);
    if (series->n_values < row_size || series->n_values % row_size != 0 || series->n_frames == 0)
        status = BTE_REJECT(t->run->err, BTE_NOWHERE,
                            "cannot resume, because the checkpoint's time series is damaged");
    BTE_TRY(bte_run_agree(t->run, status));
    BTE_TRY(status);
    t->start_time -= series->values[series->n_values - row_size + BTE_ROW_SECONDS];
    t->stepper.residual = series->values[series->n_values - row_size + BTE_ROW_RESIDUAL];
    BTE_TRY(bte_solver_precondition_for(t->run->solver, t->preconditioner_rate, t->run->err));
    struct bte_krylov_basis *basis = &t->run->solver->basis;
    basis->is_gauged = t->is_gauged != 0;
    if (basis->is_gauged || t->slack > 0)
        basis->slack = fmin(basis->slack, t->slack);
    BTE_TRY(bte_stepper_begin(&t->stepper, t->run->err));
    return bte_take_over_folder(t->run, true);
}

static const double rounding = 1e-6; /* of an interval: times that differ by less are the same */

/* The first multiple of an interval after a time, or the end. */
static double next_multiple(const struct bte_timeline *timeline, double interval, double time)
{
    const double next = (floor(time / interval + rounding) + 1) * interval;
    return next > timeline->end - rounding * interval ? timeline->end : next;
}

static double next_frame_time(const struct transient *t)
{
    const struct bte_timeline *timeline = &t->model->spec->time;
    return next_multiple(timeline, timeline->frame_interval, t->series->frame_times[t->series->n_frames - 1]);
}

/* A case that leaves the steps to a tolerance of its own gets a row for each, and frames on time. */
static bool reports_every_step(const struct bte_timeline *timeline)
{
    return timeline->control == BTE_ABSOLUTE_TOLERANCE || !timeline->has_step;
}

static double find_due_time(const struct transient *t)
{
    const struct bte_timeline *timeline = &t->model->spec->time;
    const double now = t->stepper.state.time,
                 row = timeline->has_step ? next_multiple(timeline, timeline->step, now) : timeline->end,
                 frame = next_multiple(timeline, timeline->frame_interval, now);
    return reports_every_step(timeline) && frame < row - rounding * timeline->step ? frame : row;
}

static bool writes_files(const struct transient *t)
{
    return t->run->folder && bte_rank(t->run->solver->runtime->ranks) == 0;
}

/* All ranks hold some of it. */
static int write_frame(const struct transient *t)
{
    const double start_time = bte_now();
    BTE_TRY(bte_run_agree(t->run, BTE_OK)); /* with any that has failed to record its row */
    if (bte_ranks_max(bte_run_ranks(t->run), writes_files(t)) == 0)
        return BTE_OK;
    struct bte_solution frame = {.model = t->model};
    int status = bte_solution_gather(&frame, t->run->solver, t->run->err);
    if (status == BTE_OK && writes_files(t))
        status = bte_write_frame(&frame, t->run->folder, t->series->n_frames, t->run->err);
    bte_solution_free(&frame);
    t->run->solution->run.writing_seconds += bte_now() - start_time;
    return status;
}

/* Seldom enough that a long time series does not slow the run. */
static int publish(struct transient *t, bool at_once)
{
    const double start_time = bte_now(), shortest_pause = 2;
    if (!writes_files(t) || (!at_once && start_time < t->publish_at))
        return BTE_OK;
    BTE_TRY(bte_write_series(t->run->solution, t->run->folder, t->run->err));
    const double seconds = bte_now() - start_time;
    t->run->solution->run.writing_seconds += seconds;
    t->publish_at = bte_now() + fmax(shortest_pause, 50 * seconds);
    return BTE_OK;
}

static int record_probes(struct transient *t)
{
    const struct bte_temperatures *now = &t->stepper.now;
    struct bte_time_series *series = t->series;
    struct bte_error *err = t->run->err;
    BTE_SCOPED double *weighted = NULL;
    BTE_DUPLICATE(weighted, now->energy, t->model->space.n_dofs, err);
    BTE_TRY(bte_find_energy_temperature(t->run->solver, weighted, err));
    for (int p = 0; p < t->model->spec->n_probes; p++) {
        BTE_APPEND(series->values, series->n_values, bte_read_probe(t->model, p, now->lattice), err);
        BTE_APPEND(series->values, series->n_values, bte_read_probe(t->model, p, weighted), err);
    }
    return BTE_OK;
}

/* Enters the stepper's present state in the time series. The ranks must then agree on the status. */
static int record(struct transient *t, bool was_due)
{
    const struct bte_stepper *s = &t->stepper;
    const struct bte_timeline *timeline = &t->model->spec->time;
    struct bte_time_series *series = t->series;
    struct bte_error *err = t->run->err;
    const double figures[BTE_ROW_PROBES] = {[BTE_ROW_TIME] = s->state.time,
                                            [BTE_ROW_SWEEPS] = count_sweeps(t),
                                            [BTE_ROW_RESIDUAL] = s->residual,
                                            [BTE_ROW_SECONDS] = bte_now() - t->start_time};
    for (int column = 0; column < BTE_ROW_PROBES; column++)
        BTE_APPEND(series->values, series->n_values, figures[column], err);
    if (t->model->spec->n_probes > 0)
        BTE_TRY(record_probes(t));
    if (series->n_frames == 0 ||
        (was_due &&
         s->state.time >= next_frame_time(t) - rounding * fmin(timeline->frame_interval, timeline->step))) {
        BTE_TRY(write_frame(t));
        BTE_APPEND(series->frame_times, series->n_frames, s->state.time, err);
    }
    return publish(t, false);
}

/* Whether the case still has the start of a run that is resumed. */
static bool can_start_again(const struct bte_run *run)
{
    const struct bte_model *model = run->solver->model;
    const bool is_gone =
        model->spec->start.folder &&
        (bte_may_replace_start(run) || bte_check_start(model, &(struct bte_error){0}) != BTE_OK);
    return bte_ranks_max(bte_run_ranks(run), is_gone) == 0;
}

/* A later end or another accuracy may need finer angles. A checkpoint's angular field fits only its own, so
 * the run then starts again if it can. */
static int judge_angles_again(struct transient *t, const struct bte_saved_state *saved, bool *resumed,
                              bool *interrupted)
{
    struct bte_run *run = t->run;
    struct bte_angle_choice *choice = &run->solution->choice;
    const struct bte_quadrature kept = run->solver->ordinates.quadrature;
    const char *folder = can_start_again(run) ? t->model->spec->start.folder : run->folder;
    __attribute__((cleanup(bte_close_start))) struct bte_earlier_result earlier = {0};
    bte_stepper_free(&t->stepper);
    if (folder)
        BTE_TRY(bte_open_start(run, folder, &earlier));
    BTE_TRY(bte_solver_set_angles(run->solver, kept, run->err));
    *choice = (struct bte_angle_choice){.pilot_sweeps = choice->pilot_sweeps};
    BTE_TRY(bte_fly_pilots(run, &earlier, interrupted));

    const struct bte_quadrature chosen = run->solver->ordinates.quadrature;
    if (*interrupted || bte_is_same_quadrature(chosen, kept)) {
        const struct bte_angle_choice judged = *choice;
        BTE_TRY(bte_resume(run, saved, resumed));
        *choice = judged;
        return BTE_OK;
    }
    bte_notify(
        &run->listener, BTE_NOWHERE,
        "this end and accuracy need %d x %d angles where the checkpoint has %d x %d, so the run starts "
        "again from time 0",
        chosen.n_polar, chosen.n_azimuthal, kept.n_polar, kept.n_azimuthal);
    t->series->n_values = t->series->n_frames = 0;
    t->stepper.state.next_step = t->model->spec->time.step;
    *resumed = false;
    return bte_take_over_folder(run, true); /* which then is this run's to replace */
}

static bool must_choose(const struct bte_run *run)
{
    const struct bte_case *spec = run->solver->model->spec;
    const struct bte_angle_choice *choice = &run->solution->choice;
    return !run->keeps_angles &&
           (choice->until < spec->time.end || choice->accuracy != spec->settings.accuracy);
}

/* Pilots may take long, so they come after the start has been marked, unless that would replace their own. */
static int start(struct transient *t, bool *interrupted)
{
    struct bte_run *run = t->run;
    const char *folder = t->model->spec->start.folder;
    __attribute__((cleanup(bte_close_start))) struct bte_earlier_result earlier = {0};
    const struct bte_quadrature chosen = run->solver->ordinates.quadrature;
    if (folder)
        BTE_TRY(bte_open_start(run, folder, &earlier));
    if (folder && !earlier.is_complete)
        bte_notify(&run->listener, t->model->spec->start.name.place, "the run in %s did not reach its end",
                   folder);
    const bool takes_over_first =
        must_choose(run) && bte_ranks_max(bte_run_ranks(run), bte_may_replace_start(run)) == 0;
    if (takes_over_first)
        BTE_TRY(bte_take_over_folder(run, false));
    BTE_TRY(must_choose(run) ? bte_fly_pilots(run, &earlier, interrupted)
                             : bte_solver_set_angles(run->solver, chosen, run->err));
    BTE_TRY(open_stepper(t));
    BTE_TRY(bte_set_initial_fields(run, &earlier, &run->solution->choice.pilot_sweeps));
    if (folder)
        BTE_TRY(bte_checkpoint_finish(&earlier.file, run->err));
    BTE_TRY(bte_stepper_begin(&t->stepper, run->err));
    if (!takes_over_first)
        BTE_TRY(bte_take_over_folder(run, false));
    return bte_run_agree(run, record(t, true));
}

/* The rows so far show how it came to that. */
static int check_rise(struct transient *t)
{
    const struct bte_stepper *s = &t->stepper;
    const int status = bte_check_rise(s->solver, s->now.lattice, t->model->spec->settings.accuracy,
                                      s->state.time, t->run->err);
    if (status != BTE_OK && writes_files(t))
        (void)bte_write_series(t->run->solution, t->run->folder, &(struct bte_error){0});
    return status;
}

/* A step that did not converge ends the run, and is never saved; nor are angles that are half chosen. */
static int step_to_end(struct transient *t, const struct bte_saved_state *saved, bool is_half_chosen)
{
    struct bte_run *run = t->run;
    struct bte_convergence *outcome = &run->solution->convergence;
    const struct bte_stepper *s = &t->stepper;
    const double end = t->model->spec->time.end, zero = t->model->loads.reference_temperature;
    double due = s->state.time;
    enum bte_request request = is_half_chosen ? BTE_STOP : BTE_GO_ON;
    while (s->state.time < end && s->converged && request != BTE_STOP) {
        if (request == BTE_SAVE)
            BTE_TRY(bte_save(run, saved, zero));
        if (s->state.time >= due)
            due = find_due_time(t);
        BTE_TRY(bte_take_step(&t->stepper, due, run->err));
        if (s->converged)
            BTE_TRY(check_rise(t));
        t->preconditioner_rate = run->solver->preconditioner.rate;
        t->slack = run->solver->basis.slack;
        t->is_gauged = run->solver->basis.is_gauged;
        if (s->state.time == due || reports_every_step(&t->model->spec->time) || !s->converged)
            BTE_TRY(bte_run_agree(run, record(t, s->state.time == due)));
        const struct starbte_progress progress = {(int)count_sweeps(t), s->residual,
                                                  bte_now() - t->start_time, s->state.time, .end = end};
        request =
            (enum bte_request)bte_ranks_max(run->solver->runtime->ranks, bte_report_progress(run, &progress));
    }
    *outcome = (struct bte_convergence){.n_sweeps = (int)count_sweeps(t),
                                        .residual = s->residual,
                                        .converged = s->converged && s->state.time == end,
                                        .interrupted = s->converged && request == BTE_STOP};
    if (s->converged && !is_half_chosen)
        BTE_TRY(bte_save_last(run, saved, zero));
    outcome->converged &= run->solution->choice.falls_short == 0;
    return BTE_OK;
}

static int run_steps(struct transient *t)
{
    struct bte_run *run = t->run;
    struct bte_time_state *state = &t->stepper.state;
    const struct bte_state_number numbers[] = {
        {"time", &state->time},
        {"next_step", &state->next_step},
        {"steps", &state->n_steps},
        {"rejected_steps", &state->n_rejected},
        {"sweeps", &state->n_sweeps},
        {"scale", &state->scale},
        {"latest_at", &state->latest_at},
        {"previous_at", &state->previous_at},
        {"coldest", &state->reported.coldest},
        {"hottest", &state->reported.hottest},
        {"lasting_steps", &state->lasting_steps},
        {"least_range", &state->least_range},
        {"previewed_until", &state->previewed_until},
        {"stored", &state->energy.stored},
        {"supplied", &state->energy.supplied},
        {"escaped", &state->energy.escaped},
        {"passed", &state->energy.passed},
        {"preconditioner_rate", &t->preconditioner_rate},
        {"slack", &t->slack},
        {"is_gauged", &t->is_gauged},
        {"angle_error", &run->solution->choice.error},
        {"angles_fall_short", &run->solution->choice.falls_short},
        {"angles_until", &run->solution->choice.until},
        {"angles_accuracy", &run->solution->choice.accuracy},
        {"pilot_sweeps", &run->solution->choice.pilot_sweeps},
        {NULL, NULL},
    };
    const struct bte_saved_state saved = {numbers, transfer, t};
    bool resumed, is_half_chosen = false;
    BTE_TRY(bte_resume(run, &saved, &resumed));
    if (resumed && must_choose(run))
        BTE_TRY(judge_angles_again(t, &saved, &resumed, &is_half_chosen));
    BTE_TRY(resumed ? take_up(t) : start(t, &is_half_chosen));
    BTE_TRY(bte_save_start(run, &saved, t->model->loads.reference_temperature));
    bte_claim_commit(run->claim);
    BTE_TRY(step_to_end(t, &saved, is_half_chosen));
    BTE_TRY(bte_run_agree(run, publish(t, true)));
    BTE_TRY(bte_run_agree(run, writes_files(t) ? bte_remove_frames(run->folder, t->series->n_frames, run->err)
                                               : BTE_OK));

    BTE_TRY(bte_run_agree(run, bte_solution_gather(run->solution, run->solver, run->err)));
    run->solution->state = *state;
    run->solution->source_power = t->stepper.heating - t->stepper.cooling;
    run->solution->energy_imbalance = bte_relative_imbalance(&state->energy);
    return BTE_OK;
}

int bte_run_transient(struct bte_run *run)
{
    struct transient t = {.run = run,
                          .model = run->solver->model,
                          .series = &run->solution->series,
                          .preconditioner_rate = run->solver->preconditioner.rate,
                          .stepper.state.next_step = run->solver->model->spec->time.step,
                          .start_time = bte_now()};
    const int status = run_steps(&t);
    bte_stepper_free(&t.stepper);
    return status;
}
