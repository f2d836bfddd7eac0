/* A case's errors, from what changes when its angles and its mesh are made twice as fine. Automatic angles
 * are chosen by the first run. */
#include <math.h>
#include <string.h>

#include "tools/cli/run.h"
#include "tools/cli/sheet.h"
#include "tools/cli/study.h"

enum { AS_GIVEN, FINER_ANGLES, FINER_MESH, N_RUNS };

static const char *const run_names[N_RUNS] = {"given", "finer_angles", "finer_mesh"};

/* Near walls, and for long free paths, both converge no faster than at first order. Halving a step then
 * removes half of its error. */
static double estimate(const double values[N_RUNS])
{
    return 2 * (fabs(values[FINER_ANGLES] - values[AS_GIVEN]) + fabs(values[FINER_MESH] - values[AS_GIVEN]));
}

static void write_table(const void *any_sheet, FILE *stream)
{
    const struct sheet *sheet = any_sheet;
    fprintf(stream, "quantity,%s,%s,%s,error\n", run_names[0], run_names[1], run_names[2]);
    for (const struct quantity *q = sheet->quantities; q < sheet->quantities + sheet->n_quantities; q++) {
        write_text(q->name, (int)strlen(q->name), stream);
        for (int run = 0; run < N_RUNS; run++)
            write_number(q->values[run], stream);
        write_number(estimate(q->values), stream);
        fputc('\n', stream);
    }
}

static void print_table(const struct sheet *sheet, const char *folder)
{
    printf("%-36s %13s %13s %13s %10s\n", "", "as given", "finer angles", "finer mesh", "error");
    for (const struct quantity *q = sheet->quantities; q < sheet->quantities + sheet->n_quantities; q++)
        printf("%-36s %13.7g %+13.2g %+13.2g %10.2g\n", q->name, q->values[AS_GIVEN],
               q->values[FINER_ANGLES] - q->values[AS_GIVEN], q->values[FINER_MESH] - q->values[AS_GIVEN],
               estimate(q->values));
    printf("\n%s/errors.csv\n", folder);
}

struct resolution {
    double polar, azimuthal, refinements;
};

static struct resolution resolution_of(const struct starbte_result *result)
{
    return (struct resolution){starbte_result_number(result, "angles.polar"),
                               starbte_result_number(result, "angles.azimuthal"),
                               fmax(starbte_result_number(result, "case.mesh.refine"), 0)};
}

static enum starbte_status refine(struct starbte_model *model, struct resolution given, int run,
                                  struct starbte_error *error)
{
    const int factor = run == FINER_ANGLES ? 2 : 1;
    const double most = 1024;
    char angles[96], mesh[32];
    snprintf(angles, sizeof angles, "angles={polar: %g, azimuthal: %g}", fmin(factor * given.polar, most),
             fmin(factor * given.azimuthal, most));
    snprintf(mesh, sizeof mesh, "mesh.refine=%g", given.refinements + (run == FINER_MESH));
    return starbte_model_change(model, (const char *[]){angles, mesh}, 2, error);
}

static enum starbte_status solve_all(struct job *job, struct starbte_model *model, struct sheet *sheet,
                                     struct starbte_error *error)
{
    enum starbte_status status = STARBTE_OK;
    struct resolution given = {0};
    for (int run = 0; status == STARBTE_OK && run < N_RUNS; run++) {
        struct starbte_result *result = NULL;
        if (!job->arguments->quiet && starbte_context_rank(job->context) == 0)
            fprintf(stderr, "run %d of %d: %s\n", run + 1, N_RUNS, run_names[run]);
        if (run != AS_GIVEN)
            status = refine(model, given, run, error);
        if (status == STARBTE_OK)
            status = solve_into(job, model, run_names[run], NULL, &result, error);
        if (status == STARBTE_OK)
            enter_main_figures(sheet, run, result, "");
        if (status == STARBTE_OK && run == AS_GIVEN)
            given = resolution_of(result);
        starbte_result_destroy(result);
    }
    return status;
}

enum starbte_status estimate_errors(struct job *job, struct starbte_error *error)
{
    const struct arguments *arguments = job->arguments;
    struct sheet sheet = {.n_runs = N_RUNS};
    struct starbte_model *model;
    enum starbte_status status =
        starbte_model_load(job->context, arguments->operand, arguments->settings.items,
                           arguments->settings.count, &model, error);
    if (status == STARBTE_OK)
        status = solve_all(job, model, &sheet, error);
    if (status == STARBTE_OK && starbte_context_rank(job->context) == 0) {
        status = save_sheet(&sheet, job->folder, "errors.csv", write_table, &sheet, error);
        if (status == STARBTE_OK)
            print_table(&sheet, job->folder);
    }
    starbte_model_destroy(model);
    free_sheet(&sheet);
    return status;
}
