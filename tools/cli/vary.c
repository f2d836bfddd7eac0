/* A case over a list of values. One model is changed from run to run, so what can keep its set-up does. */
#include <stdlib.h>
#include <string.h>

#include "tools/cli/plot.h"
#include "tools/cli/run.h"
#include "tools/cli/sheet.h"
#include "tools/cli/study.h"

struct study {
    struct starbte_context *context;
    const struct arguments *arguments;
    char folder[PATH_MAX];
    struct sheet sheet;
    int n_solved, n_unconverged;
    enum starbte_status saved; /* only the first rank knows, so a failure must not stop it */
    struct starbte_error saving_error;
};

struct slice {
    const char *text; /* NULL if there is none */
    int length;
};

static struct slice key_of(const char *variation)
{
    return (struct slice){variation, (int)strcspn(variation, "=")};
}

/* Commas within brackets or quotes belong to a value. */
static struct slice value_of(const char *variation, int run)
{
    const char *start = strchr(variation, '=') + 1;
    int depth = 0, quote = 0;
    for (const char *at = start;; at++) {
        if (*at == '\0' || (*at == ',' && depth == 0 && !quote)) {
            start += strspn(start, " ");
            if (run-- == 0)
                return (struct slice){start, (int)(at - start)};
            if (*at == '\0')
                return (struct slice){0};
            start = at + 1;
        } else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? 0 : *at;
        else if (!quote)
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    }
}

static enum starbte_status count_runs(const struct words *variations, int *n_runs,
                                      struct starbte_error *error)
{
    for (int v = 0; v < variations->count; v++) {
        int count = 0;
        for (struct slice value; (value = value_of(variations->items[v], count)).text; count++)
            if (value.length == 0 || value.length + key_of(variations->items[v]).length + 2 > PATH_MAX)
                return refuse(error, "--vary %.200s: value %d is %s", variations->items[v], count + 1,
                              value.length == 0 ? "empty" : "too long");
        const struct slice key = key_of(variations->items[v]);
        for (int earlier = 0; earlier < v; earlier++)
            if (strncmp(variations->items[earlier], key.text, key.length + 1) == 0)
                return refuse(error, "--vary has %.*s twice", key.length, key.text);
        if (v > 0 && count != *n_runs)
            return refuse(error, "--vary %.200s has %d values, but the first has %d; they go in step",
                          variations->items[v], count, *n_runs);
        *n_runs = count;
    }
    return STARBTE_OK;
}

static void write_table(const void *any_study, FILE *stream)
{
    const struct study *study = any_study;
    const struct words *variations = &study->arguments->variations;
    for (int run = -1; run < study->n_solved; run++) { /* the first is the header */
        for (int v = 0; v < variations->count; v++) {
            const struct slice field =
                run < 0 ? key_of(variations->items[v]) : value_of(variations->items[v], run);
            fputs(v > 0 ? "," : "", stream);
            write_text(field.text, field.length, stream);
        }
        for (const struct quantity *q = study->sheet.quantities;
             q < study->sheet.quantities + study->sheet.n_quantities; q++)
            if (run < 0) {
                fputc(',', stream);
                write_text(q->name, (int)strlen(q->name), stream);
            } else
                write_number(q->values[run], stream);
        fputc('\n', stream);
    }
}

/* Loads the model if it is NULL. */
static enum starbte_status set_values(const struct study *study, int run, bool by_fourier,
                                      struct starbte_model **model, struct starbte_error *error)
{
    const struct arguments *a = study->arguments;
    char values[a->variations.count][PATH_MAX];
    const char *items[a->settings.count + a->variations.count + 1];
    struct words settings = {0, items};
    for (int s = 0; !*model && s < a->settings.count; s++)
        add_word(&settings, a->settings.items[s]);
    for (int v = 0; v < a->variations.count; v++) {
        const struct slice key = key_of(a->variations.items[v]),
                           value = value_of(a->variations.items[v], run);
        snprintf(values[v], PATH_MAX, "%.*s=%.*s", key.length, key.text, value.length, value.text);
        add_word(&settings, values[v]);
    }
    if (by_fourier)
        add_word(&settings, FOURIER_SETTING);
    if (!a->quiet && starbte_context_rank(study->context) == 0)
        fprintf(stderr, "run %d of %d%s: %s\n", run + 1, study->sheet.n_runs,
                by_fourier ? " by Fourier's law" : "", values[0]);
    return *model ? starbte_model_change(*model, items, settings.count, error)
                  : starbte_model_load(study->context, a->operand, items, settings.count, model, error);
}

/* A run that does not converge is entered as such, and the study goes on. The table is saved after each. */
static enum starbte_status solve_run(struct study *study, int run, bool by_fourier,
                                     struct starbte_model *model, struct starbte_error *error)
{
    char folder[PATH_MAX + 32];
    snprintf(folder, sizeof folder, "%s/%d%s", study->folder, run + 1, by_fourier ? FOURIER_FOLDER : "");
    struct starbte_result *result;
    const enum starbte_status status =
        solve_into(study->context, model, folder, study->arguments, NULL, &result, error);
    if (!result)
        return status;
    const char *prefix = by_fourier ? "fourier." : "";
    enter_figure(&study->sheet, run, result, prefix, "converged");
    enter_figure(&study->sheet, run, result, prefix, "sweeps");
    enter_main_figures(&study->sheet, run, result, prefix);
    const bool interrupted = starbte_result_number(result, "interrupted") > 0;
    starbte_result_destroy(result);

    study->n_solved += !by_fourier;
    study->n_unconverged += status != STARBTE_OK;
    if (starbte_context_rank(study->context) == 0) {
        snprintf(folder, sizeof folder, "%s/study.png", study->folder);
        remove(folder); /* it shows an earlier table */
        study->saved =
            save_sheet(&study->sheet, study->folder, "study.csv", write_table, study, &study->saving_error);
    }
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
    if (starbte_context_rank(study->context) == 0) {
        write_table(study, stdout);
        printf("\n%s/study.csv\n", study->folder);
        (void)plot(study->folder, &(struct words){0});
    }
    snprintf(error->message, sizeof error->message, "%d of the study's runs did not converge",
             study->n_unconverged);
    return study->n_unconverged > 0 ? STARBTE_NOT_CONVERGED : STARBTE_OK;
}

enum starbte_status vary(struct starbte_context *context, const struct arguments *arguments,
                         struct starbte_error *error)
{
    struct study study = {.context = context, .arguments = arguments};
    name_folder(arguments, study.folder);
    enum starbte_status status = count_runs(&arguments->variations, &study.sheet.n_runs, error);
    if (status == STARBTE_OK)
        status = solve_all(&study, false, error);
    if (status == STARBTE_OK && arguments->fourier)
        status = solve_all(&study, true, error);
    if (status == STARBTE_OK)
        status = present(&study, error);
    free_sheet(&study.sheet);
    return status;
}
