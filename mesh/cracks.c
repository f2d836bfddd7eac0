/* Each exterior face is lifted off its cell by a little more than rounding, where it should be in the void.
 * It is part of a crack if
 *
 * - an area of it lies in another cell. Hanging nodes and unlike triangulations do that. So do the two sides
 *   of a curved surface that were meshed apart, since the chords of one cut into the other. Or if
 * - each of its corners does. That finds warped faces, and a chord that spans several of the other side's and
 *   leaves a sliver of void below them. */
#include "mesh/cracks.h"

#include <string.h>

#include "base/memory.h"
#include "mesh/vector3.h"

#define ROUNDING 2e-6  /* of a coordinate, which a text file may give to six or seven digits */
#define MOST_LIFT 1e-4 /* of a cell's size */
#define SLIVER_SLOPE                                                                                         \
    0.3 /* up to which a sliver of void counts as closed; an octagon's chords stay below it */

enum { MAX_CORNERS = 24 }; /* a cut by a plane adds at most half as many again to a warped polygon */

/* In 2D a segment, and in 1D a point. */
struct polygon {
    int n_corners;
    double corners[MAX_CORNERS][3];
};

struct face {
    int32_t side;
    unsigned covered; /* a bit for each corner that lies in another cell */
    double normal[3]; /* of length 1 */
    double lift;      /* m */
    double floor;     /* m along the normal: the height of its lowest corner, once lifted */
};

static double distance(const double a[3], const double b[3])
{
    return bte_length((double[]){a[0] - b[0], a[1] - b[1], a[2] - b[2]});
}

static void outline_face(const struct bte_mesh *mesh, const struct face *face, double lift,
                         struct polygon *polygon)
{
    polygon->n_corners = bte_face_size(bte_side_outline(mesh, face->side));
    for (int j = 0; j < polygon->n_corners; j++) {
        memcpy(polygon->corners[j], mesh->vertices[bte_side_vertex(mesh, face->side, j)], sizeof(double[3]));
        bte_add_scaled(polygon->corners[j], lift, face->normal);
    }
}

static void find_centre(const struct polygon *polygon, double centre[3])
{
    centre[0] = centre[1] = centre[2] = 0;
    for (int j = 0; j < polygon->n_corners; j++)
        bte_add_scaled(centre, 1.0 / polygon->n_corners, polygon->corners[j]);
}

static struct face lift_face(const struct bte_mesh *mesh, int32_t side, struct bte_bounds *bounds)
{
    const double area = bte_length(mesh->normal[side]);
    struct face face = {.side = side, .floor = INFINITY};
    bte_add_scaled(face.normal, 1 / area, mesh->normal[side]);
    struct polygon polygon;
    outline_face(mesh, &face, 0, &polygon);
    double size = mesh->volume[bte_side_cell(mesh, side)] / area, reach = 0;
    for (int j = 1; j < polygon.n_corners; j++)
        size = fmin(size, distance(polygon.corners[j - 1], polygon.corners[j]));
    for (int k = 0; k < 3; k++)
        reach += fabs(face.normal[k]) * fmax(fabs(mesh->lower[k]), fabs(mesh->upper[k]));
    face.lift = fmin(ROUNDING * reach, MOST_LIFT * size);

    *bounds = BTE_EMPTY_BOUNDS;
    for (int j = 0; j < polygon.n_corners; j++) {
        bte_add_scaled(polygon.corners[j], face.lift, face.normal);
        bte_bounds_include(bounds, polygon.corners[j]);
        face.floor = fmin(face.floor, bte_dot(face.normal, polygon.corners[j]));
    }
    return face;
}

static bool rises_above(const struct bte_mesh *mesh, int32_t cell, const struct face *face)
{
    for (int i = 0; i < bte_cell_shape(mesh, cell)->n_vertices; i++)
        if (bte_dot(face->normal, mesh->vertices[bte_cell_vertices(mesh, cell)[i]]) > face->floor)
            return true;
    return false;
}

/* Keeps the part where normal . x <= level (Sutherland and Hodgman). */
static void cut(struct polygon *polygon, const double normal[3], double level)
{
    const struct polygon whole = *polygon;
    polygon->n_corners = 0;
    for (int j = 0; j < whole.n_corners && polygon->n_corners + 2 <= MAX_CORNERS; j++) {
        const double *from = whole.corners[j], *to = whole.corners[(j + 1) % whole.n_corners];
        const double start = bte_dot(normal, from) - level, end = bte_dot(normal, to) - level;
        if (start <= 0)
            memcpy(polygon->corners[polygon->n_corners++], from, sizeof(double[3]));
        if ((start <= 0) == (end <= 0))
            continue;
        double *crossing = polygon->corners[polygon->n_corners++];
        for (int k = 0; k < 3; k++)
            crossing[k] = from[k] + start / (start - end) * (to[k] - from[k]);
    }
}

/* A warped side of the cell cuts at its innermost corner, so that what is kept is surely inside. */
static void keep_inside(const struct bte_mesh *mesh, int32_t cell, struct polygon *polygon)
{
    for (int f = 0; f < bte_cell_shape(mesh, cell)->n_faces && polygon->n_corners > 0; f++) {
        const int32_t side = bte_side(mesh, cell, f);
        double level = INFINITY;
        for (int j = 0; j < bte_face_size(bte_side_outline(mesh, side)); j++)
            level = fmin(level, bte_dot(mesh->normal[side], mesh->vertices[bte_side_vertex(mesh, side, j)]));
        cut(polygon, mesh->normal[side], level);
    }
}

/* A segment's length; a polygon's area over half its perimeter, which is a strip's width. */
static double width(const struct polygon *polygon, int dimension)
{
    double half_perimeter = 0, area[3] = {0};
    for (int j = 0; j < polygon->n_corners; j++) {
        const double *from = polygon->corners[j], *to = polygon->corners[(j + 1) % polygon->n_corners];
        double spokes[2][3], product[3];
        for (int k = 0; k < 3; k++) {
            spokes[0][k] = from[k] - polygon->corners[0][k];
            spokes[1][k] = to[k] - polygon->corners[0][k];
        }
        bte_cross(spokes[0], spokes[1], product);
        bte_add_scaled(area, 0.5, product);
        half_perimeter += distance(from, to) / 2;
    }
    return dimension == 3 && half_perimeter > 0 ? bte_length(area) / half_perimeter : half_perimeter;
}

/* At a notch or a knife's edge, the part inside the cell doubles with the lift. At a crack it stays. */
static bool lies_against(const struct bte_mesh *mesh, const struct face *face, int32_t cell,
                         double position[3])
{
    struct polygon part, higher;
    outline_face(mesh, face, face->lift, &part);
    keep_inside(mesh, cell, &part);
    find_centre(&part, position);
    if (mesh->dimension == 1 || part.n_corners == 0)
        return part.n_corners > 0;
    outline_face(mesh, face, 2 * face->lift, &higher);
    keep_inside(mesh, cell, &higher);
    const double contact = width(&part, mesh->dimension), growth = width(&higher, mesh->dimension) - contact;
    return contact > 100 * face->lift && fabs(growth) < 0.1 * contact;
}

static bool holds(const struct bte_mesh *mesh, int32_t cell, const double point[3])
{
    const struct bte_bounds bounds = bte_cell_bounds(mesh, cell);
    for (int k = 0; k < 3; k++)
        if (point[k] < bounds.lower[k] || point[k] > bounds.upper[k])
            return false;
    struct bte_element element = {0};
    struct bte_sample sample;
    bte_mesh_element(mesh, cell, &element);
    bool inside = bte_element_locate(&element, point, &sample);
    for (int i = 0; inside && i < bte_shapes[element.kind].n_vertices; i++)
        inside = sample.value[i] > -1e-12; /* the slack of a probe may be as large as the lift */
    return inside;
}

/* Marks the corners that the cell covers, each moved a little towards the centre. True once all are. */
static bool cover_corners(const struct bte_mesh *mesh, struct face *face, int32_t cell, double position[3])
{
    struct polygon polygon;
    outline_face(mesh, face, face->lift, &polygon);
    find_centre(&polygon, position);
    for (int j = 0; j < polygon.n_corners && polygon.n_corners > 1; j++) {
        double *corner = polygon.corners[j];
        const double share = face->lift / SLIVER_SLOPE / distance(corner, position);
        for (int k = 0; k < 3; k++)
            corner[k] += share * (position[k] - corner[k]);
        face->covered |= (unsigned)holds(mesh, cell, corner) << j;
    }
    return face->covered == (1U << polygon.n_corners) - 1;
}

int bte_find_crack(const struct bte_mesh *mesh, const bool *is_exempt, struct bte_crack *crack,
                   struct bte_error *err)
{
    BTE_SCOPED struct face *faces = NULL;
    BTE_SCOPED struct bte_bounds *boxes = NULL;
    BTE_SCOPED_BVH bvh = {0};
    int32_t n_faces = 0, n_boxes = 0;
    for (int32_t side = 0; side < bte_n_sides(mesh); side++)
        if (bte_side_is_exterior(mesh, side) && !is_exempt[side]) {
            struct bte_bounds bounds;
            BTE_APPEND(faces, n_faces, lift_face(mesh, side, &bounds), err);
            BTE_APPEND(boxes, n_boxes, bounds, err);
        }
    BTE_TRY(bte_bvh_init(&bvh, boxes, n_boxes, err));

    for (int32_t cell = 0; faces && cell < mesh->n_cells; cell++) {
        const struct bte_bounds bounds = bte_cell_bounds(mesh, cell);
        for (int32_t cursor = 0, f; (f = bte_bvh_next(&bvh, &bounds, &cursor)) >= 0;) {
            struct face *face = &faces[f];
            if (bte_side_cell(mesh, face->side) == cell || !rises_above(mesh, cell, face))
                continue;
            *crack = (struct bte_crack){.side = face->side, .cell = cell};
            if (lies_against(mesh, face, cell, crack->position) ||
                cover_corners(mesh, face, cell, crack->position)) {
                bte_add_scaled(crack->position, -face->lift, face->normal);
                return BTE_OK;
            }
        }
    }
    crack->cell = BTE_NO_CELL;
    return BTE_OK;
}
