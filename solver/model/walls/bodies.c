/* What fixes the level of the temperature: in every body an isothermal wall, or else the start or the mean.
 */
#include <math.h>

#include "base/memory.h"
#include "base/sets.h"
#include "solver/model/model.h"

static int number_bodies(struct bte_model *model, int32_t **body, struct bte_error *err)
{
    const struct bte_mesh *mesh = model->mesh;
    BTE_ALLOCATE(*body, mesh->n_cells, err);
    bte_sets_start(*body, mesh->n_cells);
    for (int32_t side = 0; side < bte_n_sides(mesh); side++)
        if (bte_cell_beyond(model, side) != BTE_NO_CELL)
            bte_sets_join(*body, bte_side_cell(mesh, side), bte_cell_beyond(model, side));
    model->n_bodies = bte_sets_number(*body, mesh->n_cells);
    return BTE_OK;
}

int bte_find_anchors(struct bte_model *model, struct bte_error *err)
{
    const struct bte_mesh *mesh = model->mesh;
    BTE_SCOPED int32_t *body = NULL;
    BTE_SCOPED bool *anchored = NULL;
    BTE_TRY(number_bodies(model, &body, err));
    BTE_ALLOCATE(anchored, model->n_bodies, err);
    for (const struct bte_wall_face *face = model->boundary.faces;
         face < model->boundary.faces + model->boundary.n_faces; face++)
        anchored[body[bte_side_cell(mesh, face->side)]] |= face->wall->type == BTE_ISOTHERMAL;

    model->anchor_cell = BTE_NO_CELL;
    for (int32_t cell = 0; cell < mesh->n_cells; cell++) {
        model->is_insulated |= !anchored[body[cell]];
        if (anchored[body[cell]] || bte_is_transient(&model->spec))
            continue;
        if (model->n_bodies > 1) {
            double at[3];
            bte_cell_centre(mesh, cell, at);
            return BTE_REJECT(
                err, bte_boundaries_place(&model->spec),
                "the mesh falls into %d separate bodies, and the one near (%g, %g, %g) is insulated: "
                "it has no isothermal wall. Should they share nodes?",
                model->n_bodies, at[0], at[1], at[2]);
        }
        /* The first of the largest, whatever the rounding. */
        if (cell == 0 || mesh->volume[cell] > 1.01 * mesh->volume[model->anchor_cell])
            model->anchor_cell = cell;
    }
    const struct bte_yaml_node *mean = bte_yaml_get(&model->spec.document.root, "mean_temperature");
    if (mean && !bte_is_floating(model))
        return BTE_REJECT(err, mean->place,
                          "an isothermal wall already fixes the temperature, so remove mean_temperature");
    return BTE_OK;
}

/* As strong as conduction across the cell, but too weak for one sweep to overshoot. */
double bte_anchor_strength(const struct bte_model *model)
{
    const struct bte_bulk *bulk = &bte_cell_material(model, model->anchor_cell)->bulk;
    const double width_squared = pow(model->mesh->volume[model->anchor_cell], 2.0 / model->mesh->dimension);
    return fmin(1, bulk->conductivity / (bulk->relaxation * width_squared));
}
