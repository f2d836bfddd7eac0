/* A bounding volume hierarchy: finds which of many boxes meet another. */
#ifndef BTE_MESH_BVH_H
#define BTE_MESH_BVH_H

#include <math.h>
#include <stdint.h>

#include "base/error.h"

struct bte_bounds {
    double lower[3], upper[3];
};

#define BTE_EMPTY_BOUNDS                                                                                     \
    ((struct bte_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline void bte_bounds_include(struct bte_bounds *bounds, const double point[3])
{
    for (int k = 0; k < 3; k++) {
        bounds->lower[k] = point[k] < bounds->lower[k] ? point[k] : bounds->lower[k];
        bounds->upper[k] = point[k] > bounds->upper[k] ? point[k] : bounds->upper[k];
    }
}

struct bte_bvh {
    int32_t n_nodes;
    struct bte_bvh_node *nodes;
};

/* Frees a zero-initialised local on every way out of its scope. */
#define BTE_SCOPED_BVH __attribute__((cleanup(bte_bvh_free))) struct bte_bvh

int bte_bvh_init(struct bte_bvh *bvh, const struct bte_bounds *boxes, int32_t n_boxes, struct bte_error *err);
void bte_bvh_free(struct bte_bvh *bvh);

/* The index of the next box that meets `bounds`, or -1 after the last. *cursor starts at 0. */
int32_t bte_bvh_next(const struct bte_bvh *bvh, const struct bte_bounds *bounds, int32_t *cursor);

#endif
