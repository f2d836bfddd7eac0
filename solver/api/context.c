/* The ranks and workers of a context, and the solver that it keeps. */

#include <string.h>

#include "base/memory.h"
#include "base/words.h"
#include "solver/api/handles.h"
#include "solver/output/machine.h"
#include "tasks/runtime/simulation.h"

_Static_assert((int)STARBTE_FAILED == BTE_FAILED && (int)STARBTE_BAD_INPUT == BTE_BAD_INPUT,
               "statuses pass through");

enum starbte_status bte_publish_alone(int status, const struct bte_error *err, struct starbte_error *error)
{
    if (status != BTE_OK && error) {
        *error = (struct starbte_error){.leaves_range = err->leaves_range};
        snprintf(error->message, sizeof error->message, "%s", err->message);
    }
    return status;
}

enum starbte_status bte_publish(struct starbte_context *context, int status, struct starbte_error *error)
{
    const enum starbte_status published = bte_publish_alone(status, &context->err, error);
    if (status != BTE_OK && bte_n_ranks(context->ranks) > 1 && !context->err.agreed) {
        bte_ranks_abandon(context->ranks);
        if (error)
            error->this_rank_only = true;
    }
    return published;
}

struct starbte_options starbte_default_options(void)
{
    return (struct starbte_options){
        .cpus = BTE_DEFAULT_COUNT, .gpus = BTE_DEFAULT_COUNT, .checkpoint_interval = 600};
}

/* NULL stands for the best choice, which comes after the last name. */
static int find_choice(const char *what, const char *name, const char *const names[], int *index,
                       struct bte_error *err)
{
    for (*index = 0; names[*index];)
        ++*index;
    return bte_to_choice((struct bte_word){name, what, BTE_NOWHERE}, names, index, err);
}

int bte_read_options(struct starbte_context *context)
{
    const struct starbte_options *options = &context->options;
    struct bte_error *err = &context->err;
    if (options->cpus < BTE_DEFAULT_COUNT || options->gpus < BTE_DEFAULT_COUNT)
        return BTE_REJECT(err, BTE_NOWHERE, "a number of workers must be -1 or more");
    if (options->tile_bands < 0 || options->tile_directions < 0 ||
        (options->tile_bands == 0) != (options->tile_directions == 0))
        return BTE_REJECT(err, BTE_NOWHERE, "a tile's bands and directions must be both positive or both 0");
    if (options->parts < 0 || options->parts > BTE_MAX_PIECES)
        return BTE_REJECT(err, BTE_NOWHERE, "parts must be from 1 to %d on a rank", BTE_MAX_PIECES);
    int exchange, collective, split;
    BTE_TRY(find_choice("exchange", options->exchange, bte_exchange_names, &exchange, err));
    BTE_TRY(find_choice("collective", options->collective, bte_collective_names, &collective, err));
    BTE_TRY(find_choice("split", options->split, bte_split_names, &split, err));
    context->runtime_request = (struct bte_runtime_request){options->cpus,
                                                            options->gpus,
                                                            options->scheduler,
                                                            exchange,
                                                            options->trace ? context->folder.folder : NULL,
                                                            options->tile_bands > 0};
    context->solver_options =
        (struct bte_solver_options){.tiles = {options->tile_bands, options->tile_directions, false},
                                    .split = split,
                                    .collective = collective,
                                    .n_parts = options->parts};
    return BTE_OK;
}

static int fill_context(const struct starbte_options *options, const int *communicator,
                        struct starbte_context **context, struct bte_error *err)
{
    bte_tune_malloc();
    BTE_ALLOCATE(*context, 1, err);
    (*context)->options = *options;
    BTE_TRY(bte_ranks_create(communicator, &(*context)->ranks, err));
    bte_runtime_serve_setup((*context)->ranks, options->cpus);
    return BTE_OK;
}

static enum starbte_status create_context(const struct starbte_options *options, const int *communicator,
                                          struct starbte_context **context, struct starbte_error *error)
{
    struct bte_error err;
    const enum starbte_status status =
        bte_publish_alone(fill_context(options, communicator, context, &err), &err, error);
    if (status == STARBTE_OK)
        return STARBTE_OK;
    if (error)
        error->this_rank_only = true;
    starbte_context_destroy(*context);
    *context = NULL;
    return status;
}

enum starbte_status starbte_context_create(const struct starbte_options *options,
                                           struct starbte_context **context, struct starbte_error *error)
{
    return create_context(options, NULL, context, error);
}

enum starbte_status starbte_context_create_on_handle(const struct starbte_options *options, int communicator,
                                                     struct starbte_context **context,
                                                     struct starbte_error *error)
{
    return create_context(options, &communicator, context, error);
}

enum starbte_status starbte_context_set_options(struct starbte_context *context,
                                                const struct starbte_options *options,
                                                struct starbte_error *error)
{
    const struct starbte_options earlier = context->options;
    const struct bte_solver_options kept = context->solver_options;
    context->options = *options;
    const int status = bte_agree(context, bte_read_options(context));
    if (status != BTE_OK) {
        context->options = earlier;
        context->solver_options = kept;
        return bte_publish(context, status, error);
    }
    const struct bte_solver_options *wanted = &context->solver_options;
    if (options->tile_bands != earlier.tile_bands || options->tile_directions != earlier.tile_directions ||
        wanted->split != kept.split || wanted->collective != kept.collective ||
        wanted->n_parts != kept.n_parts)
        bte_drop_solver(context, context->solver.model);
    if (bte_ranks_max(context->ranks, options->cpus != earlier.cpus) > 0)
        bte_runtime_serve_setup(context->ranks, options->cpus);
    return STARBTE_OK;
}

void starbte_context_stop_workers(struct starbte_context *context)
{
    bte_drop_solver(context, context->solver.model);
    if (context->has_workers)
        bte_runtime_stop(&context->runtime);
    context->has_workers = false;
}

void starbte_context_abandon(struct starbte_context *context)
{
    if (bte_n_ranks(context->ranks) > 1)
        bte_ranks_abandon(context->ranks);
}

void bte_release_folders(struct starbte_context *context)
{
    bte_claim_release(&context->subfolder);
    bte_claim_release(&context->folder);
}

void starbte_context_destroy(struct starbte_context *context)
{
    if (!context)
        return;
    starbte_context_stop_workers(context);
    bte_release_folders(context);
    bte_ranks_destroy(context->ranks);
    free(context);
}

int starbte_context_rank(const struct starbte_context *context)
{
    return bte_rank(context->ranks);
}

int starbte_context_n_ranks(const struct starbte_context *context)
{
    return bte_n_ranks(context->ranks);
}

static bool has_right_workers(const struct starbte_context *context)
{
    const struct bte_runtime_request *wanted = &context->runtime_request,
                                     *running = &context->running_request;
    return context->has_workers && wanted->n_cpus == running->n_cpus && wanted->n_gpus == running->n_gpus &&
           wanted->exchange == running->exchange && wanted->shares_tiles == running->shares_tiles &&
           (wanted->policy && running->policy ? strcmp(wanted->policy, running->policy) == 0
                                              : wanted->policy == running->policy);
}

int bte_start_workers(struct starbte_context *context)
{
    BTE_TRY(bte_agree(context, bte_read_options(context)));
    if (bte_ranks_max(context->ranks, !has_right_workers(context)) == 0)
        return BTE_OK;
    starbte_context_stop_workers(context);
    BTE_TRY(bte_runtime_start(&context->runtime, context->ranks, &context->runtime_request, &context->err));
    context->running_request = context->runtime_request;
    context->has_workers = true;
    if (bte_ranks_max(context->ranks, context->runtime.is_crowded) > 0 && !bte_is_simulated)
        BTE_TELL_CALLER(context, "there are more workers or ranks than cores, so they run unbound");
    if (context->runtime.roster.n_idle > 0)
        BTE_TELL_CALLER(
            context, "%d of the %d ranks have no GPU, and stay idle since they would hold up those that have",
            context->runtime.roster.n_idle, bte_n_ranks(context->ranks));
    return BTE_OK;
}

enum starbte_status starbte_context_describe(struct starbte_context *context, FILE *stream,
                                             struct starbte_error *error)
{
    BTE_USE_C_LOCALE;
    int status = bte_start_workers(context);
    if (status == BTE_OK)
        bte_describe_machine(&context->runtime, stream);
    return bte_publish(context, status, error);
}

void bte_drop_solver(struct starbte_context *context, const struct bte_model *model)
{
    if (!model || context->solver.model != model)
        return;
    bte_runtime_wake();
    bte_solver_free(&context->solver);
    bte_runtime_sleep();
    context->solver = (struct bte_solver){0};
}

/* What is timed keeps its tiles, so that its tasks depend on no clock. */
static int set_up_solver(struct starbte_model *model, enum bte_solver_use use)
{
    struct starbte_context *context = model->context;
    struct bte_solver *solver = &context->solver;
    struct bte_solver_options options = context->solver_options;
    options.sweeps_only = use == BTE_TO_TIME_SWEEPS;
    options.tiles.may_move = use == BTE_TO_SOLVE;
    if (solver->model)
        return bte_solver_reset(solver, &model->phases, &context->err);
    BTE_TRY(
        bte_solver_init(solver, model->model, &context->runtime, &options, &model->phases, &context->err));
    if (model->model->boundary.n_swept_cells > 0 &&
        bte_ranks_max(context->ranks, solver->decomposition.n_beams == 0 && bte_works(&solver->exchanger)) >
            0)
        BTE_TELL_CALLER(context, "a split by %s leaves some ranks without work",
                        bte_split_names[solver->decomposition.split]);
    return BTE_OK;
}

int bte_with_solver(struct starbte_model *model, enum bte_solver_use use, bte_solver_job *job, void *argument)
{
    struct starbte_context *context = model->context;
    bte_resume_phases(&model->phases);
    BTE_TRY(bte_start_workers(context));
    if (bte_ranks_max(context->ranks, context->solver.model != model->model) > 0)
        bte_drop_solver(context, context->solver.model);
    bte_runtime_wake();
    bte_measure_gpu_memory(&context->runtime);
    bte_end_phase(&model->phases, BTE_PHASE_WORKERS);
    int status = set_up_solver(model, use);
    if (status == BTE_OK)
        status = job(context, &model->phases, argument);
    model->phases = (struct bte_phases){0};
    bte_trace_stop();
    bte_runtime_sleep();
    if (status != BTE_OK)
        bte_drop_solver(context, model->model);
    return status;
}
