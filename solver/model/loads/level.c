/* Sets the level of the temperature: the reference that it is measured from, and where it starts. */
#include <math.h>

#include "base/memory.h"
#include "solver/model/loads/loads.h"
#include "solver/model/loads/projection.h"

/* In K, before there is a reference. `uniform` serves where the case gives none. */
static int project_initial(struct bte_model *model, double uniform, struct bte_error *err)
{
    const struct bte_formula *formula = model->spec.time.initial_temperature;
    BTE_ALLOCATE(model->initial, model->space.n_dofs, err);
    if (!formula) {
        for (int32_t dof = 0; dof < model->space.n_dofs; dof++)
            model->initial[dof] = uniform;
        return BTE_OK;
    }
    BTE_SCOPED_DOMAIN cells = {.space = &model->space};
    BTE_TRY(bte_domain_add_all_cells(&cells, err));
    return bte_project(formula, &cells, (struct bte_span){0, 0}, BTE_CONTRAST, model->initial, err);
}

static void subtract_reference(const struct bte_model *model, double *sources)
{
    const struct bte_boundary *boundary = &model->boundary;
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++)
        for (int32_t p = face->first_bdof; face->wall->type == BTE_ISOTHERMAL && p < face->end_bdof; p++)
            sources[model->space.n_dofs + p] -= model->reference_temperature;
}

/* The middle of the isothermal walls' temperatures, or else the mean that the case starts with or asks for.
 */
static int choose_reference(struct bte_model *model, struct bte_error *err)
{
    const struct bte_case *spec = &model->spec;
    const struct bte_boundary *boundary = &model->boundary;
    const double *emitted = model->sources + model->space.n_dofs;
    double coldest = INFINITY, hottest = -INFINITY;
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++)
        for (int32_t p = face->first_bdof; face->wall->type == BTE_ISOTHERMAL && p < face->end_bdof; p++) {
            coldest = fmin(coldest, emitted[p]);
            hottest = fmax(hottest, emitted[p]);
        }
    const bool has_wall = coldest <= hottest;
    if (bte_is_transient(spec) && !spec->start_node)
        BTE_TRY(project_initial(model, has_wall ? coldest : spec->mean_temperature, err));
    if (has_wall)
        model->reference_temperature = (coldest + hottest) / 2;
    else
        model->reference_temperature = spec->time.initial_temperature
                                           ? bte_space_mean(&model->space, model->initial)
                                           : spec->mean_temperature;
    for (int32_t dof = 0; model->initial && dof < model->space.n_dofs; dof++)
        model->initial[dof] -= model->reference_temperature;
    subtract_reference(model, model->sources);
    if (bte_loads_vary(model))
        subtract_reference(model, model->loads.constant);
    return BTE_OK;
}

/* With no isothermal wall, a steady state needs as much cooling as heating. What the cubature leaves
 * of their difference is taken out evenly. */
static int balance_power(struct bte_model *model, struct bte_error *err)
{
    const struct bte_case *spec = &model->spec;
    const struct bte_boundary *boundary = &model->boundary;
    double net = model->heating - model->cooling, gross = model->heating + model->cooling;
    bool has_jump = false;
    for (int32_t p = 0; p < boundary->n_bdofs; p++) {
        const struct bte_boundary_dof *bdof = &boundary->bdofs[p];
        const double power = model->sources[model->space.n_dofs + p] * bdof->half_range *
                             spec->materials[bdof->material].bulk.conductance;
        has_jump |= bdof->jump != 0;
        net += bdof->partner == BTE_NONE ? power : 0;
        gross += bdof->partner == BTE_NONE ? fabs(power) : 0;
    }
    if (gross == 0 && !has_jump)
        return BTE_REJECT(
            err, bte_boundaries_place(spec),
            "nothing drives the case or fixes its temperature; add an isothermal wall or a temperature_jump");
    if (fabs(net) > 1e-3 * gross)
        return BTE_REJECT(
            err, spec->n_sources > 0 ? spec->sources[0].node->place : bte_boundaries_place(spec),
            "the body is insulated, so with this net heating it has no steady state; add an isothermal wall");

    for (int32_t dof = 0; dof < model->space.n_dofs; dof++)
        model->sources[dof] -= net / model->mesh->total_volume;
    bte_sum_power(model, model->sources, &model->heating, &model->cooling);
    return BTE_OK;
}

int bte_apply_loads(struct bte_model *model, struct bte_error *err)
{
    BTE_TRY(bte_gather_loads(model, err));
    bte_sum_power(model, model->sources, &model->heating, &model->cooling);
    BTE_TRY(choose_reference(model, err));
    return bte_is_floating(model) ? balance_power(model, err) : BTE_OK;
}
