/* Linear interpolation between scattered points. */
#ifndef BTE_MESH_POINTS_INTERPOLATE_H
#define BTE_MESH_POINTS_INTERPOLATE_H

#include "mesh/points/tree.h"

/* A weighted mean of at most four data: within their hull, the corners of the Delaunay simplex around
 * `position`; outside it, some of the nearest. The data may lie on a line or a
 * surface. Safe in several threads. */
double bte_interpolate(const struct bte_tree *tree, const double position[3]);

/* The bounds of those data. */
void bte_interpolation_support(const struct bte_tree *tree, const double position[3], double lower[3],
                               double upper[3]);

#endif
