/* Finds the cells that hold given points. */
#ifndef BTE_MESH_LOCATE_H
#define BTE_MESH_LOCATE_H

#include "mesh/mesh.h"

struct bte_location {
    int32_t point, cell;
    double value[BTE_MAX_VERTICES]; /* of each basis function there */
};

/* Lists a point once for each cell that holds it, but for rounding; by point, and then by cell. The list
 * starts empty, and the caller frees it. Points are in metres. */
int bte_mesh_locate(const struct bte_mesh *mesh, double (*points)[3], int32_t n_points,
                    struct bte_location **locations, int32_t *n_locations, struct bte_error *err);

#endif
