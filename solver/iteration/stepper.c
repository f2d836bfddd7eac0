/* With g the first stage's share, and the intensities y at the start of a step h:
 *
 *   y1 = y + g h f(y1),    y2 = y + (1 - g) / g (y1 - y) + g h f(y2)
 *
 * The second stage is the step's result. Each takes the terms before its f as the history, so one angular
 * field is enough, which each stage's last sweep moves on in place. */
#include "solver/iteration/stepper.h"

#include "base/memory.h"
#include "mesh/vector3.h"
#include "solver/iteration/heat.h"
#include "tasks/sweep/history.h"

static const double first_stage = BTE_FIRST_STAGE;
static const double rounding = 1e-7; /* of a step: times that differ by less are the same */

/* Of one step. */
struct flows {
    struct bte_ledger net;
    double in, out;
};

static int allocate(struct bte_stepper *s, struct bte_error *err)
{
    const struct bte_model *model = s->solver->model;
    double **fields[] = {&s->lattice, &s->energy, &s->staged, &s->ahead};
    for (int f = 0; f < BTE_COUNT(fields); f++)
        BTE_ALLOCATE(*fields[f], model->space.n_nodes, err);
    BTE_TRY(bte_vector_create(&s->solver->vectors, &s->previous, err));
    BTE_TRY(bte_submit_combination(&s->solver->vectors, s->previous, 0, NULL, NULL, 0,
                                   err)); /* a start is saved */
    return bte_schedule_init(&s->schedule, model, err);
}

static double drain_time(const struct bte_model *model)
{
    const struct bte_mesh *mesh = model->mesh;
    double capacity = 0, conductance = 0;
    for (int32_t cell = 0; cell < mesh->n_cells; cell++)
        capacity += bte_cell_material(model, cell)->bulk.heat_capacity * mesh->volume[cell];
    for (int32_t f = 0; f < model->boundary.n_faces; f++) {
        const int32_t side = model->boundary.faces[f].side;
        conductance += bte_cell_material(model, bte_side_cell(mesh, side))->bulk.conductance / 4 *
                       bte_length(mesh->normal[side]);
    }
    return capacity / conductance;
}

int bte_stepper_init(struct bte_stepper *s, struct bte_solver *solver, struct bte_error *err)
{
    *s = (struct bte_stepper){.solver = solver,
                              .course = {.next_step = solver->model->spec.time.step},
                              .drain_time = drain_time(solver->model),
                              .converged = true};
    return bte_ranks_agree(solver->runtime->ranks, allocate(s, err), err);
}

void bte_stepper_free(struct bte_stepper *s)
{
    struct bte_error unused;
    (void)bte_sweeper_set_sources(&s->solver->sweeper, s->solver->problem.sources, &unused);
    bte_buffer_destroy(s->previous);
    bte_schedule_free(&s->schedule);
    free(s->lattice);
    free(s->energy);
    free(s->staged);
    free(s->ahead);
}

static int drive_at(struct bte_stepper *s, double time, struct bte_error *err)
{
    if (!s->schedule.varies)
        return BTE_OK;
    BTE_TRY(bte_ranks_agree(s->solver->runtime->ranks, bte_schedule_set_time(&s->schedule, time, err), err));
    return bte_sweeper_set_sources(&s->solver->sweeper, s->schedule.sources, err);
}

static void read_lattice(const struct bte_stepper *s, double *lattice)
{
    bte_buffer_read(s->solver->unknowns, 0, s->solver->model->space.n_nodes, lattice);
}

static int conclude(struct bte_stepper *s, double advance, struct bte_error *err)
{
    struct bte_convergence timing = {0};
    BTE_TRY(bte_conclude_stage(s->solver, advance, &timing, err));
    s->course.n_sweeps++;
    s->sweep_seconds += timing.sweep_seconds;
    return BTE_OK;
}

int bte_stepper_begin(struct bte_stepper *s, struct bte_error *err)
{
    BTE_TRY(drive_at(s, s->course.latest_at, err));
    BTE_TRY(bte_sweeper_set_sources(&s->solver->sweeper, s->schedule.sources, err));
    s->solver->rate = BTE_INSTANT;
    BTE_TRY(conclude(s, 0, err));
    read_lattice(s, s->lattice);
    bte_read_energy_temperature(s->solver, s->lattice, s->energy);
    return BTE_OK;
}

/* The unknowns start on the line through the last two solutions. */
static int extrapolate(struct bte_stepper *s, double time, struct bte_error *err)
{
    struct bte_course *c = &s->course;
    const double farthest = 3, span = c->latest_at - c->previous_at;
    const double reach = span == 0 ? 0 : fmax(fmin((time - c->latest_at) / span, farthest), -farthest);
    struct bte_buffer *latest = s->solver->unknowns;
    BTE_TRY(bte_submit_combination(&s->solver->vectors, s->previous, -reach, &latest, &(double){1 + reach}, 1,
                                   err));
    s->solver->unknowns = s->previous;
    s->previous = latest;
    c->previous_at = c->latest_at;
    c->latest_at = time;
    return BTE_OK;
}

/* Iterates to the tolerance times `scale`, or times the first residual if that is larger. */
static int iterate(struct bte_stepper *s, double scale, double *lattice, struct bte_convergence *convergence,
                   struct bte_error *err)
{
    *convergence = (struct bte_convergence){.first_norm = scale};
    const int status = bte_iterate_stage(s->solver, convergence, err);
    free(convergence->records);
    convergence->records = NULL;
    BTE_TRY(status);
    s->course.n_sweeps += convergence->n_sweeps;
    s->sweep_seconds += convergence->sweep_seconds;
    read_lattice(s, lattice);
    return BTE_OK;
}

/* Adds the sources and the walls' heat of the stage just concluded, over its part of the step. */
static int add_flows(const struct bte_stepper *s, double seconds, struct flows *flows, struct bte_error *err)
{
    BTE_SCOPED double *face_heat = NULL;
    double in = 0, out = 0;
    BTE_TRY(bte_read_face_heat(s->solver, &face_heat, err));
    bte_add_wall_heat(s->solver->model, face_heat, &in, &out);
    flows->net.supplied += seconds * (s->schedule.heating - s->schedule.cooling);
    flows->net.escaped += seconds * (out - in);
    flows->in += seconds * (in + s->schedule.heating);
    flows->out += seconds * (out + s->schedule.cooling);
    return BTE_OK;
}

/* Adds what the cells have stored between two energy-weighted temperatures. */
static void add_storage(const struct bte_model *model, const double *before, const double *after,
                        struct flows *flows)
{
    for (int32_t cell = 0; cell < model->mesh->n_cells; cell++) {
        const double rise =
            bte_cell_mean(&model->space, after, cell) - bte_cell_mean(&model->space, before, cell);
        const double stored =
            bte_cell_material(model, cell)->bulk.heat_capacity * model->mesh->volume[cell] * rise;
        flows->net.stored += stored;
        *(stored > 0 ? &flows->out : &flows->in) += fabs(stored);
    }
}

/* A stage within its step. Times are in seconds. */
struct stage {
    double time, step;
    struct flows earlier; /* of the step so far */
    double *lattice;      /* [node] for its result */
};

/* By what factor the energy misses its balance. A step may lose a share of what passes in it, and its part
 * of such a share of what has passed before. */
static int find_excess(struct bte_stepper *s, const struct stage *stage, double *excess,
                       struct bte_error *err)
{
    const struct bte_model *model = s->solver->model;
    const double allowed_share = 10 * model->spec.settings.tolerance;
    struct flows flows = stage->earlier;
    BTE_SCOPED double *energy = NULL;
    BTE_ALLOCATE(energy, model->space.n_nodes, err);
    BTE_TRY(conclude(s, 0, err));
    BTE_TRY(add_flows(s, first_stage * stage->step, &flows, err));
    bte_read_energy_temperature(s->solver, stage->lattice, energy);
    add_storage(model, s->energy, energy, &flows);
    const double passed = fmax(flows.in, flows.out) +
                          s->course.energy.passed * (stage->time - s->course.time) / model->spec.time.end;
    *excess = bte_ranks_max(s->solver->runtime->ranks,
                            passed > 0 ? fabs(flows.in - flows.out) / (allowed_share * passed) : 0);
    return BTE_OK;
}

/* Over a step far longer than the walls need to drain the body, a tiny error in their heat outweighs all that
 * it stores. GMRES then goes on until the energy balances as well, or rounding stops it. */
static int polish(struct bte_stepper *s, const struct stage *stage, double norm, struct bte_error *err)
{
    const struct bte_settings *settings = &s->solver->model->spec.settings;
    const double noise = 1e-15 * s->course.scale;
    if (settings->iteration != BTE_GMRES || stage->step < s->drain_time)
        return BTE_OK;
    for (int left = 2; left > 0 && norm > noise; left--) {
        double excess;
        struct bte_convergence convergence;
        BTE_TRY(find_excess(s, stage, &excess, err));
        if (excess <= 1)
            break;
        BTE_TRY(iterate(s, fmax(norm / (4 * excess), noise) / settings->tolerance, stage->lattice,
                        &convergence, err));
        norm = convergence.residual * convergence.first_norm;
    }
    return BTE_OK;
}

static int solve_stage(struct bte_stepper *s, struct stage stage, struct bte_error *err)
{
    struct bte_convergence convergence;
    BTE_TRY(drive_at(s, stage.time, err));
    BTE_TRY(extrapolate(s, stage.time, err));
    BTE_TRY(iterate(s, s->course.scale, stage.lattice, &convergence, err));
    s->course.scale = convergence.first_norm;
    s->residual = fmax(s->residual, convergence.residual);
    s->converged &= convergence.converged;
    return s->converged ? polish(s, &stage, convergence.residual * convergence.first_norm, err) : BTE_OK;
}

static void swap(double **a, double **b)
{
    double *first = *a;
    *a = *b;
    *b = first;
}

/* Moves the two temperatures to the end of the step, and enters it in the ledger. */
static void close_books(struct bte_stepper *s, struct flows flows)
{
    struct bte_ledger *ledger = &s->course.energy;
    swap(&s->lattice, &s->ahead);
    swap(&s->energy, &s->staged);
    bte_read_energy_temperature(s->solver, s->lattice, s->energy);
    add_storage(s->solver->model, s->staged, s->energy, &flows);
    ledger->stored += flows.net.stored;
    ledger->supplied += flows.net.supplied;
    ledger->escaped += flows.net.escaped;
    ledger->passed += fmax(flows.in, flows.out);
}

/* Fixed steps end on multiples of the step, so that no rounding builds up. Others share out what is left
 * before the landmark, so that none is a sliver. */
static double choose_end(const struct bte_stepper *s, double landmark)
{
    const struct bte_timeline *timeline = &s->solver->model->spec.time;
    const double time = s->course.time, step = s->course.next_step;
    if (timeline->tolerance == 0) {
        const double end = (floor(time / step + 10 * rounding) + 1) * step;
        return end > timeline->end - 10 * rounding * step ? timeline->end : end;
    }
    const double n_steps = ceil((landmark - time) / step - rounding);
    return n_steps > 1 ? time + (landmark - time) / n_steps : landmark;
}

/* Solves both stages, but concludes only the first. */
static int try_step(struct bte_stepper *s, double end, struct flows *flows, struct bte_error *err)
{
    const double step = end - s->course.time,
                 mismatch = 1.5; /* that a correction bears before it is rebuilt */
    struct bte_solver *solver = s->solver;
    solver->rate = bte_stage_rate(step);
    if (fabs(log(solver->rate / solver->correction_rate)) > log(mismatch))
        BTE_TRY(bte_solver_correct_for(solver, solver->rate, err));

    s->residual = 0;
    *flows = (struct flows){0};
    BTE_TRY(
        solve_stage(s, (struct stage){s->course.time + first_stage * step, step, *flows, s->staged}, err));
    BTE_TRY(conclude(s, (1 - first_stage) / first_stage, err));
    BTE_TRY(add_flows(s, (1 - first_stage) * step, flows, err));

    /* A source that switches at the end of the step must not yet have done so. */
    const double just_before = end - fmax(1e-3 * rounding * step, 1e-14 * end);
    return solve_stage(s, (struct stage){just_before, step, *flows, s->ahead}, err);
}

/* How far the step ends from where its first stage points, in units of the tolerance. That is the error of a
 * first-order step, and about what the second-order steps of a whole run add up to. */
static double estimate_error(const struct bte_stepper *s)
{
    const struct bte_model *model = s->solver->model;
    double largest = 0;
    for (int32_t node = 0; node < model->space.n_nodes; node++)
        largest = fmax(largest, fabs(s->ahead[node] - s->lattice[node] -
                                     (s->staged[node] - s->lattice[node]) / first_stage));
    return bte_ranks_max(s->solver->runtime->ranks, largest / model->spec.time.tolerance);
}

static int try_until_accurate(struct bte_stepper *s, double landmark, double *end, struct flows *flows,
                              struct bte_error *err)
{
    const struct bte_timeline *timeline = &s->solver->model->spec.time;
    struct bte_course *c = &s->course;
    BTE_TRY(bte_submit_history_copy(&s->solver->sweeper, BTE_SAVED_HISTORY, BTE_HISTORY, err));
    while (c->next_step > 1e-12 * fmax(c->time, 1e-8 * timeline->end)) {
        *end = choose_end(s, landmark);
        BTE_TRY(try_step(s, *end, flows, err));
        const double error = estimate_error(s), growth = fmin(fmax(0.85 / sqrt(error), 0.1), 4);
        c->next_step = fmin(growth * (*end - c->time), timeline->step);
        if (error <= 1 || !s->converged)
            return BTE_OK;
        c->n_rejected++;
        BTE_TRY(bte_submit_history_copy(&s->solver->sweeper, BTE_HISTORY, BTE_SAVED_HISTORY, err));
    }
    return bte_ranks_agree(
        s->solver->runtime->ranks,
        BTE_FAIL(err,
                 "at %g s, no step is short enough for a time.tolerance of %g K; raise it, "
                 "or lower solver.tolerance",
                 c->time, timeline->tolerance),
        err);
}

int bte_take_step(struct bte_stepper *s, double landmark, struct bte_error *err)
{
    struct flows flows = {0};
    double end = choose_end(s, landmark);
    BTE_TRY(s->solver->model->spec.time.tolerance > 0 ? try_until_accurate(s, landmark, &end, &flows, err)
                                                      : try_step(s, end, &flows, err));
    BTE_TRY(conclude(s, 1, err));
    BTE_TRY(add_flows(s, first_stage * (end - s->course.time), &flows, err));
    close_books(s, flows);
    s->course.time = end;
    s->course.n_steps++;
    return BTE_OK;
}
