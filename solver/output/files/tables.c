#include "solver/output/files/tables.h"

#include <string.h>

void bte_write_convergence(const struct bte_solution *solution, FILE *stream)
{
    const struct bte_convergence *convergence = &solution->convergence;
    const struct bte_time_series *series = &solution->series;
    const size_t row_size = bte_row_size(solution->model);
    if (!bte_is_transient(solution->model->spec)) {
        fputs("sweep,residual,seconds\n", stream);
        for (int sweep = 0; sweep < convergence->n_sweeps; sweep++)
            fprintf(stream, "%d,%.17g,%.6f\n", sweep + 1, convergence->records[sweep].residual,
                    convergence->records[sweep].seconds);
        return;
    }
    fputs("sweep,residual,seconds,time\n", stream);
    for (const double *row = series->values + row_size; row < series->values + series->n_values;
         row += row_size)
        fprintf(stream, "%.0f,%.17g,%.6f,%.15g\n", row[BTE_ROW_SWEEPS], row[BTE_ROW_RESIDUAL],
                row[BTE_ROW_SECONDS], row[BTE_ROW_TIME]);
}

/* Spreadsheets run such a cell, unless an apostrophe comes first. One that has it already gets another. */
static bool looks_like_formula(const char *name)
{
    name += strspn(name, "' \t\r\n");
    return *name && strchr("=+-@", *name);
}

static void write_heading(const char *name, const char *suffix, FILE *stream)
{
    const char *quote = strpbrk(name, ",;\t\"\r\n") ? "\"" : "";
    fprintf(stream, ",%s%s", quote, looks_like_formula(name) ? "'" : "");
    for (; *name; name++)
        fprintf(stream, *name == '"' ? "%c\"" : "%c", *name);
    fprintf(stream, "%s%s", suffix, quote);
}

/* Times have 15 digits, so that 3 x 1e-11 reads as it was meant. */
void bte_write_probes(const struct bte_solution *solution, FILE *stream)
{
    const struct bte_case *spec = solution->model->spec;
    const struct bte_time_series *series = &solution->series;
    const size_t row_size = bte_row_size(solution->model);
    fputs("time", stream);
    for (int p = 0; p < spec->n_probes; p++) {
        write_heading(spec->probes[p].name.text, "", stream);
        write_heading(spec->probes[p].name.text, "_energy", stream);
    }
    for (const double *row = series->values; row < series->values + series->n_values; row += row_size) {
        fprintf(stream, "\n%.15g", row[BTE_ROW_TIME]);
        for (size_t column = BTE_ROW_PROBES; column < row_size; column++)
            fprintf(stream, ",%.17g", row[column]);
    }
    fputc('\n', stream);
}

void bte_write_frame_index(const struct bte_solution *solution, FILE *stream)
{
    fputs("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n", stream);
    for (size_t frame = 0; frame < solution->series.n_frames; frame++)
        fprintf(stream, "<DataSet timestep=\"%.15g\" file=\"" BTE_FRAME_NAME "\"/>\n",
                solution->series.frame_times[frame], frame);
    fputs("</Collection>\n</VTKFile>\n", stream);
}
