/* Where a checkpoint's named arrays lie in its file. */
#ifndef BTE_SOLVER_OUTPUT_CHECKPOINT_DIRECTORY_H
#define BTE_SOLVER_OUTPUT_CHECKPOINT_DIRECTORY_H

#include <stddef.h>
#include <stdio.h>

#include "base/error.h"

enum { BTE_ARRAY_NAME_SIZE = 32 };

/* Extents of one name follow each other in the list, and make one array. */
struct bte_extent {
    char name[BTE_ARRAY_NAME_SIZE];
    size_t offset; /* bytes */
    size_t count;  /* doubles */
};

struct bte_directory {
    int count;
    struct bte_extent *extents; /* the owner frees them */
};

/* The part of a file that holds arrays, from the next one on. Offsets are in bytes. */
struct bte_array_region {
    FILE *stream;
    const char *path;
    size_t offset, end;
};

/* Whether this many doubles are left in it. The count may be any number that a damaged file holds. */
bool bte_region_holds(const struct bte_array_region *region, double count);

/* Lists the region's next doubles under a name, and moves past them. Rejects more than it holds. */
int bte_add_extent(struct bte_directory *directory, struct bte_array_region *region, const char *name,
                   double count, struct bte_error *err);

/* Lists arrays that each follow a line with their name and count. */
int bte_list_arrays(struct bte_directory *directory, struct bte_array_region *region, struct bte_error *err);

/* Returns the array's first extent, or NULL, and its whole count. */
const struct bte_extent *bte_find_array(const struct bte_directory *directory, const char *name,
                                        size_t *count);

#endif
