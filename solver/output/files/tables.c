#include "solver/output/files/tables.h"

#include <string.h>

void bte_write_convergence(const struct bte_snapshot *snapshot, FILE *stream)
{
    const struct bte_field *field = &snapshot->fields[BTE_CONVERGENCE_FIELD];
    fprintf(stream, "sweep,residual,seconds%s\n", snapshot->is_transient ? ",time" : "");
    for (size_t r = 0; r < field->n_rows; r++) {
        const double *row = field->values + r * field->n_columns;
        fprintf(stream, "%.0f,%.17g,%.6f", row[0], row[1], row[2]);
        if (snapshot->is_transient)
            fprintf(stream, ",%.15g", row[3]);
        fputc('\n', stream);
    }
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
void bte_write_probes(const struct bte_snapshot *snapshot, FILE *stream)
{
    const struct bte_field *field = &snapshot->fields[BTE_PROBE_FIELD];
    fputs("time", stream);
    for (int p = 0; p < snapshot->n_probes; p++) {
        write_heading(snapshot->probe_names[p], "", stream);
        write_heading(snapshot->probe_names[p], "_energy", stream);
    }
    for (size_t r = 0; r < field->n_rows; r++) {
        const double *row = field->values + r * field->n_columns;
        fprintf(stream, "\n%.15g", row[0]);
        for (size_t column = 1; column < field->n_columns; column++)
            fprintf(stream, ",%.17g", row[column]);
    }
    fputc('\n', stream);
}

void bte_write_frame_index(const struct bte_time_series *series, FILE *stream)
{
    fputs("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n", stream);
    for (size_t frame = 0; frame < series->n_frames; frame++)
        fprintf(stream, "<DataSet timestep=\"%.15g\" file=\"" BTE_FRAME_NAME "\"/>\n",
                series->frame_times[frame], frame);
    fputs("</Collection>\n</VTKFile>\n", stream);
}
