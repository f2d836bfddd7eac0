/* Where a case's mesh comes from. */
#include <string.h>

#include "solver/case/readers.h"

static int read_box(const struct bte_yaml_node *node, struct bte_box *box, struct bte_error *err)
{
    const struct bte_yaml_node *size, *cells;
    BTE_TRY(bte_expect_map(node, BTE_NAMES("size", "cells", "simplices"), err));
    BTE_TRY(bte_require(node, "size", &size, err));
    BTE_TRY(bte_require(node, "cells", &cells, err));
    BTE_TRY(bte_read_axes(size, BTE_POSITIVE, box->size, &box->dimension, err));
    if (bte_n_items(cells) != box->dimension)
        return BTE_REJECT(err, cells->place, "cells has %d numbers, but size has %d", bte_n_items(cells),
                          box->dimension);
    for (int k = 0; k < box->dimension; k++)
        BTE_TRY(bte_read_integer(bte_item(cells, k), 1, INT32_MAX, &box->cells[k], err));
    return bte_read_flag(bte_yaml_get(node, "simplices"), &box->simplices, err);
}

int bte_read_mesh_source(struct bte_case *spec, const struct bte_yaml_node *root, struct bte_error *err)
{
    struct bte_mesh_source *mesh = &spec->mesh;
    const bool is_in_memory = mesh->kind == BTE_MESH_IN_MEMORY;
    const struct bte_yaml_node *node = bte_yaml_get(root, "mesh"), *source;
    if (!is_in_memory)
        BTE_TRY(bte_require(root, "mesh", &node, err));
    BTE_TRY(bte_expect_map(node, BTE_NAMES("file", "box", "scale", "refine"), err));
    BTE_TRY(bte_read_integer(bte_yaml_get(node, "refine"), 0, 20, &mesh->n_refinements, err));
    mesh->scale[0] = 1;
    BTE_TRY(bte_read_axes(bte_yaml_get(node, "scale"), BTE_POSITIVE, mesh->scale, &mesh->n_scale_axes, err));
    for (int k = mesh->n_scale_axes; k < 3; k++)
        mesh->scale[k] = mesh->scale[0];
    mesh->place = root->place;
    if (is_in_memory && (bte_yaml_get(node, "file") || bte_yaml_get(node, "box")))
        return BTE_REJECT(err, node->place, "the mesh is given in memory, so the case takes no file or box");
    if (is_in_memory)
        return BTE_OK;
    BTE_TRY(bte_require_one(node, BTE_NAMES("file", "box"), &source, err));
    mesh->place = source->place;
    mesh->kind = strcmp(source->key, "box") == 0 ? BTE_MESH_OF_BOX : BTE_MESH_IN_FILE;
    return mesh->kind == BTE_MESH_OF_BOX ? read_box(source, &mesh->box, err)
                                         : bte_read_path(source, spec->file, &mesh->path, err);
}
