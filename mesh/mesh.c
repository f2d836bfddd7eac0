#include "mesh/mesh.h"

#include <assert.h>
#include <string.h>

#include "base/memory.h"
#include "mesh/vector3.h"

void bte_mesh_destroy(struct bte_mesh *mesh)
{
    if (!mesh)
        return;
    free(mesh->vertices);
    free(mesh->kind);
    free(mesh->is_brick);
    free(mesh->cell_vertices);
    free(mesh->input_order);
    free(mesh->volume);
    free(mesh->neighbour);
    free(mesh->normal);
    bte_groups_free(&mesh->regions);
    bte_groups_free(&mesh->boundaries);
    free(mesh);
}

void bte_mesh_element(const struct bte_mesh *mesh, int32_t cell, struct bte_element *element)
{
    element->kind = mesh->kind[cell];
    for (int i = 0; i < bte_cell_shape(mesh, cell)->n_vertices; i++)
        memcpy(element->vertices[i], mesh->vertices[bte_cell_vertices(mesh, cell)[i]], sizeof(double[3]));
}

struct bte_bounds bte_cell_bounds(const struct bte_mesh *mesh, int32_t cell)
{
    struct bte_bounds bounds = BTE_EMPTY_BOUNDS;
    for (int i = 0; i < bte_cell_shape(mesh, cell)->n_vertices; i++)
        bte_bounds_include(&bounds, mesh->vertices[bte_cell_vertices(mesh, cell)[i]]);
    return bounds;
}

void bte_cell_centre(const struct bte_mesh *mesh, int32_t cell, double centre[3])
{
    const int n = bte_cell_shape(mesh, cell)->n_vertices;
    centre[0] = centre[1] = centre[2] = 0;
    for (int i = 0; i < n; i++)
        bte_add_scaled(centre, 1.0 / n, mesh->vertices[bte_cell_vertices(mesh, cell)[i]]);
}

void bte_side_centre(const struct bte_mesh *mesh, int32_t side, double centre[3])
{
    const struct bte_shape_face *outline = bte_side_outline(mesh, side);
    const int32_t *vertices = bte_cell_vertices(mesh, bte_side_cell(mesh, side));
    const int n = bte_face_size(outline);
    centre[0] = centre[1] = centre[2] = 0;
    for (int j = 0; j < n; j++)
        bte_add_scaled(centre, 1.0 / n, mesh->vertices[vertices[outline->vertices[j]]]);
}

double bte_side_distance(const struct bte_mesh *mesh, int32_t side)
{
    double offset[3], centre[3];
    bte_side_centre(mesh, side, offset);
    bte_cell_centre(mesh, bte_side_cell(mesh, side), centre);
    bte_add_scaled(offset, -1, centre);
    return fabs(bte_dot(offset, mesh->normal[side])) / bte_length(mesh->normal[side]);
}

int32_t bte_side_across(const struct bte_mesh *mesh, int32_t side)
{
    /* Two cells may share more than one face, so the normal must match too. */
    const double *normal = mesh->normal[side];
    for (int32_t across = bte_side(mesh, mesh->neighbour[side], 0);; across++) {
        assert(bte_side_cell(mesh, across) == mesh->neighbour[side]);
        const double *other = mesh->normal[across];
        if (mesh->neighbour[across] == bte_side_cell(mesh, side) && other[0] == -normal[0] &&
            other[1] == -normal[1] && other[2] == -normal[2])
            return across;
    }
}

void bte_side_match_vertices(const struct bte_mesh *mesh, int32_t side, int across[BTE_MAX_VERTICES])
{
    const struct bte_shape_face *outline = bte_side_outline(mesh, side);
    const int32_t *ours = bte_cell_vertices(mesh, bte_side_cell(mesh, side));
    const int32_t *theirs = bte_cell_vertices(mesh, mesh->neighbour[side]);
    for (int j = 0; j < bte_face_size(outline); j++) {
        const int i = outline->vertices[j];
        for (across[i] = 0; theirs[across[i]] != ours[i];)
            across[i]++;
    }
}
