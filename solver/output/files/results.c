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

/* What the files are made from. Those that are written need only their own. */
struct contents {
    const struct bte_snapshot *snapshot;
    const struct bte_time_series *series;
    json_t *summary;
};

static void write_file(const struct contents *contents, int file, FILE *stream)
{
    static void (*const writers[N_FILES])(const struct bte_snapshot *, FILE *) = {
        [PROBES] = bte_write_probes, [FIELDS] = bte_write_vtu, [CONVERGENCE] = bte_write_convergence};
    if (writers[file])
        writers[file](contents->snapshot, stream);
    else if (file == SERIES)
        bte_write_frame_index(contents->series, stream);
    else if (file == SUMMARY)
        bte_print_json(contents->summary, stream);
    else
        fputs(file == TASKS ? contents->snapshot->trace.table : contents->snapshot->trace.graph, stream);
}

static int write_aside(const struct contents *contents, const char *folder, int file,
                       struct bte_output *output, struct bte_error *err)
{
    BTE_SCOPED char *path = NULL;
    BTE_TRY(bte_format(&path, err, "%s/%s", folder, file_names[file]));
    BTE_TRY(bte_output_open(output, path, err));
    write_file(contents, file, output->stream);
    return bte_output_store(output, err);
}

/* `files` has a bit for each. */
static int replace_files(const struct contents *contents, const char *folder, unsigned files,
                         struct bte_error *err)
{
    struct bte_output outputs[N_FILES] = {0};
    int status = BTE_OK;
    for (int file = 0; status == BTE_OK && file < N_FILES; file++)
        if (files >> file & 1) {
            const double start = bte_now();
            status = write_aside(contents, folder, file, &outputs[file], err);
            if (contents->summary && file != SUMMARY)
                bte_add_writing_time(contents->summary, bte_now() - start);
        }
    for (int file = 0; file < N_FILES; file++) {
        if (status == BTE_OK && files >> file & 1)
            status = bte_output_rename(&outputs[file], err);
        bte_output_close(&outputs[file]);
    }
    return status;
}

int bte_write_results(const struct bte_snapshot *snapshot, json_t *summary, const char *folder,
                      struct bte_error *err)
{
    unsigned files = 1 << FIELDS | 1 << CONVERGENCE | 1 << SUMMARY;
    if (snapshot->trace.table)
        files |= 1 << TASKS | 1 << GRAPH;
    if (snapshot->is_transient)
        files |= 1 << PROBES;
    return replace_files(&(struct contents){snapshot, .summary = summary}, folder, files, err);
}

int bte_write_series(const struct bte_solution *solution, const char *folder, struct bte_error *err)
{
    BTE_SCOPED_SNAPSHOT probes = {0};
    BTE_TRY(bte_copy_probes(&probes, solution, err));
    return replace_files(&(struct contents){&probes, &solution->series, NULL}, folder,
                         1 << SERIES | 1 << PROBES, err);
}

int bte_write_frame(struct bte_solution *solution, const char *folder, size_t frame, struct bte_error *err)
{
    BTE_SCOPED char *frames = NULL, *path = NULL;
    BTE_SCOPED_SNAPSHOT snapshot = {0};
    BTE_SCOPED_OUTPUT output = {0};
    BTE_TRY(bte_take_snapshot(&snapshot, solution, err));
    BTE_TRY(bte_format(&frames, err, "%s/" BTE_FRAME_FOLDER, folder));
    if (!bte_make_folder(frames))
        return BTE_FAIL(err, "%s: cannot write: %s", frames, strerror(errno));
    BTE_TRY(bte_format(&path, err, "%s/" BTE_FRAME_NAME, folder, frame));
    BTE_TRY(bte_output_open(&output, path, err));
    bte_write_vtu(&snapshot, output.stream);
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
