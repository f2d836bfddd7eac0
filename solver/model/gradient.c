#include "solver/model/gradient.h"

#include "mesh/vector3.h"

static int check_axes(const struct bte_case *spec, int dimension, struct bte_error *err)
{
    for (int k = 0; k < dimension; k++)
        if (spec->gradient[k] != 0)
            return BTE_REJECT(
                err, spec->gradient_place,
                "the gradient must be along an axis that the mesh lacks, but this %dD mesh has %c. "
                "Along that, use periodic walls with a temperature_jump",
                dimension, "xyz"[k]);
    if (spec->quadrature.is_sheet && spec->gradient[2] != 0)
        return BTE_REJECT(err, spec->gradient_place,
                          "a sheet lies in x and y, so it can have no gradient along z");
    return BTE_OK;
}

int bte_gradient_init(struct bte_gradient *gradient, const struct bte_case *spec, const struct bte_mesh *mesh,
                      const struct bte_media *media, struct bte_error *err)
{
    *gradient = (struct bte_gradient){.slope = bte_length(spec->gradient)};
    if (gradient->slope == 0)
        return BTE_OK;
    BTE_TRY(check_axes(spec, mesh->dimension, err));
    bte_add_scaled(gradient->direction, 1 / gradient->slope, spec->gradient);

    const double width = fmax(mesh->upper[0] - mesh->lower[0], mesh->upper[1] - mesh->lower[1]);
    gradient->span = gradient->slope * width;
    for (int32_t cell = 0; cell < mesh->n_cells; cell++) {
        const struct bte_bulk *bulk = &bte_cell_material(media, cell)->bulk;
        const double ballistic = bte_is_swept(media, cell) ? bulk->conductance / 4 : INFINITY;
        gradient->heat += gradient->slope * mesh->volume[cell] * fmin(bulk->conductivity / width, ballistic);
    }
    return BTE_OK;
}
