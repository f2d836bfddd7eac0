#include "solver/methods/step_control.h"

static const double range_share = 0.007; /* the first step's tolerance, unless the case gives one */

static struct bte_extremes widened(struct bte_extremes range, const struct bte_space *space,
                                   const double *temperature)
{
    for (int32_t cell = 0; cell < space->mesh->n_cells; cell++) {
        const double mean = bte_cell_mean(space, temperature, cell);
        range = (struct bte_extremes){fmin(range.coldest, mean), fmax(range.hottest, mean)};
    }
    return range;
}

/* The faint front of a pulse would be followed as closely as its peak, if the range so far were all that
 * counted. The response to the loads' mean over the run tells roughly what is to come. */
static int preview_range(struct bte_stepper *s, struct bte_error *err)
{
    const struct bte_model *model = s->solver->model;
    struct bte_time_state *state = &s->state;
    if (model->spec->time.control != BTE_RELATIVE_TOLERANCE || !bte_loads_vary(&model->loads) ||
        state->previewed_until >= model->spec->time.end)
        return BTE_OK;
    BTE_TRY(bte_preview_run(s, err));
    const struct bte_extremes preview = widened(state->reported, &model->space, s->ahead.lattice);
    state->least_range = fmax(state->least_range, 0.1 * (preview.hottest - preview.coldest));
    state->previewed_until = model->spec->time.end;
    return BTE_OK;
}

/* K. A peak between two reports counts only while it lasts. Under constant loads a first stage, which never
 * overshoots, shows what the temperatures will reach even if it is undone. A step's true error goes as the
 * tolerance to the power 3/2, and those of the lasting steps add up. */
static double find_tolerance(struct bte_stepper *s)
{
    const struct bte_model *model = s->solver->model;
    struct bte_time_state *state = &s->state;
    if (model->spec->time.control == BTE_ABSOLUTE_TOLERANCE)
        return model->spec->time.tolerance;
    const struct bte_extremes range = widened(state->reported, &model->space, s->staged.lattice);
    if (!bte_loads_vary(&model->loads))
        state->least_range = fmax(state->least_range, range.hottest - range.coldest);
    const double noise = (1e-6 + 30 * s->tolerance) * fmax(-range.coldest, range.hottest) +
                         1e-12 * fabs(model->loads.reference_temperature);
    return fmax(noise, range_share * fmax(range.hottest - range.coldest, state->least_range) *
                           pow(1 + state->lasting_steps, -2.0 / 3));
}

/* How far the step ends from where its first stage points. That is the error of a first-order step. */
static double find_miss(int32_t n_dofs, const double *now, const double *staged, const double *ahead)
{
    double largest = 0;
    for (int32_t dof = 0; dof < n_dofs; dof++)
        largest = fmax(largest, fabs(ahead[dof] - now[dof] - (staged[dof] - now[dof]) / BTE_FIRST_STAGE));
    return largest;
}

/* In units of the tolerance. The lattice temperature alone would hide the bands that seldom scatter. */
static double estimate_error(struct bte_stepper *s)
{
    const int32_t n_dofs = s->solver->model->space.n_dofs;
    const double tolerance = s->laxity * find_tolerance(s),
                 miss = fmax(find_miss(n_dofs, s->now.lattice, s->staged.lattice, s->ahead.lattice),
                             find_miss(n_dofs, s->now.energy, s->staged.energy, s->ahead.energy));
    return bte_ranks_max(s->solver->runtime->ranks, miss > 0 ? miss / tolerance : 0);
}

/* Steps share out what is left before results are due, so that none is a sliver, and end where a load
 * switches. */
static double choose_end(const struct bte_stepper *s, double due)
{
    const double time = s->state.time, n_steps = ceil((due - time) / s->state.next_step - 1e-6);
    const struct bte_span span = {time, n_steps > 1 ? time + (due - time) / n_steps : due};
    return -bte_ranks_max(s->solver->runtime->ranks, -bte_loads_smooth_until(&s->solver->model->loads, span));
}

static int reject_tolerance(const struct bte_stepper *s, struct bte_error *err)
{
    return bte_ranks_agree(
        s->solver->runtime->ranks,
        BTE_FAIL(err,
                 "at %g s, no step is short enough for time.tolerance; raise it, or lower solver.tolerance",
                 s->state.time),
        err);
}

/* What is faster than the clock can resolve counts as a jump, of which there may be a few in a row. */
static int try_until_accurate(struct bte_stepper *s, double due, struct bte_error *err)
{
    const struct bte_timeline *timeline = &s->solver->model->spec->time;
    struct bte_time_state *state = &s->state;
    const double shortest = 1e-12 * fmax(state->time, 1e-8 * timeline->end), most_jumps = 20;
    for (;;) {
        BTE_TRY(bte_try_step(s, choose_end(s, due), err));
        const double step = s->end - state->time, error = estimate_error(s);
        const double advised = step * fmax(0.85 / sqrt(error), 0.1);
        const bool is_jump = error > 1 && step <= 2 * shortest;
        state->next_step =
            fmax(fmin(fmin(advised, fmax(4 * step, state->next_step)), s->longest_step), shortest);
        if (error <= 1 || is_jump || !s->converged) {
            state->lasting_steps = (state->lasting_steps + 1) * exp(-step / s->memory);
            s->n_jumps = is_jump ? s->n_jumps + 1 : 0;
            return s->n_jumps > most_jumps ? reject_tolerance(s, err) : BTE_OK;
        }
        BTE_TRY(bte_undo_step(s, err));
    }
}

int bte_take_step(struct bte_stepper *s, double due, struct bte_error *err)
{
    const struct bte_space *space = &s->solver->model->space;
    if (s->state.n_steps == 0)
        s->state.reported = widened((struct bte_extremes){INFINITY, -INFINITY}, space, s->now.lattice);
    if (s->solver->model->spec->time.control == BTE_FIXED_STEPS) {
        BTE_TRY(bte_try_step(s, due, err));
    } else {
        BTE_TRY(preview_range(s, err));
        BTE_TRY(bte_mark_step(s, err));
        BTE_TRY(try_until_accurate(s, due, err));
    }
    bte_accept_step(s);
    if (s->state.time == due)
        s->state.reported = widened(s->state.reported, space, s->now.lattice);
    return BTE_OK;
}
