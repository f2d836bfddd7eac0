#include "solver/output/files/results.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/output.h"
#include "solver/output/files/tables.h"
#include "solver/output/files/vtu.h"

/* The summary comes last, so that a new one means all are new. */
enum { TASKS, GRAPH, SERIES, PROBES, FIELDS, CONVERGENCE, SUMMARY, N_FILES };

static const char *const file_names[N_FILES] = {
    [TASKS] = "tasks.csv",     [GRAPH] = "tasks.dot",   [SERIES] = BTE_SERIES_NAME,
    [PROBES] = "probes.csv",   [FIELDS] = "fields.vtu", [CONVERGENCE] = "convergence.csv",
    [SUMMARY] = "summary.json"};

static int write_file(const struct bte_solution *solution, json_t *summary, int file, FILE *stream,
                      struct bte_error *err)
{
    static void (*const tables[N_FILES])(const struct bte_solution *, FILE *) = {
        [SERIES] = bte_write_frame_index, [PROBES] = bte_write_probes, [CONVERGENCE] = bte_write_convergence};
    if (file == FIELDS)
        return bte_write_vtu(solution, stream, err);
    if (tables[file])
        tables[file](solution, stream);
    else if (file == SUMMARY)
        bte_print_json(summary, stream);
    else
        fputs(file == TASKS ? solution->trace.table : solution->trace.graph, stream);
    return BTE_OK;
}

static int write_aside(const struct bte_solution *solution, json_t *summary, const char *folder, int file,
                       struct bte_output *output, struct bte_error *err)
{
    BTE_SCOPED char *path = NULL;
    BTE_TRY(bte_format(&path, err, "%s/%s", folder, file_names[file]));
    BTE_TRY(bte_output_open(output, path, err));
    BTE_TRY(write_file(solution, summary, file, output->stream, err));
    return bte_output_store(output, err);
}

/* `files` has a bit for each. */
static int replace_files(const struct bte_solution *solution, json_t *summary, const char *folder,
                         unsigned files, struct bte_error *err)
{
    struct bte_output outputs[N_FILES] = {0};
    int status = BTE_OK;
    for (int file = 0; status == BTE_OK && file < N_FILES; file++)
        if (files >> file & 1) {
            const double start = bte_now();
            status = write_aside(solution, summary, folder, file, &outputs[file], err);
            if (summary && file != SUMMARY)
                bte_add_writing_time(summary, bte_now() - start);
        }
    for (int file = 0; file < N_FILES; file++) {
        if (status == BTE_OK && files >> file & 1)
            status = bte_output_rename(&outputs[file], err);
        bte_output_close(&outputs[file]);
    }
    return status;
}

int bte_write_results(const struct bte_solution *solution, json_t *summary, const char *folder,
                      struct bte_error *err)
{
    unsigned files = 1 << FIELDS | 1 << CONVERGENCE | 1 << SUMMARY;
    if (solution->trace.table)
        files |= 1 << TASKS | 1 << GRAPH;
    if (bte_is_transient(solution->model->spec))
        files |= 1 << PROBES;
    return replace_files(solution, summary, folder, files, err);
}

int bte_write_series(const struct bte_solution *solution, const char *folder, struct bte_error *err)
{
    return replace_files(solution, NULL, folder, 1 << SERIES | 1 << PROBES, err);
}

int bte_write_frame(const struct bte_solution *solution, const char *folder, size_t frame,
                    struct bte_error *err)
{
    BTE_SCOPED char *frames = NULL, *path = NULL;
    BTE_SCOPED_OUTPUT output = {0};
    BTE_TRY(bte_format(&frames, err, "%s/" BTE_FRAME_FOLDER, folder));
    if (!bte_make_folder(frames))
        return BTE_FAIL(err, "%s: cannot write: %s", frames, strerror(errno));
    BTE_TRY(bte_format(&path, err, "%s/" BTE_FRAME_NAME, folder, frame));
    BTE_TRY(bte_output_open(&output, path, err));
    BTE_TRY(bte_write_vtu(solution, output.stream, err));
    BTE_TRY(bte_output_store(&output, err));
    return bte_output_rename(&output, err);
}

int bte_remove_frames(const char *folder, size_t first, struct bte_error *err)
{
    for (size_t frame = first;; frame++) {
        BTE_SCOPED char *path = NULL;
        BTE_TRY(bte_format(&path, err, "%s/" BTE_FRAME_NAME, folder, frame));
        if (unlink(path) != 0)
            return BTE_OK;
    }
}
