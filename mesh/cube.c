#include "mesh/cube.h"

#include <string.h>

#include "mesh/vector3.h"

/* [shape][corner] the vertex there. Bit k of a corner's number is its coordinate k. */
static const uint8_t vertex_at[BTE_N_SHAPES][8] = {
    [BTE_SEGMENT] = {0, 1},
    [BTE_TRIANGLE] = {0, 1, 2, 2},
    [BTE_QUADRILATERAL] = {0, 1, 3, 2},
    [BTE_TETRAHEDRON] = {0, 1, 2, 2, 3, 3, 3, 3},
    [BTE_HEXAHEDRON] = {0, 1, 3, 2, 4, 5, 7, 6},
    [BTE_PRISM] = {0, 1, 2, 2, 3, 4, 5, 5},
    [BTE_PYRAMID] = {0, 1, 3, 2, 4, 4, 4, 4},
};

static void find_factors(int dimension, int corner, const double point[3], double factors[3])
{
    for (int k = 0; k < 3; k++)
        factors[k] = k >= dimension ? 1 : corner >> k & 1 ? point[k] : 1 - point[k];
}

void bte_cube_position(const struct bte_element *element, const double point[3], double position[3])
{
    const int dimension = bte_shapes[element->kind].dimension;
    memset(position, 0, 3 * sizeof *position);
    for (int corner = 0; corner < 1 << dimension; corner++) {
        double factors[3];
        find_factors(dimension, corner, point, factors);
        bte_add_scaled(position, factors[0] * factors[1] * factors[2],
                       element->vertices[vertex_at[element->kind][corner]]);
    }
}

void bte_cube_sample(const struct bte_element *element, const double point[3], struct bte_sample *sample)
{
    const int dimension = bte_shapes[element->kind].dimension;
    double tangent[3][3] = {{0}}, normal[3];
    memset(sample->position, 0, sizeof sample->position);
    memset(sample->value, 0, sizeof sample->value);
    for (int corner = 0; corner < 1 << dimension; corner++) {
        const int vertex = vertex_at[element->kind][corner];
        double factors[3];
        find_factors(dimension, corner, point, factors);
        sample->value[vertex] += factors[0] * factors[1] * factors[2];
        bte_add_scaled(sample->position, factors[0] * factors[1] * factors[2], element->vertices[vertex]);
        for (int k = 0; k < dimension; k++)
            bte_add_scaled(tangent[k],
                           (corner >> k & 1 ? 1 : -1) * factors[(k + 1) % 3] * factors[(k + 2) % 3],
                           element->vertices[vertex]);
    }
    bte_cross(tangent[0], tangent[1], normal);
    sample->measure = dimension == 3   ? fabs(bte_dot(normal, tangent[2]))
                      : dimension == 2 ? bte_length(normal)
                      : dimension == 1 ? bte_length(tangent[0])
                                       : 1;
}
