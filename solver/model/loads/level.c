#include "solver/model/loads/level.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "solver/model/loads/projection.h"

/* In K, before there is a reference. `uniform` serves where the case gives no start. */
static int project_initial(struct bte_loads *loads, const struct bte_case *spec, double uniform,
                           struct bte_error *err)
{
    const struct bte_space *space = loads->boundary->space;
    const struct bte_formula *formula = spec->time.initial_temperature;
    BTE_ALLOCATE(loads->initial, space->n_dofs, err);
    if (spec->arrays[BTE_START_ARRAY].values) {
        bte_add_cell_values(space, spec->arrays[BTE_START_ARRAY].values, 0, loads->initial);
        return BTE_OK;
    }
    if (!formula) {
        for (int32_t dof = 0; dof < space->n_dofs; dof++)
            loads->initial[dof] = uniform;
        return BTE_OK;
    }
    BTE_SCOPED_DOMAIN cells = {.space = space};
    BTE_TRY(bte_formula_check_scale(formula, space->mesh->lower, space->mesh->upper, err));
    BTE_TRY(bte_domain_add_all_cells(&cells, err));
    return bte_project(formula, &cells, (struct bte_span){0, 0}, BTE_CONTRAST, loads->initial, err);
}

/* The middle of the sinks' temperatures, or else the mean that the case starts with or asks for. */
static int choose_reference(struct bte_loads *loads, const struct bte_case *spec, struct bte_error *err)
{
    const struct bte_boundary *boundary = loads->boundary;
    const struct bte_space *space = boundary->space;
    double coldest = INFINITY, hottest = -INFINITY;
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++)
        for (int32_t p = face->first_bdof; face->is_sink && p < face->end_bdof; p++) {
            coldest = fmin(coldest, loads->values[space->n_dofs + p]);
            hottest = fmax(hottest, loads->values[space->n_dofs + p]);
        }
    const bool has_wall = coldest <= hottest,
               gives_initial = spec->time.initial_temperature ||
                               (bte_is_transient(spec) && spec->arrays[BTE_START_ARRAY].values);
    if (bte_is_transient(spec) && !spec->start.folder)
        BTE_TRY(project_initial(loads, spec, has_wall ? coldest : spec->mean_temperature, err));
    if (has_wall)
        loads->reference_temperature = (coldest + hottest) / 2;
    else
        loads->reference_temperature =
            gives_initial ? bte_space_mean(space, loads->initial) : spec->mean_temperature;

    for (int32_t dof = 0; loads->initial && dof < space->n_dofs; dof++)
        loads->initial[dof] -= loads->reference_temperature;
    bte_shift_sinks(boundary, loads->values, -loads->reference_temperature);
    if (bte_loads_vary(loads))
        bte_shift_sinks(boundary, loads->constant, -loads->reference_temperature);
    return BTE_OK;
}

/* With no sink, a steady state needs as much cooling as heating. What the cubature leaves of their
 * difference is taken out evenly. */
static int balance_power(struct bte_loads *loads, const struct bte_case *spec, struct bte_error *err)
{
    const struct bte_boundary *boundary = loads->boundary;
    const struct bte_space *space = boundary->space;
    double net = loads->heating - loads->cooling, gross = loads->heating + loads->cooling;
    for (int32_t p = 0; p < boundary->n_bdofs; p++) {
        if (boundary->bdofs[p].partner != BTE_NONE)
            continue;
        const double power = loads->values[space->n_dofs + p] * boundary->bdofs[p].area;
        net += power;
        gross += fabs(power);
    }
    bool has_gradient = spec->quadrature.is_two_sided;
    for (int p = 0; p < boundary->n_periods; p++)
        has_gradient |= boundary->periods[p].jump != 0;
    if (gross == 0 && !has_gradient)
        return BTE_REJECT(err, spec->boundaries_place,
                          "nothing drives the case or fixes its temperature; add an isothermal wall, a "
                          "temperature_jump or a gradient");
    if (fabs(net) > 1e-3 * gross)
        return BTE_REJECT(err, spec->n_sources > 0 ? spec->sources[0].place : spec->boundaries_place,
                          "the body is insulated, so with this net heating it has no steady state; add an "
                          "isothermal wall or a convective one");

    for (int32_t dof = 0; dof < space->n_dofs; dof++)
        loads->values[dof] -= net / space->mesh->total_volume;
    loads->heats_cells = true;
    bte_sum_power(space, loads->values, &loads->heating, &loads->cooling);
    return BTE_OK;
}

int bte_level_loads(struct bte_loads *loads, const struct bte_case *spec, bool is_floating,
                    struct bte_error *err)
{
    BTE_TRY(choose_reference(loads, spec, err));
    return is_floating ? balance_power(loads, spec, err) : BTE_OK;
}

static bool is_valid_at(const struct bte_material *material, double temperature)
{
    const double rounding = 1e-6;
    return material->valid[0] - rounding <= temperature && temperature <= material->valid[1] + rounding;
}

/* `what` is at that temperature. */
static int reject_temperature(const struct bte_material *material, const char *what, double temperature,
                              struct bte_error *err)
{
    char event[256], advice[160];
    snprintf(event, sizeof event, "%s at %.6g K", what, temperature);
    snprintf(advice, sizeof advice,
             "Temperatures are in kelvins; if only their differences matter, hold the material fixed with "
             "'temperature: %g'",
             material->follows_temperature ? fmin(fmax(300, material->valid[0]), material->valid[1])
                                           : material->temperature);
    return bte_reject_temperature(material, event, advice, err);
}

int bte_check_temperatures(const struct bte_loads *loads, const struct bte_case *spec,
                           const struct bte_media *media, struct bte_error *err)
{
    const struct bte_boundary *boundary = loads->boundary;
    const struct bte_space *space = boundary->space;
    bool has_level = bte_is_transient(spec);
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++) {
        const struct bte_material *material =
            bte_cell_material(media, bte_side_cell(space->mesh, face->side));
        const double wall = loads->reference_temperature + bte_face_load(boundary, loads->values, face);
        has_level |= face->is_sink;
        if (bte_is_black(face) && !is_valid_at(material, wall)) {
            char what[160];
            snprintf(what, sizeof what, "'%.100s' is", spec->walls[face->wall].name.text);
            return reject_temperature(material, what, wall, err);
        }
    }
    const double *given = spec->arrays[BTE_START_ARRAY].values;
    for (int32_t cell = 0; (given || loads->initial) && cell < space->mesh->n_cells; cell++) {
        const double start = given
                                 ? given[space->mesh->input_order[cell]]
                                 : loads->reference_temperature + bte_cell_mean(space, loads->initial, cell);
        if (!is_valid_at(bte_cell_material(media, cell), start))
            return reject_temperature(bte_cell_material(media, cell), "it starts", start, err);
    }
    for (int m = 0; !has_level && m < media->n_materials; m++)
        if (!is_valid_at(&media->materials[m], loads->reference_temperature))
            return reject_temperature(&media->materials[m], "the mean is", loads->reference_temperature, err);
    return BTE_OK;
}
