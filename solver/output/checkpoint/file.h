/* checkpoint.bin as a container: a header in JSON, arrays of doubles, and a checksum. docs/checkpoints.md has
 * the format. Only the first rank touches the file. Calls are collective unless they say otherwise. */
#ifndef BTE_SOLVER_OUTPUT_CHECKPOINT_FILE_H
#define BTE_SOLVER_OUTPUT_CHECKPOINT_FILE_H

#include <jansson.h>

#include "base/output.h"
#include "comm/ranks.h"

#define BTE_CHECKPOINT_NAME "checkpoint.bin"

struct bte_checkpoint {
    const struct bte_ranks *ranks;
    bool writes;
    char *path;
    json_t *header;           /* on every rank, when reading */
    struct bte_output output; /* when writing */
    FILE *stream;             /* NULL but on the first rank */
    size_t size;              /* in bytes, when reading */
    unsigned long checksum;
    int failure; /* the first errno of a transfer */
};

/* Closes a zero-initialised local on every way out of its scope. */
#define BTE_SCOPED_CHECKPOINT __attribute__((cleanup(bte_checkpoint_close))) struct bte_checkpoint

/* The folder's earlier checkpoint stays whole until this one is finished. */
int bte_checkpoint_create(struct bte_checkpoint *file, const struct bte_ranks *ranks, const char *folder,
                          const json_t *header, struct bte_error *err);

/* Verifies all of it first. */
int bte_checkpoint_open(struct bte_checkpoint *file, const struct bte_ranks *ranks, const char *folder,
                        struct bte_error *err);

/* When reading, refuses a number of values from the header that the file is too small for. */
int bte_checkpoint_check_count(const struct bte_checkpoint *file, double count, struct bte_error *err);

/* Writes the first rank's values, or reads them into every rank's. A failure shows when the file is finished.
 */
void bte_checkpoint_transfer(struct bte_checkpoint *file, double *values, size_t count);

int bte_checkpoint_finish(struct bte_checkpoint *file, struct bte_error *err);

/* Neither of these is collective. The second reads only the header, without verifying it. */
void bte_checkpoint_close(struct bte_checkpoint *file);
int bte_checkpoint_peek(struct bte_checkpoint *file, const char *folder, struct bte_error *err);

#endif
