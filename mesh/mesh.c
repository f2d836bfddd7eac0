#include "mesh/mesh.h"

#include <assert.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "mesh/vector3.h"

static void free_groups(struct bte_groups *groups)
{
    for (int g = 0; g < groups->count; g++) {
        free(groups->items[g].name);
        free(groups->items[g].members);
    }
    free(groups->items);
}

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
    free_groups(&mesh->regions);
    free_groups(&mesh->boundaries);
    free(mesh);
}

void bte_mesh_element(const struct bte_mesh *mesh, int32_t cell, struct bte_element *element)
{
    element->kind = mesh->kind[cell];
    for (int i = 0; i < bte_cell_shape(mesh, cell)->n_vertices; i++)
        memcpy(element->vertices[i], mesh->vertices[bte_cell_vertices(mesh, cell)[i]], sizeof(double[3]));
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

static bool is_near(const struct bte_element *element, const double position[3])
{
    for (int k = 0; k < 3; k++) {
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < bte_shapes[element->kind].n_vertices; i++) {
            low = BTE_MIN(low, element->vertices[i][k]);
            high = BTE_MAX(high, element->vertices[i][k]);
        }
        if (fabs(position[k] - (low + high) / 2) > 0.6 * (high - low))
            return false;
    }
    return true;
}

int32_t bte_mesh_locate(const struct bte_mesh *mesh, int32_t first, const double position[3],
                        struct bte_sample *sample)
{
    for (int32_t cell = first; cell < mesh->n_cells; cell++) {
        struct bte_element element = {0};
        bte_mesh_element(mesh, cell, &element);
        if (is_near(&element, position) && bte_element_locate(&element, position, sample))
            return cell;
    }
    return BTE_NO_CELL;
}

const struct bte_group *bte_groups_find(const struct bte_groups *groups, const char *name)
{
    for (int g = 0; g < groups->count; g++)
        if (strcmp(groups->items[g].name, name) == 0)
            return &groups->items[g];
    double number;
    if (bte_parse_number(name, &number))
        for (int g = 0; g < groups->count; g++)
            if (groups->items[g].number == number)
                return &groups->items[g];
    return NULL;
}
