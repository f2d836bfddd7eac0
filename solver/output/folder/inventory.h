/* Which of a folder's files a run or a study has written. All others are the user's. */
#ifndef BTE_SOLVER_OUTPUT_FOLDER_INVENTORY_H
#define BTE_SOLVER_OUTPUT_FOLDER_INVENTORY_H

#include "base/error.h"

#define BTE_PICTURE_FOLDER "pictures"
#define BTE_LOCK_NAME ".starbte.lock"
#define BTE_CASE_RECORD_NAME ".starbte.case" /* names the case file whose default folder this is */
#define BTE_STUDY_MARK_NAME ".starbte.study" /* of a study that has no table yet */

struct bte_paths {
    int count;
    char **items;
};

struct bte_inventory {
    struct bte_paths files;   /* within a run, the summary comes first */
    struct bte_paths drafts;  /* that killed runs have left */
    struct bte_paths folders; /* that runs make, the inner ones first */
};

/* Frees a zero-initialised local on every way out of its scope. */
#define BTE_SCOPED_INVENTORY __attribute__((cleanup(bte_inventory_free))) struct bte_inventory

/* It leaves out StarPU's own traces of the first `n_traced_ranks`, which are being written. */
int bte_take_inventory(struct bte_inventory *inventory, const char *folder, int n_traced_ranks,
                       struct bte_error *err);
void bte_inventory_free(struct bte_inventory *inventory);

/* Whether it has a study's table. */
bool bte_holds_table(const char *folder);

#endif
