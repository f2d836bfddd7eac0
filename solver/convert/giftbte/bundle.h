/* Files that are put together in memory, so that a folder gets all of them or none. */
#ifndef BTE_SOLVER_CONVERT_GIFTBTE_BUNDLE_H
#define BTE_SOLVER_CONVERT_GIFTBTE_BUNDLE_H

#include <stdio.h>

#include "base/output.h"

struct bte_bundle_file {
    char *name;
    FILE *stream;
    char *bytes; /* what the stream held when it was last flushed */
    size_t size;
    struct bte_output output;
    struct bte_bundle_file *next;
};

struct bte_bundle {
    struct bte_bundle_file *files; /* in the order in which they were added */
};

/* Adds an empty file. Copies `name`. */
int bte_bundle_add(struct bte_bundle *bundle, const char *name, struct bte_bundle_file **file,
                   struct bte_error *err);

/* Unless `replace` is set, refuses a folder that has other contents under one of the names. */
int bte_bundle_write(struct bte_bundle *bundle, const char *folder, bool replace, struct bte_error *err);

void bte_bundle_free(struct bte_bundle *bundle);

#endif
