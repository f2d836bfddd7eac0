#include "solver/output/folder/inventory.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/output.h"
#include "solver/output/checkpoint/file.h"
#include "solver/output/files/tables.h"

/* Both are patterns of fnmatch. A name that users might choose too is ours only if the file starts as ours
 * do. */
struct kind {
    const char *name, *start;
};

#define ANY_FORMAT ".@(png|pdf|svg)"

static const struct kind summary = {"summary.json", "{*\"format\": *\"version\": *\"converged\": *"};
static const struct kind results[] = {{"@(fields.vtu|" BTE_SERIES_NAME "|" BTE_CHECKPOINT_NAME ")", NULL},
                                      {"convergence.csv", "sweep,residual,*"},
                                      {"probes.csv", "time@(\n0\n|,*_energy)*"},
                                      {"tasks.csv", "rank,task,kind,*"},
                                      {"tasks.dot", "digraph rank_*"}};
static const struct kind frames = {"[0-9][0-9][0-9][0-9][0-9]+([0-9]).vtu", NULL};
static const struct kind pictures = {
    "@(temperature?(-[1-9]*([0-9]))|profiles|convergence|probes|free-paths|heat-flux)" ANY_FORMAT, NULL};
static const struct kind values_table = {"study.csv", "*,converged,sweeps*"};
static const struct kind errors_table = {"errors.csv", "quantity,given,finer_angles,*"};

struct search {
    struct bte_inventory *found;
    int n_traced_ranks;
    struct bte_error *err;
};

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH | FNM_PERIOD) == 0;
}

static bool holds(const char *folder, struct kind kind)
{
    char path[PATH_MAX];
    struct stat about;
    if (!bte_join(path, folder, kind.name) || stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return false;
    if (!kind.start)
        return true;
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    char start[4096];
    start[fread(start, 1, sizeof start - 1, file)] = '\0';
    fclose(file);
    return fnmatch(kind.start, start, FNM_EXTMATCH) == 0;
}

static int add_path(struct bte_paths *paths, const char *folder, const char *name, struct bte_error *err)
{
    BTE_APPEND(paths->items, paths->count, NULL, err);
    return bte_format(&paths->items[paths->count - 1], err, "%s/%s", folder, name);
}

/* Unless `finished` is set, it takes only drafts. */
static int add_kind(const struct search *s, const char *folder, struct kind kind, bool finished)
{
    char drafts[NAME_MAX];
    snprintf(drafts, sizeof drafts, BTE_DRAFT_PATTERN, kind.name);
    DIR *listing = opendir(folder);
    if (!listing)
        return BTE_OK;
    int status = BTE_OK;
    for (const struct dirent *entry; status == BTE_OK && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (name[0] == '.' && matches(drafts, name))
            status = add_path(&s->found->drafts, folder, name, s->err);
        else if (finished && matches(kind.name, name) && holds(folder, (struct kind){name, kind.start}))
            status = add_path(&s->found->files, folder, name, s->err);
    }
    closedir(listing);
    return status;
}

static int add_folder_of(const struct search *s, const char *parent, const char *name, struct kind kind,
                         bool finished)
{
    char folder[PATH_MAX];
    if (!bte_join(folder, parent, name) || !bte_is_folder(folder))
        return BTE_OK;
    const int n_before = s->found->files.count + s->found->drafts.count;
    BTE_TRY(add_kind(s, folder, kind, finished));
    const bool is_ours = s->found->files.count + s->found->drafts.count > n_before;
    return is_ours ? add_path(&s->found->folders, parent, name, s->err) : BTE_OK;
}

static int add_starpu_traces(const struct search *s, const char *folder, bool finished)
{
    const struct kind traces = {"@(prof_file_*|*.trace|*.rec|*.dot|*.data|*.csv|*.html)", NULL};
    for (int rank = s->n_traced_ranks;; rank++) {
        char name[32], path[PATH_MAX];
        snprintf(name, sizeof name, "starpu/rank-%d", rank);
        if (!bte_join(path, folder, name) || !bte_is_folder(path))
            return rank > s->n_traced_ranks ? add_path(&s->found->folders, folder, "starpu", s->err) : BTE_OK;
        BTE_TRY(add_folder_of(s, folder, name, traces, finished));
    }
}

/* Pictures and a comparison come after a run's results, so without any they are the user's own. */
static int add_run(const struct search *s, const char *folder, bool finished, bool may_compare)
{
    const int n_before = s->found->files.count;
    BTE_TRY(add_kind(s, folder, summary, finished));
    const bool has_results =
        s->found->files.count > n_before || holds(folder, (struct kind){"fields.vtu", NULL});
    char comparison[PATH_MAX];
    BTE_TRY(add_folder_of(s, folder, BTE_PICTURE_FOLDER, pictures, finished && has_results));
    if (may_compare && bte_join(comparison, folder, "fourier") && bte_is_folder(comparison)) {
        BTE_TRY(add_run(s, comparison, has_results, false));
        BTE_TRY(add_path(&s->found->folders, folder, "fourier", s->err));
    }
    BTE_TRY(add_folder_of(s, folder, BTE_FRAME_FOLDER, frames, finished));
    for (int k = 0; k < BTE_COUNT(results); k++)
        BTE_TRY(add_kind(s, folder, results[k], finished));
    return add_starpu_traces(s, folder, finished);
}

static int count_rows(const char *folder)
{
    char path[PATH_MAX];
    FILE *file =
        holds(folder, values_table) && bte_join(path, folder, values_table.name) ? fopen(path, "r") : NULL;
    if (!file)
        return 0;
    int n_lines = 0;
    for (int c; (c = getc(file)) != EOF;)
        n_lines += c == '\n';
    fclose(file);
    return n_lines - 1;
}

static int add_study_run(const struct search *s, const char *study, const char *name, bool finished,
                         bool *exists)
{
    char folder[PATH_MAX];
    *exists = bte_join(folder, study, name) && bte_is_folder(folder);
    if (!*exists)
        return BTE_OK;
    BTE_TRY(add_run(s, folder, finished, true));
    return add_path(&s->found->folders, study, name, s->err);
}

/* The numbered runs go as far as the table does, and on to the first gap. */
static int add_study(const struct search *s, const char *folder)
{
    static const char *const refinements[] = {"given", "finer_angles", "finer_mesh"};
    const struct kind mark = {BTE_STUDY_MARK_NAME, NULL};
    const struct kind tables[] = {values_table, errors_table, mark};
    const bool is_study = bte_holds_table(folder) || holds(folder, mark);

    /* One whose table has been set aside has only drafts left. */
    BTE_SCOPED_INVENTORY aside = {0};
    for (int t = 0; t < BTE_COUNT(tables); t++)
        BTE_TRY(add_kind(&(struct search){&aside, 0, s->err}, folder, tables[t], false));
    if (!is_study && aside.drafts.count == 0)
        return BTE_OK;

    bool exists = true;
    for (int run = 1, n_rows = count_rows(folder); exists || run <= n_rows; run++) {
        char name[16];
        snprintf(name, sizeof name, "%d", run);
        BTE_TRY(add_study_run(s, folder, name, is_study, &exists));
    }
    for (int r = 0; r < BTE_COUNT(refinements); r++)
        BTE_TRY(add_study_run(s, folder, refinements[r], is_study, &exists));
    BTE_TRY(add_kind(s, folder, (struct kind){"study" ANY_FORMAT, NULL}, is_study));
    for (int t = 0; t < BTE_COUNT(tables); t++)
        BTE_TRY(add_kind(s, folder, tables[t], true));
    return BTE_OK;
}

/* What shows a file to be ours comes after it, so that a removal which is cut short can be taken up again. */
int bte_take_inventory(struct bte_inventory *inventory, const char *folder, int n_traced_ranks,
                       struct bte_error *err)
{
    const struct search search = {inventory, n_traced_ranks, err};
    BTE_TRY(add_run(&search, folder, true, true));
    BTE_TRY(add_study(&search, folder));
    return add_kind(&search, folder, (struct kind){BTE_CASE_RECORD_NAME, NULL}, true);
}

static void free_paths(struct bte_paths *paths)
{
    for (int p = 0; p < paths->count; p++)
        free(paths->items[p]);
    free(paths->items);
}

void bte_inventory_free(struct bte_inventory *inventory)
{
    free_paths(&inventory->files);
    free_paths(&inventory->drafts);
    free_paths(&inventory->folders);
    *inventory = (struct bte_inventory){0};
}

bool bte_holds_table(const char *folder)
{
    return holds(folder, values_table) || holds(folder, errors_table);
}
