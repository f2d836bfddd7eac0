/* Nothing is triangulated. With u_i the offsets of the data from the position, its Delaunay simplex has the
 * weights w_i >= 0, of sum 1, that minimise
 *
 *   sum w_i |u_i|^2 + 2 R |sum w_i u_i|,
 *
 * if the reach R exceeds the distance to the simplex's circumcentre. The second term is then zero. Outside
 * the hull it cannot be, and R says how far the weights may stray to make it smaller.
 *
 * An active-set method finds the minimum. Its optimality condition is Delaunay's, that a ball through the
 * active corners holds no datum, and the tree answers that. */
#include "mesh/points/interpolate.h"

#include <stdbool.h>
#include <stddef.h>

#include "mesh/vector3.h"

enum { MAX_CORNERS = 5, MAX_STEPS = 200 };

/* Ties, which grids are full of, are settled by this share, well above rounding. */
static const double slack = 1e-12;

struct simplex {
    int n_corners;
    struct corner {
        const struct bte_datum *datum;
        double offset[3], weight;
    } corners[MAX_CORNERS];
};

/* The plane of a simplex: edge j, from its first corner to corner j, is the sum of part[k][j] axis[k]. */
struct frame {
    double axis[MAX_CORNERS][3], part[MAX_CORNERS][MAX_CORNERS];
};

/* Moves out of `vector` its parts along the axes before `end`; twice, which leaves no rounding along them. */
static void take_parts(const struct frame *frame, int end, double vector[3], double parts[MAX_CORNERS])
{
    for (int pass = 0; pass < 2; pass++)
        for (int k = 1; k < end; k++) {
            const double part = bte_dot(vector, frame->axis[k]);
            bte_add_scaled(vector, -part, frame->axis[k]);
            parts[k] += part;
        }
}

/* A corner in the plane of those before it gets a tiny height, along an axis that space does not have. */
static void make_frame(const struct simplex *s, struct frame *frame)
{
    *frame = (struct frame){0};
    for (int j = 1; j < s->n_corners; j++) {
        double edge[3] = {0}, parts[MAX_CORNERS] = {0};
        bte_add_scaled(edge, 1, s->corners[j].offset);
        bte_add_scaled(edge, -1, s->corners[0].offset);
        const double least_height = 1e-13 * bte_length(edge);
        take_parts(frame, j, edge, parts);
        parts[j] = fmax(bte_length(edge), least_height);
        if (parts[j] > least_height)
            bte_add_scaled(frame->axis[j], 1 / parts[j], edge);
        for (int k = 1; k <= j; k++)
            frame->part[k][j] = parts[k];
    }
}

/* The minimum for weights of any sign, and the ball that must be empty for it to be the true one. */
static void minimise_in_plane(const struct simplex *s, double reach, double weights[MAX_CORNERS],
                              struct bte_ball *ball)
{
    const int n = s->n_corners;
    const double *first = s->corners[0].offset;
    struct frame frame;
    make_frame(s, &frame);
    double foot[3] = {first[0], first[1], first[2]}, first_parts[MAX_CORNERS] = {0};
    take_parts(&frame, n, foot, first_parts);

    double circumcentre[MAX_CORNERS] = {0}, room = reach * reach, widest = bte_dot(first, first);
    for (int j = 1; j < n; j++) {
        const double square = bte_dot(s->corners[j].offset, s->corners[j].offset);
        circumcentre[j] = (square - bte_dot(first, first)) / 2;
        for (int k = 1; k < j; k++)
            circumcentre[j] -= frame.part[k][j] * circumcentre[k];
        circumcentre[j] /= frame.part[j][j];
        room -= circumcentre[j] * circumcentre[j];
        widest = fmax(widest, square);
    }

    /* The centre lies `reach` away, opposite to the miss, sum w_i u_i. Lifting the position a little out of
     * space rounds off the kink where the miss vanishes. Without room, the minimum is far off. */
    const double height = sqrt(bte_dot(foot, foot) + slack * slack * reach * reach);
    const double miss_per_centre = room > 0 ? height / sqrt(room) : 1 / slack;
    *ball = (struct bte_ball){0};
    bte_add_scaled(ball->centre, -1 / miss_per_centre, foot);
    weights[0] = 1;
    for (int j = n - 1; j > 0; j--) {
        weights[j] = -first_parts[j] - miss_per_centre * circumcentre[j];
        for (int i = j + 1; i < n; i++)
            weights[j] -= frame.part[j][i] * weights[i];
        weights[j] /= frame.part[j][j];
        weights[0] -= weights[j];
        bte_add_scaled(ball->centre, circumcentre[j], frame.axis[j]);
    }
    ball->level = bte_dot(first, first) - 2 * bte_dot(first, ball->centre) -
                  slack * (widest + sqrt(widest) * bte_length(ball->centre));
}

/* Moves the weights towards the target. If one reaches zero on the way, drops its corner and stops. */
static bool reaches(struct simplex *s, const double target[MAX_CORNERS])
{
    double step = 1;
    int dropped = -1;
    for (int i = 0; i < s->n_corners; i++) {
        const double weight = s->corners[i].weight;
        if (target[i] < 0 && weight <= step * (weight - target[i])) {
            step = weight / (weight - target[i]);
            dropped = i;
        }
    }
    for (int i = 0; i < s->n_corners; i++)
        s->corners[i].weight = fmax(s->corners[i].weight + step * (target[i] - s->corners[i].weight), 0);
    if (dropped >= 0)
        s->corners[dropped] = s->corners[--s->n_corners];
    return dropped < 0;
}

static void add_corner(struct simplex *s, const struct bte_datum *datum, const double position[3])
{
    struct corner *corner = &s->corners[s->n_corners];
    *corner = (struct corner){.datum = datum, .weight = s->n_corners++ == 0};
    for (int k = 0; k < 3; k++)
        corner->offset[k] = datum->position[k] - position[k];
}

/* The simplices of a thin cloud are flat, and their circumcentres far off. */
static double choose_reach(const struct bte_tree_node *root, const double position[3])
{
    double diagonal = 0, thinnest = INFINITY;
    for (int k = 0; k < 3; k++) {
        const double extent = fmax(root->upper[k], position[k]) - fmin(root->lower[k], position[k]);
        diagonal += extent * extent;
        if (root->upper[k] > root->lower[k])
            thinnest = fmin(thinnest, extent);
    }
    diagonal = sqrt(diagonal);
    return 10 * diagonal * fmin(fmax(diagonal / thinnest, 1), 1e4);
}

/* Starts from the nearest datum, which must not lie at the position itself. */
static struct simplex find_simplex(const struct bte_tree *tree, const double position[3],
                                   const struct bte_datum *nearest, double reach)
{
    struct simplex s = {0};
    const struct bte_datum *intruder = nearest, *last = NULL;
    for (int step = 0; step < MAX_STEPS && s.n_corners < MAX_CORNERS; step++) {
        if (!intruder || intruder == last) /* the same again is within rounding of the ball */
            break;
        add_corner(&s, last = intruder, position);
        double target[MAX_CORNERS];
        struct bte_ball ball;
        do
            minimise_in_plane(&s, reach, target, &ball);
        while (!reaches(&s, target));
        intruder = bte_tree_nearest(tree, position, &ball);
    }
    return s;
}

/* The hull of a ragged cloud rests on a few data far apart, which say little about a place outside it. */
static bool strays(const struct simplex *s, double radius)
{
    double miss[3] = {0}, spread = 0;
    for (const struct corner *corner = s->corners; corner < s->corners + s->n_corners; corner++) {
        bte_add_scaled(miss, corner->weight, corner->offset);
        spread += corner->weight * bte_dot(corner->offset, corner->offset);
    }
    return spread > radius * radius && bte_length(miss) > 1e-4 * sqrt(spread);
}

static struct simplex surround(const struct bte_tree *tree, const double position[3])
{
    const struct bte_datum *nearest = bte_tree_nearest(tree, position, &(struct bte_ball){.level = INFINITY});
    struct simplex s = {0};
    add_corner(&s, nearest, position);
    const double distance = bte_length(s.corners[0].offset);
    if (distance == 0)
        return s;

    const double neighbourhood = 2 * distance + bte_tree_leaf_size(tree, nearest) / 2;
    s = find_simplex(tree, position, nearest, choose_reach(&tree->nodes[1], position));
    return strays(&s, neighbourhood) ? find_simplex(tree, position, nearest, 2 * neighbourhood) : s;
}

double bte_interpolate(const struct bte_tree *tree, const double position[3])
{
    const struct simplex s = surround(tree, position);
    const double first = s.corners[0].datum->value;
    double value = first; /* in differences, so that a constant comes out exact */
    for (const struct corner *corner = s.corners; corner < s.corners + s.n_corners; corner++)
        value += corner->weight * (corner->datum->value - first);
    return value;
}

void bte_interpolation_support(const struct bte_tree *tree, const double position[3], double lower[3],
                               double upper[3])
{
    const struct simplex s = surround(tree, position);
    for (int k = 0; k < 3; k++) {
        lower[k] = upper[k] = s.corners[0].datum->position[k];
        for (const struct corner *corner = s.corners; corner < s.corners + s.n_corners; corner++) {
            lower[k] = fmin(lower[k], corner->datum->position[k]);
            upper[k] = fmax(upper[k], corner->datum->position[k]);
        }
    }
}
