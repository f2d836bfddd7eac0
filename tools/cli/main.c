/* The starbte command: a thin client of starbte.h. */
#include <signal.h>
#include <string.h>

#include "tools/cli/plot.h"
#include "tools/cli/progress.h"
#include "tools/cli/run.h"
#include "tools/cli/study.h"

static enum starbte_status run(struct starbte_context *context, struct starbte_model *model,
                               const struct arguments *arguments, struct starbte_error *error)
{
    char folder[PATH_MAX];
    struct starbte_result *result;
    name_folder(arguments, folder);
    const enum starbte_status status = solve_into(context, model, folder, arguments, stdout, &result, error);
    starbte_result_destroy(result);
    return status;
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
    if (arguments->command == STUDY)
        return arguments->refine ? estimate_errors(context, arguments, error)
                                 : vary(context, arguments, error);
    struct starbte_model *model;
    enum starbte_status status = starbte_model_load(context, arguments->operand, arguments->settings.items,
                                                    arguments->settings.count, &model, error);
    if (status != STARBTE_OK)
        return status;
    if (arguments->command == CHECK)
        status = check(context, model, &arguments->options, error);
    else if (arguments->command == BENCH)
        status = starbte_time_sweeps(model, arguments->timing.sweeps, stdout, error);
    else if (arguments->command == REHEARSE)
        status = starbte_rehearse(model, &arguments->timing, stdout, error);
    else
        status = run(context, model, arguments, error);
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
                                struct starbte_error error, bool *leads)
{
    struct display display = {0};
    struct starbte_context *context;
    if (status != STARBTE_OK)
        arguments.options = starbte_default_options();
    arguments.options.on_notice = show_notice;
    arguments.options.on_progress = show_progress;
    arguments.options.wants_checkpoint = take_checkpoint_request;
    arguments.options.user = &display;
    const enum starbte_status started = starbte_context_create(&arguments.options, &context, &error);
    if (started != STARBTE_OK) {
        fprintf(stderr, "starbte: %s\n", error.message);
        return started;
    }

    *leads = starbte_context_rank(context) == 0;
    display.silent = arguments.quiet || !*leads;
    if (status == STARBTE_OK)
        status = execute(context, &arguments, &error);
    fflush(stdout);
    if (status != STARBTE_OK && (*leads || error.this_rank_only))
        fprintf(stderr, "starbte: %s\n", error.message);
    starbte_context_destroy(context);
    return status;
}

/* A run of its own, since it is neither resumed nor traced. */
static enum starbte_status compare_with_fourier(struct arguments arguments, bool leads)
{
    char folder[PATH_MAX + sizeof FOURIER_FOLDER];
    name_folder(&arguments, folder);
    memcpy(strchr(folder, '\0'), FOURIER_FOLDER, sizeof FOURIER_FOLDER);
    arguments.output = folder;
    arguments.options.resume = arguments.options.trace = false;
    add_word(&arguments.settings, FOURIER_SETTING);
    if (leads)
        puts("\nBy Fourier's law:");
    fflush(stdout);
    return work(arguments, STARBTE_OK, (struct starbte_error){0}, &leads);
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
    if (status == STARBTE_OK && arguments.command == PLOT)
        return plot(arguments.operand, &arguments.drawing);

    listen_for_checkpoint_requests();
    signal(SIGXFSZ, SIG_IGN); /* a file that outgrows its limit is then an error that we can report */
    if (status == STARBTE_OK && (arguments.command == MATERIAL || arguments.command == IMPORT))
        return convert(&arguments);

    bool leads = false;
    status = work(arguments, status, error, &leads);
    if (status == STARBTE_OK && arguments.command == RUN && arguments.fourier)
        return compare_with_fourier(arguments, leads);
    return status;
}
