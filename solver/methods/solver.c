#include "solver/methods/solver.h"

#include <math.h>

#include "base/memory.h"
#include "solver/methods/footprint.h"
#include "solver/methods/stepper.h"
#include "solver/model/fingerprint.h"

static struct bte_footprint footprint_of(const struct bte_solver *s)
{
    const struct bte_model *model = s->model;
    const struct bte_runtime *runtime = s->runtime;
    return bte_model_footprint(model, (double)s->share.n_bands / model->n_bands,
                               (double)s->share.n_beams / model->angles.n_beams,
                               runtime->n_gpus > 0 ? runtime->n_gpus : runtime->n_cpus);
}

static int fit_memory(struct bte_solver *s, struct bte_error *err)
{
    return bte_fit_basis(&s->model->spec, footprint_of(s),
                         bte_memory_share(s->runtime->placement.n_node_ranks), &s->restart, err);
}

/* Under a ulimit, what set-up has left is known better than its estimate. */
static void refit_memory(struct bte_solver *s)
{
    const double for_results = 6, shortest = 5; /* vectors */
    const double room = bte_memory_share(s->runtime->placement.n_node_ranks) / footprint_of(s).vector;
    s->restart = (int)fmin(s->restart, fmax(shortest, room - for_results));
}

static int create_vectors(struct bte_solver *s, struct bte_error *err)
{
    const struct bte_transport *t = &s->problem.transport;
    BTE_TRY(bte_weigh_unknowns(s->model, &s->problem, &s->weights, err));
    BTE_TRY(bte_vector_space_init(&s->vectors, s->runtime, bte_vector_size(t), bte_shared_size(t), s->weights,
                                  err));
    BTE_TRY(bte_vector_create(&s->vectors, &s->unknowns, err));
    BTE_TRY(bte_vector_create(&s->vectors, &s->residual, err));
    BTE_ALLOCATE(s->basis, s->restart + 1, err);
    s->basis[0] = s->residual;
    return BTE_OK;
}

static int build_preconditioner(struct bte_solver *s, double rate, struct bte_error *err)
{
    bte_preconditioner_free(&s->preconditioner);
    free(s->hierarchy_pack.bytes);
    s->hierarchy_pack = (struct bte_pack){0};
    s->preconditioner_rate = rate;
    BTE_TRY(bte_build_preconditioner(s->model, &s->problem, &s->share, rate, &s->hierarchy,
                                     &s->hierarchy_pack, err));
    return bte_preconditioner_init(&s->preconditioner, s->runtime, &s->sweeper, &s->hierarchy,
                                   &s->hierarchy_pack, err);
}

static int set_up(struct bte_solver *s, const struct bte_solver_options *options, struct bte_error *err)
{
    const struct bte_role role = bte_role(s->runtime->ranks);
    BTE_TRY(bte_decompose(s->model, options->split, role.rank, role.n_ranks, &s->share, err));
    BTE_TRY(fit_memory(s, err));
    BTE_TRY(bte_problem_init(&s->problem, s->model, &s->share, s->runtime->n_gpus > 0, err));
    BTE_TRY(bte_sweeper_init(&s->sweeper, s->runtime, &s->problem, options->tile_bands,
                             options->tile_directions, s->output_detail, err));
    bte_sweeper_send_schedules(&s->sweeper, false); /* while the preconditioner is built */
    BTE_TRY(bte_exchanger_init(&s->exchanger, s->runtime, &s->problem.transport, options->collective,
                               s->output_detail, err));
    if (!options->sweeps_only)
        BTE_TRY(build_preconditioner(s, s->rate, err));
    BTE_TRY(create_vectors(s, err));
    refit_memory(s);
    BTE_TRY(bte_submit_combination(&s->vectors, s->unknowns, 0, NULL, NULL, 0, err));
    bte_sweeper_send_schedules(&s->sweeper, true);
    return bte_runtime_wait(err);
}

/* Ranks that read different files, or were given different options, would wait for each other for ever. */
static int check_ranks_alike(const struct bte_solver *s, const struct bte_solver_options *options,
                             struct bte_error *err)
{
    const struct bte_model *model = s->model;
    const struct bte_settings *settings = &model->spec.settings;
    const struct bte_timeline *time = &model->spec.time;
    double traits[BTE_N_TRAITS];
    bte_measure_traits(model, traits);
    const double choices[] = {settings->linear,     settings->iteration,  settings->tolerance,
                              settings->max_sweeps, s->output_detail,     time->end,
                              time->step,           time->tolerance,      time->control,
                              time->has_step,       time->frame_interval, !model->spec.start_node,
                              model->spec.n_probes, options->split,       options->collective};
    const bool alike = bte_ranks_are_alike(s->runtime->ranks, traits, BTE_N_TRAITS) &&
                       bte_ranks_are_alike(s->runtime->ranks, choices, BTE_COUNT(choices));
    const int status = alike ? BTE_OK
                             : BTE_REJECT(err, model->spec.document.root.place,
                                          "the ranks do not all have the same case and options");
    return bte_ranks_agree(s->runtime->ranks, status, err);
}

static double first_rate(const struct bte_case *spec)
{
    return bte_is_transient(spec) ? bte_stage_rate(fmin(spec->time.step, spec->time.end)) : 0;
}

int bte_solver_init(struct bte_solver *s, const struct bte_model *model, const struct bte_runtime *runtime,
                    const struct bte_solver_options *options, struct bte_error *err)
{
    *s = (struct bte_solver){.model = model,
                             .runtime = runtime,
                             .output_detail = model->spec.band_temperatures ? BTE_BAND_FIELDS : BTE_FIELDS};
    s->rate = first_rate(&model->spec);
    BTE_TRY(check_ranks_alike(s, options, err));
    BTE_TRY(bte_ranks_agree(runtime->ranks, set_up(s, options, err), err));
    s->restart = -(int)bte_ranks_max(runtime->ranks, -s->restart);
    return BTE_OK;
}

static int clear(struct bte_solver *s, struct bte_error *err)
{
    s->problem.sources = s->model->sources;
    s->problem.transport.has_sources = bte_has_sources(s->model);
    BTE_TRY(bte_sweeper_set_sources(&s->sweeper, s->problem.sources, err));
    BTE_TRY(bte_sweeper_forget_solutions(&s->sweeper, err));
    return bte_submit_combination(&s->vectors, s->unknowns, 0, NULL, NULL, 0, err);
}

int bte_solver_reset(struct bte_solver *s, const struct bte_solver_options *options, struct bte_error *err)
{
    s->rate = first_rate(&s->model->spec);
    BTE_TRY(check_ranks_alike(s, options, err));
    BTE_TRY(bte_ranks_agree(s->runtime->ranks, clear(s, err), err));
    return bte_solver_correct_for(s, s->rate, err);
}

void bte_solver_free(struct bte_solver *s)
{
    bte_buffer_destroy(s->unknowns);
    bte_buffer_destroy(s->residual);
    for (int j = 1; s->basis && j <= s->restart; j++)
        bte_buffer_destroy(s->basis[j]);
    free(s->basis);
    bte_vector_space_free(&s->vectors);
    bte_preconditioner_free(&s->preconditioner);
    bte_exchanger_free(&s->exchanger);
    bte_sweeper_free(&s->sweeper);
    bte_problem_free(&s->problem);
    free(s->hierarchy_pack.bytes);
    free(s->share.beams);
    free(s->weights);
}

int bte_solver_correct_for(struct bte_solver *s, double rate, struct bte_error *err)
{
    return rate == s->preconditioner_rate
               ? BTE_OK
               : bte_ranks_agree(s->runtime->ranks, build_preconditioner(s, rate, err), err);
}

int bte_solver_start_at(struct bte_solver *s, const double *temperature, struct bte_error *err)
{
    const struct bte_transport *t = &s->problem.transport;
    const int32_t *lagged_dofs = BTE_PACKED(const int32_t, s->problem.pack.bytes, t->lagged_dofs);
    BTE_SCOPED double *values = NULL;
    BTE_ALLOCATE(values, bte_vector_size(t), err);
    double *value = values;
    for (int32_t dof = 0; dof < t->n_dofs; dof++)
        *value++ = temperature[dof];
    for (size_t i = 0; i < (size_t)t->n_diffuse_bdofs * t->n_bands; i++)
        *value++ = temperature[s->model->boundary.bdofs[i / t->n_bands].dof];
    for (size_t i = 0; i < t->n_lagged * bte_own_lanes(t); i++)
        *value++ = temperature[lagged_dofs[i / bte_own_lanes(t)]];
    return bte_vector_load(&s->vectors, s->unknowns, values, err);
}

int bte_submit_sweep(const struct bte_solver *s, struct bte_pass pass, struct bte_error *err)
{
    const struct bte_sweeper *sweeper = &s->sweeper;
    pass.rate = s->rate;
    for (int group = 0; group < sweeper->tiling.n_groups; group++) {
        BTE_TRY(bte_submit_solves(sweeper, &pass, group, err));           /* L s.grad t + t = T + S */
        BTE_TRY(bte_submit_band_temperature(sweeper, &pass, group, err)); /* T_b = <t_b> */
    }
    BTE_TRY(bte_submit_exchange(&s->exchanger, sweeper, &pass, err)); /* sum over the ranks */
    return bte_submit_lattice_temperature(sweeper, &pass, err); /* T = sum w_b T_b, and the walls' inflows */
}

static int run_sweeps(const struct bte_solver *s, int n_sweeps, struct bte_error *err)
{
    const struct bte_pass pass = {.unknowns = s->unknowns, .residual = s->residual, .with_loads = true};
    for (int sweep = 0; sweep < n_sweeps; sweep++) {
        BTE_TRY(bte_submit_sweep(s, pass, err));
        if (s->problem.transport.has_matrices) /* or its warm start would leave it nothing to do */
            BTE_TRY(bte_submit_combination(&s->vectors, s->unknowns, 1, &s->residual, &(double){1}, 1, err));
    }
    return bte_ranks_agree(s->runtime->ranks, bte_runtime_wait(err), err);
}

int bte_time_sweeps(const struct bte_solver *s, int n_sweeps, double *seconds, struct bte_error *err)
{
    BTE_TRY(run_sweeps(s, 1, err)); /* moves the data to the workers */
    const double start = bte_now();
    BTE_TRY(run_sweeps(s, n_sweeps, err));
    *seconds = bte_now() - start;
    return BTE_OK;
}
