/* checkpoint.bin as a container: a header in JSON, named arrays of doubles, and a checksum.
 * docs/checkpoints.md has the format. Only the first rank touches the file. Calls are collective unless they
 * say otherwise. */
#ifndef BTE_SOLVER_OUTPUT_CHECKPOINT_FILE_H
#define BTE_SOLVER_OUTPUT_CHECKPOINT_FILE_H

#include <jansson.h>

#include "base/output.h"
#include "comm/ranks.h"
#include "solver/output/checkpoint/migration.h"

#define BTE_CHECKPOINT_NAME "checkpoint.bin"

struct bte_checkpoint {
    const struct bte_ranks *ranks;
    bool writes;
    char *path;
    struct bte_output output; /* when writing */
    FILE *stream;             /* NULL but on the first rank */
    unsigned long checksum;
    int failure; /* the first errno of a transfer */

    /* When reading, on every rank. */
    json_t *header;
    struct bte_directory directory;
    const struct bte_extent *extent; /* that the next value is in */
    size_t n_read;                   /* of its values */
    bool had_gaps;                   /* for which this rank has taken equilibrium */
};

/* Closes a zero-initialised local on every way out of its scope. */
#define BTE_SCOPED_CHECKPOINT __attribute__((cleanup(bte_checkpoint_close))) struct bte_checkpoint

/* The folder's earlier checkpoint stays whole until this one is finished. */
int bte_checkpoint_create(struct bte_checkpoint *file, const struct bte_ranks *ranks, const char *folder,
                          const json_t *header, struct bte_error *err);

/* Verifies all of it first. */
int bte_checkpoint_open(struct bte_checkpoint *file, const struct bte_ranks *ranks, const char *folder,
                        struct bte_field_sizes sizes, struct bte_error *err);

/* An array is begun, and then transferred in any pieces. Reading refuses one of another count. The first
 * rank's values are written, and every rank's are read. A failure of the disk shows when the file is
 * finished. */
int bte_checkpoint_begin(struct bte_checkpoint *file, const char *name, size_t count, struct bte_error *err);
void bte_checkpoint_transfer(struct bte_checkpoint *file, double *values, size_t count);

/* Both at once. */
int bte_checkpoint_array(struct bte_checkpoint *file, const char *name, double *values, size_t count,
                         struct bte_error *err);

/* The count of an array of any length: `present` when writing, and otherwise the file's, or 0. Not
 * collective. */
size_t bte_checkpoint_count(const struct bte_checkpoint *file, const char *name, size_t present);

/* Such an array, which grows by BTE_APPEND. */
int bte_checkpoint_list(struct bte_checkpoint *file, const char *name, double **list, size_t *count,
                        struct bte_error *err);

int bte_checkpoint_finish(struct bte_checkpoint *file, struct bte_error *err);

/* Neither of these is collective. The second reads only the header, without verifying it. */
void bte_checkpoint_close(struct bte_checkpoint *file);
int bte_checkpoint_peek(struct bte_checkpoint *file, const char *folder, struct bte_error *err);

#endif
