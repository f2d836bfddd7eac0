/* A k-d tree over scattered points. */
#ifndef BTE_MESH_POINTS_TREE_H
#define BTE_MESH_POINTS_TREE_H

#include <stdint.h>

#include "base/error.h"

struct bte_datum {
    double position[3], value;
};

struct bte_tree_node {
    double lower[3], upper[3]; /* the bounds of its data */
    int axis;                  /* along which they are halved */
};

/* Node 1 holds all the data, and nodes 2 n and 2 n + 1 each hold half of node n's. */
struct bte_tree {
    int32_t n_data;
    const struct bte_datum *data; /* borrowed */
    struct bte_tree_node *nodes;  /* the caller frees them, also after a failure */
};

/* The offsets u from some point for which u . (u - 2 centre) < level. Unlike a radius, that keeps its
 * digits for a large ball whose surface passes close to the point. */
struct bte_ball {
    double centre[3], level;
};

/* Reorders the data, of which there must be some. */
int bte_tree_init(struct bte_tree *tree, struct bte_datum *data, int32_t n_data, struct bte_error *err);

/* The datum nearest to `position` among those whose offset from it lies in the ball; NULL if none does. */
const struct bte_datum *bte_tree_nearest(const struct bte_tree *tree, const double position[3],
                                         const struct bte_ball *ball);

/* Calls the visitor with each datum in a box, its faces included. */
typedef void bte_datum_visitor(void *context, const struct bte_datum *datum);
void bte_tree_visit_box(const struct bte_tree *tree, const double lower[3], const double upper[3],
                        bte_datum_visitor *visitor, void *context);

/* The diagonal of the leaf that holds a datum: a few times the spacing of the data there. */
double bte_tree_leaf_size(const struct bte_tree *tree, const struct bte_datum *datum);

#endif
