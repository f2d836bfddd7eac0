#include "solver/run/replacing.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/memory.h"
#include "solver/output/checkpoint/compatibility.h"

static int check_unfinished(const struct bte_run *run)
{
    const double worth_keeping = 60; /* seconds of work */
    BTE_SCOPED_CHECKPOINT earlier = {0};
    if (bte_checkpoint_peek(&earlier, run->folder, &(struct bte_error){0}) != BTE_OK ||
        !json_object_get(earlier.header, "state") ||
        json_is_true(json_object_get(earlier.header, "complete")) ||
        bte_compare(earlier.header, run->identity).compatibility != BTE_SAME_CASE)
        return BTE_OK;
    const struct bte_place place = {earlier.path, 0};
    const json_t *seconds = json_object_get(earlier.header, "seconds");
    if (!seconds || json_number_value(seconds) >= worth_keeping)
        return BTE_REJECT(run->err, place,
                          "this holds an unfinished run of the same case; --resume continues it. To start "
                          "afresh, remove the file or choose another folder");
    bte_notify(&run->listener, place,
               "this run will replace the checkpoint of an unfinished one; --resume would continue that");
    return BTE_OK;
}

static int check_start_survives(const struct bte_run *run, const struct bte_claim *outer)
{
    const struct bte_case *spec = run->solver->model->spec;
    bool is_lost = bte_is_transient(spec) && bte_is_same_file(spec->start.folder, outer->folder);
    if (outer->stage == BTE_UNTOUCHED)
        BTE_TRY(bte_claim_covers(outer, spec->start.folder, &is_lost, run->err));
    if (is_lost)
        return BTE_REJECT(run->err, spec->start.name.place,
                          "several runs cannot start from %s, since the first replaces it; choose another "
                          "folder for their results",
                          spec->start.folder);
    return BTE_OK;
}

bool bte_may_replace_start(const struct bte_run *run)
{
    const char *start = run->solver->model->spec->start.folder;
    bool replaces = false;
    return start && run->claim && bte_rank(bte_run_ranks(run)) == 0 &&
           (bte_claim_covers(run->claim, start, &replaces, &(struct bte_error){0}) != BTE_OK || replaces);
}

int bte_check_succession(const struct bte_run *run, bool *replaces_start)
{
    const struct bte_case *spec = run->solver->model->spec;
    const struct bte_claim *claim = run->claim;
    *replaces_start = false;
    if (spec->start.folder && claim->outer)
        BTE_TRY(check_start_survives(run, claim->outer));
    if (spec->start.folder)
        BTE_TRY(bte_claim_covers(claim, spec->start.folder, replaces_start, run->err));
    const bool is_deliberate = *replaces_start || claim->outer || claim->stage != BTE_UNTOUCHED;
    return is_deliberate ? BTE_OK : check_unfinished(run);
}

/* From the working folder if it lies in there, so that the two can move together. */
static int name_case_file(const char *path, char **name, struct bte_error *err)
{
    BTE_SCOPED char *whole = realpath(path, NULL), *here = realpath(".", NULL);
    if (!whole || !here)
        return BTE_REJECT(err, ((struct bte_place){path, 0}), "cannot find the case file: %s",
                          strerror(errno));
    const size_t length = strlen(here);
    const bool is_within = strncmp(whole, here, length) == 0 && whole[length] == '/';
    return bte_format(name, err, "%s", is_within ? whole + length + 1 : whole);
}

/* The name is left empty if the folder has no record. */
static void read_case_file(const char *folder, char name[PATH_MAX])
{
    char path[PATH_MAX];
    FILE *record = bte_join(path, folder, BTE_CASE_RECORD_NAME) ? fopen(path, "r") : NULL;
    name[record ? fread(name, 1, PATH_MAX - 1, record) : 0] = '\0';
    if (record)
        fclose(record);
}

/* The checkpoint's fingerprint sees into the files that the case names. */
static bool holds_case(const char *folder, const char *run, const json_t *identity)
{
    char path[PATH_MAX], summary_path[PATH_MAX];
    BTE_SCOPED_CHECKPOINT file = {0};
    if (!bte_join(path, folder, run) || !bte_join(summary_path, path, "summary.json") ||
        bte_checkpoint_peek(&file, path, &(struct bte_error){0}) != BTE_OK)
        return false;
    json_t *summary = json_load_file(summary_path, 0, NULL);
    const bool is_same = bte_compare(file.header, identity).compatibility == BTE_SAME_CASE &&
                         json_equal(json_object_get(summary ? summary : file.header, "case"),
                                    json_object_get(identity, "case"));
    json_decref(summary);
    return is_same;
}

/* Where no case file that exists is on record, only the very same case counts as the same file. */
static int check_case_file(const char *folder, const struct bte_model *model, const char *name,
                           struct bte_error *err)
{
    const struct bte_place place = {folder, 0};
    BTE_SCOPED_INVENTORY earlier = {0};
    char recorded[PATH_MAX];
    read_case_file(folder, recorded);
    BTE_TRY(bte_take_inventory(&earlier, folder, 0, err));
    const bool has_results = earlier.files.count > (*recorded ? 1 : 0);
    if (!has_results || strcmp(recorded, name) == 0)
        return BTE_OK;
    if (access(recorded, F_OK) != 0) {
        json_t *identity = bte_identify(model);
        const bool is_same = holds_case(folder, ".", identity) || holds_case(folder, "1", identity) ||
                             holds_case(folder, "given", identity);
        json_decref(identity);
        if (is_same)
            return BTE_OK;
    }
    return BTE_REJECT(err, place, "this holds %s%s; name another folder with -o, or replace them with -o %s",
                      *recorded ? "the results of " : "results that may be another case file's", recorded,
                      folder);
}

int bte_reserve_folder(struct bte_claim *claim, const struct bte_model *model, bool replace,
                       struct bte_error *err)
{
    BTE_SCOPED char *name = NULL;
    BTE_TRY(name_case_file(model->spec->file, &name, err));
    if (!replace)
        BTE_TRY(check_case_file(claim->folder, model, name, err));
    BTE_SWAP(claim->case_file, name);
    return BTE_OK;
}
