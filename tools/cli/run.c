#include "tools/cli/run.h"

#include <string.h>
#include <time.h>

#include "tools/cli/progress.h"

void name_folder(const struct arguments *arguments, char folder[PATH_MAX])
{
    const char *slash = strrchr(arguments->operand, '/'), *name = slash ? slash + 1 : arguments->operand,
               *dot = strrchr(name, '.');
    if (arguments->output)
        snprintf(folder, PATH_MAX, "%s", arguments->output);
    else
        snprintf(folder, PATH_MAX, "%.*s-%s", (int)(dot && dot > name ? dot - name : NAME_MAX), name,
                 arguments->command == STUDY ? "study" : "results");
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

enum starbte_status solve_into(struct starbte_context *context, struct starbte_model *model,
                               const char *folder, const struct arguments *arguments, FILE *report,
                               struct starbte_result **result, struct starbte_error *error)
{
    *result = NULL;
    enum starbte_status status = starbte_prepare_folder(context, folder, error);
    if (status != STARBTE_OK)
        return status;
    stop_gently_on_signals();
    status = starbte_solve(model, result, error);
    finish_progress(arguments->options.user);
    if (!*result)
        return status;

    if (report)
        starbte_result_describe(*result, report);
    const double start = now();
    const enum starbte_status written = starbte_result_write(*result, folder, error);
    if (written != STARBTE_OK) {
        starbte_result_destroy(*result);
        *result = NULL;
        return written;
    }
    if (report && starbte_context_rank(context) == 0) {
        if (arguments->options.trace) /* the one time that the results cannot hold */
            fprintf(report, "writing       %.6f s\n", now() - start);
        fprintf(report, "results       %s\n", folder);
    }
    return status;
}
