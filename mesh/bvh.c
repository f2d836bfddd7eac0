#include "mesh/bvh.h"

#include "base/memory.h"

/* Nodes lie in depth-first order, so a search needs no stack. */
struct bte_bvh_node {
    struct bte_bounds bounds;
    int32_t box; /* of a leaf; otherwise -1 */
    int32_t end; /* the first node that is not below this one */
};

static double middle(const struct bte_bounds *bounds, int axis)
{
    return bounds->lower[axis] / 2 + bounds->upper[axis] / 2;
}

/* Halves the longest extent of the boxes' centres, and returns how many it has put first. */
static int32_t partition(const struct bte_bounds *boxes, int32_t *order, int32_t count)
{
    struct bte_bounds centres = BTE_EMPTY_BOUNDS;
    for (int32_t i = 0; i < count; i++) {
        const struct bte_bounds *box = &boxes[order[i]];
        bte_bounds_include(&centres, (double[]){middle(box, 0), middle(box, 1), middle(box, 2)});
    }
    int axis = 0;
    for (int k = 1; k < 3; k++)
        if (centres.upper[k] - centres.lower[k] > centres.upper[axis] - centres.lower[axis])
            axis = k;
    int32_t n_below = 0;
    for (int32_t i = 0; i < count; i++)
        if (middle(&boxes[order[i]], axis) < middle(&centres, axis)) {
            BTE_SWAP(order[i], order[n_below]);
            n_below++;
        }
    return n_below > 0 && n_below < count ? n_below : count / 2;
}

static const struct bte_bounds *add_node(struct bte_bvh *bvh, const struct bte_bounds *boxes, int32_t *order,
                                         int32_t count)
{
    struct bte_bvh_node *node = &bvh->nodes[bvh->n_nodes++];
    *node = (struct bte_bvh_node){.bounds = boxes[*order], .box = count == 1 ? *order : -1};
    if (count > 1) {
        const int32_t n_below = partition(boxes, order, count);
        node->bounds = *add_node(bvh, boxes, order, n_below);
        const struct bte_bounds *above = add_node(bvh, boxes, order + n_below, count - n_below);
        bte_bounds_include(&node->bounds, above->lower);
        bte_bounds_include(&node->bounds, above->upper);
    }
    node->end = bvh->n_nodes;
    return &node->bounds;
}

int bte_bvh_init(struct bte_bvh *bvh, const struct bte_bounds *boxes, int32_t n_boxes, struct bte_error *err)
{
    *bvh = (struct bte_bvh){0};
    BTE_SCOPED int32_t *order = NULL;
    BTE_ALLOCATE(order, n_boxes, err);
    BTE_ALLOCATE(bvh->nodes, 2 * (size_t)n_boxes, err);
    for (int32_t box = 0; box < n_boxes; box++)
        order[box] = box;
    if (n_boxes > 0)
        add_node(bvh, boxes, order, n_boxes);
    return BTE_OK;
}

void bte_bvh_free(struct bte_bvh *bvh)
{
    free(bvh->nodes);
}

static bool meet(const struct bte_bounds *a, const struct bte_bounds *b)
{
    bool met = true;
    for (int k = 0; k < 3; k++)
        met &= (a->lower[k] <= b->upper[k]) & (b->lower[k] <= a->upper[k]);
    return met;
}

int32_t bte_bvh_next(const struct bte_bvh *bvh, const struct bte_bounds *bounds, int32_t *cursor)
{
    for (int32_t at = *cursor; at < bvh->n_nodes;) {
        const struct bte_bvh_node *node = &bvh->nodes[at++];
        if (!meet(&node->bounds, bounds)) {
            at = node->end;
        } else if (node->box >= 0) {
            *cursor = at;
            return node->box;
        }
    }
    return -1;
}
