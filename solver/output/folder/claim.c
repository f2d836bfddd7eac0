#include "solver/output/folder/claim.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/output.h"
#include "solver/output/checkpoint/file.h"
#include "solver/output/files/tables.h"

int bte_claim_name(struct bte_claim *claim, struct bte_claim *outer, const char *folder,
                   struct bte_error *err)
{
    bte_claim_release(claim);
    if (folder[0] == '\0')
        return BTE_REJECT(err, BTE_NOWHERE, "the folder for the results has no name");
    claim->outer = outer;
    return outer ? bte_format(&claim->folder, err, "%s/%s", outer->folder, folder)
                 : bte_format(&claim->folder, err, "%s", folder);
}

static int refuse(const char *folder, struct bte_error *err)
{
    const struct bte_place place = {folder, 0};
    if (errno == EWOULDBLOCK)
        return BTE_REJECT(err, place,
                          "another run is using this folder; wait for it, or choose another folder");
    return BTE_REJECT(err, place, "cannot write results here: %s", strerror(errno));
}

int bte_claim_lock(struct bte_claim *claim, struct bte_error *err)
{
    char path[PATH_MAX];
    const bool locked = bte_make_folder(claim->folder) && bte_join(path, claim->folder, BTE_LOCK_NAME) &&
                        bte_lock(&claim->lock, path);
    return locked ? BTE_OK : refuse(claim->folder, err);
}

/* A run may be going on in a folder within ours. The lock that a killed one has left is removed. */
static int check_idle(const struct bte_paths *folders, struct bte_error *err)
{
    for (int f = 0; f < folders->count; f++) {
        char path[PATH_MAX];
        struct bte_lock lock = {0};
        if (!bte_join(path, folders->items[f], BTE_LOCK_NAME) || access(path, F_OK) != 0)
            continue;
        if (!bte_lock(&lock, path))
            return refuse(folders->items[f], err);
        bte_unlock(&lock, path);
    }
    return BTE_OK;
}

/* The name of a raw mesh by process 0, which the next run removes if this one is killed. */
static const char *aside(const char *path, char hidden[PATH_MAX])
{
    const char *name = basename(path);
    snprintf(hidden, PATH_MAX, BTE_DRAFT_NAME, (int)(name - path), path, name, 0L);
    return hidden;
}

static void remove_files(const struct bte_paths *files)
{
    for (int f = 0; f < files->count; f++)
        unlink(files->items[f]);
}

static void remove_note(const char *folder, const char *name)
{
    char path[PATH_MAX];
    if (bte_join(path, folder, name))
        unlink(path);
}

static int write_note(const char *folder, const char *name, const char *text, struct bte_error *err)
{
    BTE_SCOPED char *path = NULL;
    BTE_SCOPED_OUTPUT output = {0};
    BTE_TRY(bte_format(&path, err, "%s/%s", folder, name));
    BTE_TRY(bte_output_open(&output, path, err));
    fputs(text, output.stream);
    BTE_TRY(bte_output_store(&output, err));
    return bte_output_rename(&output, err);
}

static int record_case_file(const struct bte_claim *claim, struct bte_error *err)
{
    return claim->case_file ? write_note(claim->folder, BTE_CASE_RECORD_NAME, claim->case_file, err) : BTE_OK;
}

static void put_back(const struct bte_paths *files, int count)
{
    char hidden[PATH_MAX];
    while (count-- > 0)
        (void)rename(aside(files->items[count], hidden), files->items[count]);
}

static int hide(const struct bte_paths *files, struct bte_error *err)
{
    char hidden[PATH_MAX];
    for (int f = 0; f < files->count; f++)
        if (rename(files->items[f], aside(files->items[f], hidden)) != 0 && errno != ENOENT) {
            const int status = BTE_FAIL(err, "%s: cannot remove this file of an earlier run: %s",
                                        files->items[f], strerror(errno));
            put_back(files, f);
            return status;
        }
    return BTE_OK;
}

int bte_claim_set_aside(struct bte_claim *claim, struct bte_error *err)
{
    static long n_runs;
    struct bte_claim *outer = claim->outer;
    BTE_SCOPED_INVENTORY earlier = {0};
    if (claim->stage == BTE_SET_ASIDE)
        bte_claim_commit(claim);
    if (outer && outer->stage == BTE_UNTOUCHED) {
        BTE_TRY(bte_claim_set_aside(outer, err));
        BTE_TRY(write_note(outer->folder, BTE_STUDY_MARK_NAME, "", err));
    }
    BTE_TRY(bte_claim_lock(claim, err));
    BTE_TRY(bte_take_inventory(&earlier, claim->folder, claim->n_traced_ranks, err));
    BTE_TRY(check_idle(&earlier.folders, err));
    if (!outer || outer->stage == BTE_COMMITTED) /* or they are what that has just set aside */
        remove_files(&earlier.drafts);
    BTE_TRY(hide(&earlier.files, err));
    BTE_SWAP(claim->earlier, earlier);
    claim->stage = BTE_SET_ASIDE;
    claim->serial = ++n_runs;
    return record_case_file(claim, err);
}

int bte_claim_continue(struct bte_claim *claim, struct bte_error *err)
{
    BTE_SCOPED_INVENTORY own = {0};
    bte_claim_commit(claim);
    BTE_TRY(bte_take_inventory(&own, claim->folder, claim->n_traced_ranks, err));
    BTE_TRY(check_idle(&own.folders, err));
    remove_files(&own.drafts);
    const char pictures[] = "/" BTE_PICTURE_FOLDER "/";
    for (int f = 0; f < own.files.count; f++)
        if (strncmp(own.files.items[f] + strlen(claim->folder), pictures, strlen(pictures)) == 0)
            unlink(own.files.items[f]);
    claim->stage = BTE_COMMITTED;
    return record_case_file(claim, err);
}

void bte_claim_commit(struct bte_claim *claim)
{
    char hidden[PATH_MAX];
    for (; claim && claim->stage == BTE_SET_ASIDE; claim = claim->outer) {
        for (int f = 0; f < claim->earlier.files.count; f++)
            unlink(aside(claim->earlier.files.items[f], hidden));
        for (int f = 0; f < claim->earlier.folders.count; f++)
            rmdir(claim->earlier.folders.items[f]); /* unless it has other files */
        bte_inventory_free(&claim->earlier);
        claim->stage = BTE_COMMITTED;
    }
}

void bte_claim_roll_back(struct bte_claim *claim)
{
    for (; claim; claim = claim->outer) {
        if (claim->stage != BTE_SET_ASIDE)
            continue;
        BTE_SCOPED_INVENTORY own = {0};
        remove_note(claim->folder, BTE_STUDY_MARK_NAME);
        (void)bte_take_inventory(&own, claim->folder, claim->n_traced_ranks, &(struct bte_error){0});
        remove_files(&own.files);
        put_back(&claim->earlier.files, claim->earlier.files.count);
        bte_inventory_free(&claim->earlier);
        claim->stage = BTE_UNTOUCHED;
        claim->serial = 0;
    }
}

void bte_claim_release(struct bte_claim *claim)
{
    char path[PATH_MAX];
    bte_claim_commit(claim);
    if (claim->stage == BTE_COMMITTED && bte_holds_table(claim->folder))
        remove_note(claim->folder, BTE_STUDY_MARK_NAME);
    if (claim->folder && bte_join(path, claim->folder, BTE_LOCK_NAME))
        bte_unlock(&claim->lock, path);
    free(claim->folder);
    free(claim->case_file);
    *claim = (struct bte_claim){0};
}

int bte_claim_covers(const struct bte_claim *claim, const char *start, bool *covers, struct bte_error *err)
{
    BTE_SCOPED_INVENTORY earlier = {0};
    BTE_SCOPED char *checkpoint = NULL;
    BTE_TRY(bte_format(&checkpoint, err, "%s/" BTE_CHECKPOINT_NAME, start));
    BTE_TRY(bte_take_inventory(&earlier, claim->folder, claim->n_traced_ranks, err));
    *covers = false;
    for (int f = 0; f < earlier.files.count; f++)
        *covers |= bte_is_same_file(earlier.files.items[f], checkpoint);
    return BTE_OK;
}

static struct bte_file_stamp stamp_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    struct stat about;
    if (!bte_join(path, folder, name) || stat(path, &about) != 0)
        return (struct bte_file_stamp){0};
    return (struct bte_file_stamp){(long long)about.st_ino, about.st_size, about.st_mtim.tv_sec,
                                   about.st_mtim.tv_nsec};
}

struct bte_stamp bte_claim_stamp(const struct bte_claim *claim)
{
    return (struct bte_stamp){stamp_file(claim->folder, BTE_CHECKPOINT_NAME),
                              stamp_file(claim->folder, BTE_SERIES_NAME), claim->serial};
}

bool bte_claim_holds(const struct bte_claim *claim, const struct bte_stamp *stamp)
{
    const struct bte_stamp now = bte_claim_stamp(claim);
    if (now.checkpoint.size == 0 && now.series.size == 0)
        return now.serial > 0 && now.serial == stamp->serial;
    return memcmp(&now.checkpoint, &stamp->checkpoint, sizeof now.checkpoint) == 0 &&
           memcmp(&now.series, &stamp->series, sizeof now.series) == 0;
}
