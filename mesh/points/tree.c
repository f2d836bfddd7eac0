#include "mesh/points/tree.h"

#include <math.h>

#include "base/memory.h"
#include "mesh/vector3.h"

enum { LEAF_SIZE = 24 };

/* Hoare's selection: puts at `rank` the datum that belongs there, with none that is greater before it. */
static void select_rank(struct bte_datum *data, int32_t count, int32_t rank, int axis)
{
    for (int32_t first = 0, last = count - 1; first < last;) {
        const double pivot = data[rank].position[axis];
        int32_t low = first, high = last;
        while (low <= high) {
            while (data[low].position[axis] < pivot)
                low++;
            while (data[high].position[axis] > pivot)
                high--;
            if (low <= high) {
                const struct bte_datum moved = data[low];
                data[low++] = data[high];
                data[high--] = moved;
            }
        }
        first = high < rank ? low : first;
        last = low > rank ? high : last;
    }
}

static void split(struct bte_tree *tree, int32_t node, struct bte_datum *data, int32_t count)
{
    struct bte_tree_node *box = &tree->nodes[node];
    *box = (struct bte_tree_node){.lower = {INFINITY, INFINITY, INFINITY},
                                  .upper = {-INFINITY, -INFINITY, -INFINITY}};
    for (const struct bte_datum *datum = data; datum < data + count; datum++)
        for (int k = 0; k < 3; k++) {
            box->lower[k] = BTE_MIN(box->lower[k], datum->position[k]);
            box->upper[k] = BTE_MAX(box->upper[k], datum->position[k]);
        }
    if (count <= LEAF_SIZE)
        return;

    for (int k = 1; k < 3; k++)
        if (box->upper[k] - box->lower[k] > box->upper[box->axis] - box->lower[box->axis])
            box->axis = k;
    const int32_t half = count / 2;
    select_rank(data, count, half, box->axis);
    split(tree, 2 * node, data, half);
    split(tree, 2 * node + 1, data + half, count - half);
}

int bte_tree_init(struct bte_tree *tree, struct bte_datum *data, int32_t n_data, struct bte_error *err)
{
    *tree = (struct bte_tree){.n_data = n_data, .data = data};
    size_t n_nodes = 2;
    for (int32_t count = n_data; count > LEAF_SIZE; count -= count / 2)
        n_nodes *= 2;
    BTE_ALLOCATE(tree->nodes, n_nodes, err);
    split(tree, 1, data, n_data);
    return BTE_OK;
}

struct search {
    const struct bte_tree_node *nodes;
    const double *position;
    const struct bte_ball *ball;
    const struct bte_datum *nearest;
    double least; /* its squared distance */
};

static double clamp(double x, double lower, double upper)
{
    x = BTE_MAX(x, lower);
    return BTE_MIN(x, upper);
}

static bool may_hold_nearer(const struct search *s, const struct bte_tree_node *box)
{
    double distance = 0, power = 0;
    for (int k = 0; k < 3; k++) {
        const double at = s->position[k], centre = s->ball->centre[k];
        const double closest = clamp(at, box->lower[k], box->upper[k]) - at;
        const double deepest = clamp(centre, box->lower[k] - at, box->upper[k] - at);
        distance += closest * closest;
        power += deepest * (deepest - 2 * centre);
    }
    return (distance < s->least) & (power < s->ball->level);
}

static void visit_leaf(struct search *s, const struct bte_datum *data, int32_t count)
{
    for (const struct bte_datum *datum = data; datum < data + count; datum++) {
        double distance = 0, towards = 0;
        for (int k = 0; k < 3; k++) {
            const double offset = datum->position[k] - s->position[k];
            distance += offset * offset;
            towards += offset * s->ball->centre[k];
        }
        if ((distance < s->least) & (distance - 2 * towards < s->ball->level)) {
            s->least = distance;
            s->nearest = datum;
        }
    }
}

static void visit(struct search *s, int32_t node, const struct bte_datum *data, int32_t count)
{
    if (!may_hold_nearer(s, &s->nodes[node]))
        return;
    if (count <= LEAF_SIZE) {
        visit_leaf(s, data, count);
        return;
    }
    const int axis = s->nodes[node].axis, near = s->position[axis] > s->nodes[2 * node].upper[axis];
    for (int turn = 0, half = near; turn < 2; turn++, half = !half)
        visit(s, 2 * node + half, data + half * (count / 2), (count + half) / 2);
}

const struct bte_datum *bte_tree_nearest(const struct bte_tree *tree, const double position[3],
                                         const struct bte_ball *ball)
{
    struct search s = {.nodes = tree->nodes, .position = position, .ball = ball, .least = INFINITY};
    visit(&s, 1, tree->data, tree->n_data);
    return s.nearest;
}

struct box_search {
    const struct bte_tree_node *nodes;
    const double *lower, *upper;
    bte_datum_visitor *visit;
    void *context;
};

static bool overlaps(const struct box_search *s, const double lower[3], const double upper[3])
{
    for (int k = 0; k < 3; k++)
        if (upper[k] < s->lower[k] || lower[k] > s->upper[k])
            return false;
    return true;
}

static void search_box(const struct box_search *s, int32_t node, const struct bte_datum *data, int32_t count)
{
    if (!overlaps(s, s->nodes[node].lower, s->nodes[node].upper))
        return;
    if (count > LEAF_SIZE) {
        search_box(s, 2 * node, data, count / 2);
        search_box(s, 2 * node + 1, data + count / 2, count - count / 2);
        return;
    }
    for (const struct bte_datum *datum = data; datum < data + count; datum++)
        if (overlaps(s, datum->position, datum->position))
            s->visit(s->context, datum);
}

void bte_tree_visit_box(const struct bte_tree *tree, const double lower[3], const double upper[3],
                        bte_datum_visitor *visitor, void *context)
{
    search_box(&(struct box_search){tree->nodes, lower, upper, visitor, context}, 1, tree->data,
               tree->n_data);
}

double bte_tree_leaf_size(const struct bte_tree *tree, const struct bte_datum *datum)
{
    int32_t node = 1, index = (int32_t)(datum - tree->data);
    for (int32_t count = tree->n_data; count > LEAF_SIZE;) {
        const int half = index >= count / 2;
        index -= half * (count / 2);
        count = (count + half) / 2;
        node = 2 * node + half;
    }
    const double *lower = tree->nodes[node].lower, *upper = tree->nodes[node].upper;
    return bte_length((double[]){upper[0] - lower[0], upper[1] - lower[1], upper[2] - lower[2]});
}
