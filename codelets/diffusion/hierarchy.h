/* The levels of a multigrid cycle, as offsets into a pack. */
#ifndef BTE_CODELETS_DIFFUSION_HIERARCHY_H
#define BTE_CODELETS_DIFFUSION_HIERARCHY_H

#include "codelets/common/matrix.h"
#include "codelets/common/portable.h"

enum { BTE_MAX_LEVELS = 24 };

/* The last level has only a smoother, which is its inverse. */
struct bte_level {
    struct bte_packed_matrix matrix, smoother, restriction, prolongation;
};

struct bte_hierarchy {
    int n_levels;
    struct bte_level levels[BTE_MAX_LEVELS];
};

/* In doubles: a load, a solution and a residual on every level. */
BTE_INLINE size_t bte_cycle_scratch_size(const struct bte_hierarchy *hierarchy)
{
    size_t size = 0;
    for (int level = 0; level < hierarchy->n_levels; level++)
        size += 3 * (size_t)hierarchy->levels[level].smoother.n_rows;
    return size;
}

#endif
