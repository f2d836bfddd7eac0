#include "solver/api/mesh.h"

#include <math.h>

_Static_assert((int)STARBTE_POINT == BTE_POINT && (int)STARBTE_PYRAMID == BTE_PYRAMID, "shapes pass through");

static const struct bte_place place = {"<mesh>", 0};

/* Groups are numbered from 1. Those with one name become one when the mesh is built. */
static int add_group(const struct starbte_group *group, int number, struct bte_raw_mesh *raw,
                     struct bte_error *err)
{
    if (!group->name || (unsigned)group->shape >= BTE_N_SHAPES)
        return BTE_REJECT(err, place, "group %d needs a name and a shape", number - 1);
    if (group->n_elements < 0 || (group->n_elements > 0 && !group->vertices))
        return BTE_REJECT(err, place, "'%.100s' needs a count of elements, and their vertices", group->name);
    const struct bte_shape *shape = &bte_shapes[group->shape];
    BTE_TRY(bte_raw_name_group(raw, shape->dimension, number, group->name, err));
    for (int e = 0; e < group->n_elements; e++) {
        struct bte_raw_element element = {.kind = (enum bte_shape_kind)group->shape, .number = e};
        for (int i = 0; i < shape->n_vertices; i++) {
            element.vertices[i] = group->vertices[(size_t)e * shape->n_vertices + i];
            if (element.vertices[i] < 0 || element.vertices[i] >= raw->n_vertices)
                return BTE_REJECT(err, place, "%s %d of '%.100s' names vertex %d, but there are %d, from 0",
                                  shape->name, e, group->name, element.vertices[i], raw->n_vertices);
        }
        BTE_TRY(bte_raw_add_element(raw, &element, err));
        BTE_TRY(bte_raw_join(raw, false, number, err));
    }
    return BTE_OK;
}

int bte_raw_from_arrays(const struct starbte_mesh *mesh, struct bte_raw_mesh *raw, struct bte_error *err)
{
    raw->file = place.file;
    if (!mesh->coordinates || !mesh->groups)
        return BTE_REJECT(err, place, "the mesh needs coordinates and groups");
    for (int v = 0; v < mesh->n_vertices; v++) {
        const double *position = mesh->coordinates + 3 * (size_t)v;
        if (!isfinite(position[0] + position[1] + position[2]))
            return BTE_REJECT(err, place, "vertex %d is not finite", v);
        BTE_TRY(bte_raw_add_vertex(raw, position, err));
    }
    for (int g = 0; g < mesh->n_groups; g++)
        BTE_TRY(add_group(&mesh->groups[g], g + 1, raw, err));
    return BTE_OK;
}
