/* The order in which a direction visits the cells: each after those that flow into it. */
#ifndef BTE_MESH_UPWIND_H
#define BTE_MESH_UPWIND_H

#include "mesh/mesh.h"

/* Sets of a cell's faces, with bit f for face f. Faces that are not open are in none. */
struct bte_upwind_faces {
    uint8_t in, out; /* shared with an earlier cell, and with a later one */
    uint8_t cut;     /* inflow faces that were taken out of `in` to break a cycle */
};

struct bte_upwind {
    int32_t n_cells, n_levels, n_cuts;
    int32_t *cells;                 /* in their order */
    int32_t *level_start;           /* [n_levels + 1] places in `cells`; no two of a level touch */
    struct bte_upwind_faces *faces; /* [cell] */
};

/* Wide levels keep a GPU's threads busy. Depth first, each cell is a level of its own, and follows a
 * neighbour that is still in a core's cache. Both cut the same faces. */
enum bte_walk { BTE_IN_WIDE_LEVELS, BTE_DEPTH_FIRST };

enum { BTE_NOT_VISITED = 1 << 7 };

/* `open_faces` is [cell]: the set of its inner faces that a sweep may cross, alike from both sides; or
 * BTE_NOT_VISITED, to leave the cell out. Free the order also after a failure. */
int bte_upwind_order(const struct bte_mesh *mesh, const uint8_t *open_faces, const double direction[3],
                     enum bte_walk walk, struct bte_upwind *order, struct bte_error *err);
void bte_upwind_free(struct bte_upwind *order);

#endif
