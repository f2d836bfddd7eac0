/* A case over a list of values. One model is changed from run to run, so what can keep its set-up does. */
#include <stdlib.h>
#include <string.h>

#include "tools/cli/run.h"
#include "tools/cli/scripts.h"
#include "tools/cli/sheet.h"
#include "tools/cli/signals.h"
#include "tools/cli/study.h"

struct slice {
    const char *text;
    int length;
};

struct study {
    struct job *job;
    const struct words *variations;
    struct slice *values; /* [variation][run] */
    struct sheet sheet;
    int n_solved, n_unconverged;
    double save_at; /* by the clock */
    bool has_unsaved_runs;
    enum starbte_status saved; /* only the first rank knows, so a failure must not stop it */
    struct starbte_error saving_error;
};

static struct slice key_of(const char *variation)
{
    return (struct slice){variation, (int)strcspn(variation, "=")};
}

/* The value that follows a separator. Commas within brackets or quotes belong to it. */
static struct slice value_after(const char *separator)
{
    const char *start = separator + 1 + strspn(separator + 1, " "), *at = start;
    for (int depth = 0, quote = 0; *at && (*at != ',' || depth != 0 || quote); at++)
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? 0 : *at;
        else if (!quote)
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    return (struct slice){start, (int)(at - start)};
}

/* Returns how many values there are, and keeps as many as there is room for. */
static int split(const char *variation, struct slice values[], int room)
{
    int count = 0;
    for (const char *separator = strchr(variation, '='); *separator; count++) {
        const struct slice value = value_after(separator);
        if (count < room)
            values[count] = value;
        separator = value.text + value.length;
    }
    return count;
}

static struct slice *values_of(const struct study *study, int variation)
{
    return study->values + (size_t)variation * study->sheet.n_runs;
}

static enum starbte_status read_variation(struct study *study, int v, struct starbte_error *error)
{
    const char *variation = study->variations->items[v];
    const struct slice key = key_of(variation);
    struct slice *values = values_of(study, v);
    const int n_runs = study->sheet.n_runs, count = split(variation, values, n_runs);
    for (int run = 0; run < count && run < n_runs; run++)
        if (values[run].length == 0 || values[run].length + key.length + 2 > PATH_MAX)
            return refuse(error, "--vary %.200s: value %d is %s", variation, run + 1,
                          values[run].length == 0 ? "empty" : "too long");
    for (int earlier = 0; earlier < v; earlier++)
        if (strncmp(study->variations->items[earlier], key.text, key.length + 1) == 0)
            return refuse(error, "--vary has %.*s twice", key.length, key.text);
    if (count != n_runs)
        return refuse(error, "--vary %.200s has %d values, but the first has %d; they go in step", variation,
                      count, n_runs);
    return STARBTE_OK;
}

static enum starbte_status read_variations(struct study *study, struct starbte_error *error)
{
    study->sheet.n_runs = split(study->variations->items[0], NULL, 0);
    study->values = calloc((size_t)study->variations->count * study->sheet.n_runs + 1, sizeof *study->values);
    if (!study->values) {
        *error = (struct starbte_error){"out of memory", .this_rank_only = true};
        return STARBTE_FAILED;
    }
    enum starbte_status status = STARBTE_OK;
    for (int v = 0; status == STARBTE_OK && v < study->variations->count; v++)
        status = read_variation(study, v, error);
    return status;
}

/* A case counts its interfaces by pair and the results by part, so one name may mean two things. */
static void write_heading(const struct words *variations, const char *name, FILE *stream)
{
    bool is_key = false;
    for (int v = 0; v < variations->count; v++)
        is_key |= strncmp(variations->items[v], name, strlen(name)) == 0 &&
                  variations->items[v][strlen(name)] == '=';
    fputs(is_key ? ",result." : ",", stream);
    write_text(name, (int)strlen(name), stream);
}

static void write_table(const void *any_study, FILE *stream)
{
    const struct study *study = any_study;
    const struct words *variations = study->variations;
    for (int run = -1; run < study->n_solved; run++) { /* the first is the header */
        for (int v = 0; v < variations->count; v++) {
            const struct slice field = run < 0 ? key_of(variations->items[v]) : values_of(study, v)[run];
            fputs(v > 0 ? "," : "", stream);
            write_text(field.text, field.length, stream);
        }
        for (const struct quantity *q = study->sheet.quantities;
             q < study->sheet.quantities + study->sheet.n_quantities; q++)
            if (run < 0)
                write_heading(variations, q->name, stream);
            else
                write_number(q->values[run], stream);
        fputc('\n', stream);
    }
}

/* To write the whole table after each of many short runs would take longer than they do. */
static void save_table(struct study *study, bool at_once)
{
    const double start = now();
    if (!study->has_unsaved_runs || (!at_once && start < study->save_at) ||
        starbte_context_rank(study->job->context) > 0)
        return;
    study->saved =
        save_sheet(&study->sheet, study->job->folder, "study.csv", write_table, study, &study->saving_error);
    study->has_unsaved_runs = false;
    study->save_at = now() + 30 * (now() - start);
}

/* Loads the model if it is NULL. */
static enum starbte_status set_values(const struct study *study, int run, bool by_fourier,
                                      struct starbte_model **model, struct starbte_error *error)
{
    const struct arguments *a = study->job->arguments;
    char values[a->variations.count][PATH_MAX];
    const char *items[a->settings.count + a->variations.count + 1];
    struct words settings = {0, items};
    for (int s = 0; !*model && s < a->settings.count; s++)
        add_word(&settings, a->settings.items[s]);
    for (int v = 0; v < a->variations.count; v++) {
        const struct slice key = key_of(a->variations.items[v]), value = values_of(study, v)[run];
        snprintf(values[v], PATH_MAX, "%.*s=%.*s", key.length, key.text, value.length, value.text);
        add_word(&settings, values[v]);
    }
    if (by_fourier)
        add_word(&settings, FOURIER_SETTING);
    if (!a->quiet && starbte_context_rank(study->job->context) == 0)
        fprintf(stderr, "run %d of %d%s: %s\n", run + 1, study->sheet.n_runs,
                by_fourier ? " by Fourier's law" : "", values[0]);
    return *model ? starbte_model_change(*model, items, settings.count, error)
                  : starbte_model_load(study->job->context, a->operand, items, settings.count, model, error);
}

/* A run that does not converge, or overheats, is entered as such, and the study goes on. */
static enum starbte_status solve_run(struct study *study, int run, bool by_fourier,
                                     struct starbte_model *model, struct starbte_error *error)
{
    char subfolder[32];
    snprintf(subfolder, sizeof subfolder, "%d%s", run + 1, by_fourier ? "/" FOURIER_FOLDER : "");
    struct starbte_result *result;
    const enum starbte_status status = solve_into(study->job, model, subfolder, NULL, &result, error);
    if (!result && !(status == STARBTE_BAD_INPUT && error->leaves_range))
        return status;
    const char *prefix = by_fourier ? "fourier." : "";
    const bool interrupted = result && starbte_result_number(result, "interrupted") > 0;
    if (result) {
        enter_figure(&study->sheet, run, result, prefix, "converged");
        enter_figure(&study->sheet, run, result, prefix, "sweeps");
        enter_main_figures(&study->sheet, run, result, prefix);
    } else {
        enter_value(&study->sheet, run, prefix, "converged", 0);
        if (starbte_context_rank(study->job->context) == 0)
            fprintf(stderr, "starbte: %s\n", error->message);
    }
    starbte_result_destroy(result);

    study->n_solved += !by_fourier;
    study->n_unconverged += status != STARBTE_OK;
    study->has_unsaved_runs = true;
    save_table(study, must_stop());
    return interrupted ? status : STARBTE_OK;
}

static enum starbte_status solve_all(struct study *study, bool by_fourier, struct starbte_error *error)
{
    struct starbte_model *model = NULL;
    enum starbte_status status = STARBTE_OK;
    for (int run = 0; status == STARBTE_OK && run < study->sheet.n_runs; run++) {
        status = set_values(study, run, by_fourier, &model, error);
        if (status == STARBTE_OK)
            status = solve_run(study, run, by_fourier, model, error);
    }
    save_table(study, true);
    starbte_model_destroy(model);
    return status;
}

/* The table is the result, so a picture that cannot be drawn only costs its message. */
static enum starbte_status present(const struct study *study, struct starbte_error *error)
{
    if (study->saved != STARBTE_OK) {
        *error = study->saving_error;
        return study->saved;
    }
    if (starbte_context_rank(study->job->context) == 0) {
        write_table(study, stdout);
        printf("\n%s/study.csv\n", study->job->folder);
        if (!must_stop())
            (void)plot(study->job->folder, &(struct words){0});
    }
    snprintf(error->message, sizeof error->message, "%d of the study's runs did not converge",
             study->n_unconverged);
    return study->n_unconverged > 0 ? STARBTE_NOT_CONVERGED : STARBTE_OK;
}

enum starbte_status vary(struct job *job, struct starbte_error *error)
{
    struct study study = {.job = job, .variations = &job->arguments->variations};
    enum starbte_status status = read_variations(&study, error);
    if (status == STARBTE_OK)
        status = solve_all(&study, false, error);
    if (status == STARBTE_OK && job->arguments->fourier)
        status = solve_all(&study, true, error);
    if (status == STARBTE_OK)
        status = present(&study, error);
    free_sheet(&study.sheet);
    free(study.values);
    return status;
}
