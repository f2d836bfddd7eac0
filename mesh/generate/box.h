/* The built-in mesh: a box from the origin, with boundaries xmin, xmax, ymin, ... and the region domain. */
#ifndef BTE_MESH_GENERATE_BOX_H
#define BTE_MESH_GENERATE_BOX_H

#include "mesh/raw.h"

struct bte_box {
    int dimension;
    double size[3];
    int cells[3];
    bool simplices; /* cut each square into two triangles, and each cube into six tetrahedra */
};

/* A double, so that a box too large to build can still be counted. */
double bte_box_n_cells(const struct bte_box *box);

int bte_generate_box(const struct bte_box *box, struct bte_raw_mesh *raw, struct bte_error *err);

#endif
