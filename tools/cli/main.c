/* The starbte command: a thin client of starbte.h. */
#include "tools/cli/progress.h"
#include "tools/cli/run.h"
#include "tools/cli/scripts.h"
#include "tools/cli/signals.h"
#include "tools/cli/study.h"

static enum starbte_status run_once(struct job *job, bool by_fourier, struct starbte_error *error)
{
    struct words settings = job->arguments->settings;
    if (by_fourier)
        add_word(&settings, FOURIER_SETTING);
    struct starbte_model *model;
    struct starbte_result *result = NULL;
    enum starbte_status status = starbte_model_load(job->context, job->arguments->operand, settings.items,
                                                    settings.count, &model, error);
    if (status == STARBTE_OK)
        status = solve_into(job, model, by_fourier ? FOURIER_FOLDER : NULL, stdout, &result, error);
    starbte_result_destroy(result);
    starbte_model_destroy(model);
    return status;
}

static enum starbte_status run(struct job *job, struct starbte_error *error)
{
    enum starbte_status status = job->arguments->options.resume ? prepare_to_resume(job, error) : STARBTE_OK;
    if (status == STARBTE_OK)
        status = run_once(job, false, error);
    if (status != STARBTE_OK || !job->arguments->fourier)
        return status;
    if (starbte_context_rank(job->context) == 0)
        puts("\nBy Fourier's law:");
    fflush(stdout);
    return run_once(job, true, error);
}

/* A case can be checked far from where it will run, so workers start only if options speak of them. */
static enum starbte_status check(struct starbte_context *context, const struct starbte_model *model,
                                 const struct starbte_options *options, struct starbte_error *error)
{
    starbte_model_describe(model, stdout);
    const bool names_workers =
        options->cpus > 0 || options->gpus > 0 || options->scheduler || options->exchange;
    return names_workers ? starbte_context_describe(context, stdout, error) : STARBTE_OK;
}

static enum starbte_status inform(struct starbte_context *context, bool with_bandwidth,
                                  struct starbte_error *error)
{
    enum starbte_status status = starbte_context_describe(context, stdout, error);
    if (status != STARBTE_OK || !with_bandwidth)
        return status;
    double bytes_per_second;
    status = starbte_time_memory(context, &bytes_per_second, error);
    if (status == STARBTE_OK && starbte_context_rank(context) == 0)
        printf("bandwidth     %.4g GB/s\n", bytes_per_second / 1e9);
    return status;
}

static enum starbte_status execute(struct starbte_context *context, const struct arguments *arguments,
                                   struct starbte_error *error)
{
    if (arguments->command == INFO)
        return inform(context, arguments->bandwidth, error);
    if (arguments->command == ACCEPT)
        return starbte_accept(context, arguments->quick, stdout, error);
    struct job job = {.context = context, .arguments = arguments};
    if (arguments->command == RUN)
        return run(&job, error);
    if (arguments->command == STUDY)
        return arguments->refine ? estimate_errors(&job, error) : vary(&job, error);
    struct starbte_model *model;
    enum starbte_status status = starbte_model_load(context, arguments->operand, arguments->settings.items,
                                                    arguments->settings.count, &model, error);
    if (status != STARBTE_OK)
        return status;
    if (arguments->command == CHECK)
        status = check(context, model, &arguments->options, error);
    else if (arguments->command == BENCH)
        status = starbte_time_sweeps(model, arguments->timing.sweeps, stdout, error);
    else
        status = starbte_rehearse(model, &arguments->timing, stdout, error);
    starbte_model_destroy(model);
    return status;
}

/* Conversions start no MPI, so they also work on a cluster's login node. */
static enum starbte_status convert(const struct arguments *arguments)
{
    const struct starbte_report report = {.stream = stdout, .on_notice = show_notice};
    struct starbte_error error;
    const enum starbte_status status =
        arguments->command == IMPORT
            ? starbte_import_giftbte(arguments->operand, arguments->output, arguments->force, &report, &error)
            : starbte_write_band_table(arguments->operand, &arguments->binning, arguments->output, &report,
                                       &error);
    if (status != STARBTE_OK)
        fprintf(stderr, "starbte: %s\n", error.message);
    return status;
}

/* `status` and `error` are those of the usage. If that is bad it starts a context too, so that only one of
 * many ranks complains. */
static enum starbte_status work(struct arguments arguments, enum starbte_status status,
                                struct starbte_error error)
{
    struct display display = {0};
    struct starbte_context *context;
    if (status != STARBTE_OK)
        arguments.options = starbte_default_options();
    arguments.options.on_notice = show_notice;
    arguments.options.on_start = note_start;
    arguments.options.on_progress = show_progress;
    arguments.options.wants_checkpoint = take_checkpoint_request;
    arguments.options.user = &display;
    const enum starbte_status started = starbte_context_create(&arguments.options, &context, &error);
    if (started != STARBTE_OK) {
        fprintf(stderr, "starbte: %s\n", error.message);
        return started;
    }

    const bool leads = starbte_context_rank(context) == 0;
    display.silent = arguments.quiet || !leads;
    if (status == STARBTE_OK)
        status = execute(context, &arguments, &error);
    fflush(stdout);
    if (status != STARBTE_OK && (leads || error.this_rank_only))
        fprintf(stderr, "starbte: %s\n", error.message);
    starbte_context_destroy(context);
    return status;
}

int main(int argc, char **argv)
{
    const char *settings[2 * argc], *variations[2 * argc], *drawing[2 * argc];
    struct arguments arguments = {
        .settings.items = settings, .variations.items = variations, .drawing.items = drawing};
    struct starbte_error error = {0};
    enum starbte_status status = parse_arguments(argc, argv, &arguments, &error);
    if (status == STARBTE_OK && (arguments.help || arguments.version)) {
        if (arguments.help)
            print_help(arguments.command, stdout);
        else
            puts("starbte " STARBTE_VERSION);
        return STARBTE_OK;
    }

    handle_signals(arguments.grace);
    if (status == STARBTE_OK && arguments.command == PLOT)
        return plot(arguments.operand, &arguments.drawing);
    if (status == STARBTE_OK && arguments.command == CONVERT)
        return convert_mesh(arguments.operand, arguments.output, arguments.force);
    if (status == STARBTE_OK && (arguments.command == MATERIAL || arguments.command == IMPORT))
        return convert(&arguments);
    return work(arguments, status, error);
}
