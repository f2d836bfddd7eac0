/* A folder holds one run. A new run locks it, and sets the earlier one's files aside as drafts before it
 * writes any of its own. They are removed when it commits, and put back if it fails before that.
 *
 * Every rank may name a claim and release it. All other calls are for the first rank. */
#ifndef BTE_SOLVER_OUTPUT_FOLDER_CLAIM_H
#define BTE_SOLVER_OUTPUT_FOLDER_CLAIM_H

#include "base/lock.h"
#include "solver/output/folder/inventory.h"

enum bte_claim_stage { BTE_UNTOUCHED, BTE_SET_ASIDE, BTE_COMMITTED };

/* Starts as zeros. */
struct bte_claim {
    char *folder;
    struct bte_claim *outer; /* that of the study or run which this is a part of, or NULL */
    char *case_file;         /* for a default folder's record, or NULL; owned */
    int n_traced_ranks;      /* whose traces StarPU itself is writing there */

    struct bte_lock lock;
    enum bte_claim_stage stage;
    long serial;                  /* of the run that it was last set aside for; from 1 */
    struct bte_inventory earlier; /* what is set aside */
};

/* Releases what it had before. With an `outer` claim, `folder` is within that one's. */
int bte_claim_name(struct bte_claim *claim, struct bte_claim *outer, const char *folder,
                   struct bte_error *err);

/* Creates the folder, and refuses one that another run holds. It changes none of its results. */
int bte_claim_lock(struct bte_claim *claim, struct bte_error *err);

/* For a new run. The first part of a study does the same to the whole study. */
int bte_claim_set_aside(struct bte_claim *claim, struct bte_error *err);

/* For a run that goes on: only its drafts and its pictures are out of date. */
int bte_claim_continue(struct bte_claim *claim, struct bte_error *err);

/* Neither does anything unless files are set aside. */
void bte_claim_commit(struct bte_claim *claim);
void bte_claim_roll_back(struct bte_claim *claim);

/* Commits and unlocks, and leaves zeros. */
void bte_claim_release(struct bte_claim *claim);

/* Whether a new run would remove the checkpoint that is in `start`. */
int bte_claim_covers(const struct bte_claim *claim, const char *start, bool *covers, struct bte_error *err);

/* Tells the files that one solve has left in a folder from those of any other. */
struct bte_stamp {
    struct bte_file_stamp {
        long long inode, size, seconds, nanoseconds;
    } checkpoint, series;
    long serial; /* since a steady solve without checkpoints leaves neither */
};
struct bte_stamp bte_claim_stamp(const struct bte_claim *claim);

/* Whether the folder still holds the solve that left this stamp, and nothing else. */
bool bte_claim_holds(const struct bte_claim *claim, const struct bte_stamp *stamp);

#endif
