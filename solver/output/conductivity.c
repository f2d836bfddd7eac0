#include "solver/output/conductivity.h"

#include <math.h>

#include "mesh/vector3.h"
#include "solver/model/couplings/unit_cell.h"

/* The value of a face's wall: 0 if it has none, and NAN if it is not one number. */
static double wall_value(const struct bte_case *spec, const struct bte_wall_face *face)
{
    const struct bte_formula *formula = face->wall == BTE_NONE ? NULL : spec->walls[face->wall].value;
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

static bool conductivity_along(const struct bte_solution *solution, int axis, double *conductivity)
{
    const struct bte_model *model = solution->model;
    const struct bte_mesh *mesh = model->mesh;
    double temperature[2] = {NAN, NAN}, heat[2] = {0, 0};
    for (int32_t f = 0; f < model->boundary.n_faces; f++) {
        const struct bte_wall_face *face = &model->boundary.faces[f];
        const double value = wall_value(model->spec, face);
        if (isnan(value) || (!face->is_black && value != 0))
            return false;
        if (!face->is_black)
            continue;
        const int end = lies_in_plane(mesh, face->side, axis, 1);
        if (!lies_in_plane(mesh, face->side, axis, end) || fabs(temperature[end] - value) > 0)
            return false;
        temperature[end] = value;
        heat[end] += solution->face_heat[f];
    }

    *conductivity = (heat[1] - heat[0]) / 2 / (temperature[0] - temperature[1]);
    for (int k = 0; k < mesh->dimension; k++)
        *conductivity *= pow(mesh->upper[k] - mesh->lower[k], k == axis ? 1 : -1);
    return isfinite(*conductivity);
}

/* Along the gradient g that the jumps impose: the sum of jump x heat is k g^2 x the cell's volume. */
static bool periodic_conductivity(const struct bte_solution *solution, double *conductivity)
{
    const struct bte_boundary *boundary = &solution->model->boundary;
    double sum = 0;
    for (int32_t f = 0; f < boundary->n_faces; f++) {
        if (boundary->faces[f].is_black || wall_value(solution->model->spec, &boundary->faces[f]) != 0)
            return false;
        sum -= boundary->faces[f].jump * solution->face_heat[f] / 2; /* each pair comes twice */
    }
    *conductivity = sum / bte_dot(boundary->gradient, boundary->gradient) / bte_period_volume(boundary);
    return isfinite(*conductivity);
}

/* Whatever else heats the body moves no heat along the gradient. */
static double conductivity_along_gradient(const struct bte_solution *solution)
{
    const struct bte_model *model = solution->model;
    double sum = 0;
    for (int32_t cell = 0; cell < model->mesh->n_cells; cell++)
        sum -= model->mesh->volume[cell] * bte_dot(solution->heat_flux[cell], model->gradient.direction);
    return sum / model->gradient.slope / bte_period_volume(&model->boundary);
}

static bool find_effective(const struct bte_solution *solution, double *conductivity, double *volume)
{
    const struct bte_model *model = solution->model;
    *volume = bte_period_volume(&model->boundary);
    if (model->gradient.slope > 0) {
        *conductivity = conductivity_along_gradient(solution);
        return isfinite(*conductivity);
    }
    if (model->loads.heating + model->loads.cooling > 0 || bte_is_transient(model->spec))
        return false;
    if (bte_length(model->boundary.gradient) > 0)
        return periodic_conductivity(solution, conductivity);
    *volume = 1;
    for (int axis = 0; axis < model->mesh->dimension; axis++)
        *volume *= model->mesh->upper[axis] - model->mesh->lower[axis];
    for (int axis = 0; axis < model->mesh->dimension; axis++)
        if (conductivity_along(solution, axis, conductivity))
            return true;
    return false;
}

bool bte_find_conductivity(const struct bte_solution *solution, struct bte_conductivity *conductivity)
{
    double volume;
    if (!find_effective(solution, &conductivity->effective, &volume))
        return false;
    conductivity->solid = conductivity->effective * volume / solution->model->mesh->total_volume;
    return true;
}
