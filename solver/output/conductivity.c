#include "solver/output/conductivity.h"

#include <math.h>

#include "mesh/vector3.h"
#include "solver/model/couplings/unit_cell.h"

/* The value of a face's wall: 0 if it has none, and NAN if it is not one number. */
static double wall_value(const struct bte_case *spec, const struct bte_wall_face *face)
{
    const struct bte_wall *wall = face->wall == BTE_NONE ? NULL : &spec->walls[face->wall];
    const struct bte_formula *formula = !wall ? NULL : wall->power ? wall->power : wall->value;
    double value = 0;
    return !formula || bte_formula_is_constant(formula, &value) ? value : NAN;
}

/* Whether a face lies in the bounding box's lower (0) or upper (1) plane across an axis. */
static bool lies_in_plane(const struct bte_mesh *mesh, int32_t side, int axis, int end)
{
    double centre[3];
    bte_side_centre(mesh, side, centre);
    return fabs(centre[axis] - (end ? mesh->upper : mesh->lower)[axis]) <=
           1e-9 * (mesh->upper[axis] - mesh->lower[axis]);
}

/* This and the next two are over the solid. Each is not finite where it does not apply. */
static double conductivity_between_walls(const struct bte_solution *solution, int axis)
{
    const struct bte_model *model = solution->model;
    const struct bte_mesh *mesh = model->mesh;
    double temperature[2] = {NAN, NAN}, heat[2] = {0, 0};
    for (int32_t f = 0; f < model->boundary.n_faces; f++) {
        const struct bte_wall_face *face = &model->boundary.faces[f];
        const double value = wall_value(model->spec, face);
        if (isnan(value) || (!bte_is_black(face) && (face->is_sink || value != 0)))
            return NAN;
        if (!face->is_sink)
            continue;
        const int end = lies_in_plane(mesh, face->side, axis, 1);
        if (!lies_in_plane(mesh, face->side, axis, end) || fabs(temperature[end] - value) > 0)
            return NAN;
        temperature[end] = value;
        heat[end] += solution->face_heat[f];
    }

    const double length = mesh->upper[axis] - mesh->lower[axis];
    return (heat[1] - heat[0]) / 2 / (temperature[0] - temperature[1]) * length * length / mesh->total_volume;
}

/* Along the gradient g that the jumps impose: the sum of jump x heat is k g^2 x the volume. */
static double conductivity_across_periods(const struct bte_solution *solution)
{
    const struct bte_boundary *boundary = &solution->model->boundary;
    double sum = 0;
    for (int32_t f = 0; f < boundary->n_faces; f++) {
        if (boundary->faces[f].is_sink || wall_value(solution->model->spec, &boundary->faces[f]) != 0)
            return NAN;
        sum -= boundary->faces[f].jump * solution->face_heat[f] / 2; /* each pair comes twice */
    }
    return sum / bte_dot(boundary->gradient, boundary->gradient) / solution->model->mesh->total_volume;
}

/* Whatever else heats the body moves no heat along the gradient. */
static double conductivity_along_gradient(const struct bte_solution *solution)
{
    const struct bte_model *model = solution->model;
    double sum = 0;
    for (int32_t cell = 0; cell < model->mesh->n_cells; cell++)
        sum -= model->mesh->volume[cell] * bte_dot(solution->heat_flux[cell], model->gradient.direction);
    return sum / model->gradient.slope / model->mesh->total_volume;
}

bool bte_find_conductivity(const struct bte_solution *solution, struct bte_conductivity *conductivity)
{
    const struct bte_model *model = solution->model;
    const struct bte_mesh *mesh = model->mesh;
    double volume = bte_period_volume(&model->boundary);
    if (model->gradient.slope > 0) {
        conductivity->solid = conductivity_along_gradient(solution);
    } else if (model->loads.heating + model->loads.cooling > 0 || bte_is_transient(model->spec)) {
        return false;
    } else if (bte_length(model->boundary.gradient) > 0) {
        conductivity->solid = conductivity_across_periods(solution);
    } else {
        conductivity->solid = NAN;
        volume = 1;
        for (int axis = 0; axis < mesh->dimension; axis++) {
            volume *= mesh->upper[axis] - mesh->lower[axis];
            if (!isfinite(conductivity->solid))
                conductivity->solid = conductivity_between_walls(solution, axis);
        }
    }
    conductivity->effective = conductivity->solid * mesh->total_volume / volume;
    return isfinite(conductivity->solid);
}
