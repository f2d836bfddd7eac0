#include "mesh/generate/box.h"

#include <math.h>

static const enum bte_shape_kind brick_kinds[] = {BTE_POINT, BTE_SEGMENT, BTE_QUADRILATERAL, BTE_HEXAHEDRON};
static const enum bte_shape_kind simplex_kinds[] = {BTE_POINT, BTE_SEGMENT, BTE_TRIANGLE, BTE_TETRAHEDRON};

/* A block of bricks: the box itself, or one of its walls. */
struct block {
    int dimension, group;
    int32_t first_vertex;
    int32_t stride[3]; /* between vertex numbers along each of the block's axes */
    int cells[3];
};

static int simplices_in_brick(int dimension)
{
    return (int)lround(tgamma(dimension + 1));
}

double bte_box_n_cells(const struct bte_box *box)
{
    double n_cells = box->simplices ? simplices_in_brick(box->dimension) : 1;
    for (int k = 0; k < box->dimension; k++)
        n_cells *= box->cells[k];
    return n_cells;
}

static int add_element(struct bte_raw_mesh *raw, struct bte_raw_element *element, int group,
                       struct bte_error *err)
{
    element->number = raw->n_elements + 1;
    BTE_TRY(bte_raw_add_element(raw, element, err));
    return bte_raw_join(raw, false, group, err);
}

static int add_brick(const struct block *block, int32_t corner, struct bte_raw_mesh *raw,
                     struct bte_error *err)
{
    struct bte_raw_element element = {.kind = brick_kinds[block->dimension]};
    const struct bte_shape *shape = &bte_shapes[element.kind];
    for (int i = 0; i < shape->n_vertices; i++) {
        element.vertices[i] = corner;
        for (int k = 0; k < block->dimension; k++)
            element.vertices[i] += (int)shape->corners[i][k] * block->stride[k];
    }
    return add_element(raw, &element, block->group, err);
}

/* Kuhn's simplices: one for each order in which to walk the axes to the opposite corner. */
static int add_simplices(const struct block *block, int32_t corner, struct bte_raw_mesh *raw,
                         struct bte_error *err)
{
    static const int walks[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 0, 1}, {1, 2, 0}, {2, 1, 0}};
    for (int walk = 0; walk < simplices_in_brick(block->dimension); walk++) {
        struct bte_raw_element element = {.kind = simplex_kinds[block->dimension], .vertices = {corner}};
        for (int k = 0; k < block->dimension; k++)
            element.vertices[k + 1] = element.vertices[k] + block->stride[walks[walk][k]];
        BTE_TRY(add_element(raw, &element, block->group, err));
    }
    return BTE_OK;
}

static int add_block(const struct bte_box *box, const struct block *block, const char *name,
                     struct bte_raw_mesh *raw, struct bte_error *err)
{
    BTE_TRY(bte_raw_name_group(raw, block->dimension, block->group, name, err));
    for (int z = 0; z < block->cells[2]; z++)
        for (int y = 0; y < block->cells[1]; y++)
            for (int x = 0; x < block->cells[0]; x++) {
                const int32_t corner =
                    block->first_vertex + x * block->stride[0] + y * block->stride[1] + z * block->stride[2];
                BTE_TRY((box->simplices ? add_simplices : add_brick)(block, corner, raw, err));
            }
    return BTE_OK;
}

static struct block wall_of(const struct block *body, int axis, int end)
{
    struct block wall = {.group = 1 + 2 * axis + end,
                         .first_vertex = end * body->cells[axis] * body->stride[axis],
                         .cells = {1, 1, 1}};
    for (int k = 0; k < body->dimension; k++)
        if (k != axis) {
            wall.stride[wall.dimension] = body->stride[k];
            wall.cells[wall.dimension++] = body->cells[k];
        }
    return wall;
}

int bte_generate_box(const struct bte_box *box, struct bte_raw_mesh *raw, struct bte_error *err)
{
    static const char *const wall_names[3][2] = {{"xmin", "xmax"}, {"ymin", "ymax"}, {"zmin", "zmax"}};
    struct block body = {.dimension = box->dimension, .group = 1, .cells = {1, 1, 1}};
    int32_t n_vertices = 1;
    for (int k = 0; k < box->dimension; k++) {
        body.stride[k] = n_vertices;
        body.cells[k] = box->cells[k];
        n_vertices *= box->cells[k] + 1;
    }
    for (int32_t v = 0; v < n_vertices; v++) {
        double position[3] = {0};
        for (int k = 0; k < box->dimension; k++)
            position[k] = box->size[k] * ((double)(v / body.stride[k] % (box->cells[k] + 1)) / box->cells[k]);
        BTE_TRY(bte_raw_add_vertex(raw, position, err));
    }

    BTE_TRY(add_block(box, &body, "domain", raw, err));
    for (int axis = 0; axis < box->dimension; axis++)
        for (int end = 0; end < 2; end++) {
            const struct block wall = wall_of(&body, axis, end);
            BTE_TRY(add_block(box, &wall, wall_names[axis][end], raw, err));
        }
    return BTE_OK;
}
