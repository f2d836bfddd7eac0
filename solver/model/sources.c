#include "solver/model/sources.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "mesh/vector3.h"
#include "solver/case/yaml/values.h"

/* A second opinion on a cell's mean, from its centre and near its corners. */
static int sample_elsewhere(const struct bte_mesh *mesh, int32_t cell, struct bte_formula *formula,
                            double *mean, struct bte_error *err)
{
    const int n = bte_cell_shape(mesh, cell)->n_vertices;
    double centre[3], value;
    bte_cell_centre(mesh, cell, centre);
    BTE_TRY(bte_formula_evaluate(formula, centre, &value, err));
    *mean = 2 * value / 3;
    for (int i = 0; i < n; i++) {
        double position[3] = {0};
        bte_add_scaled(position, 0.05, centre);
        bte_add_scaled(position, 0.95, mesh->vertices[bte_cell_vertices(mesh, cell)[i]]);
        BTE_TRY(bte_formula_evaluate(formula, position, &value, err));
        *mean += value / (3 * n);
    }
    return BTE_OK;
}

static int heat_cell(const struct bte_model *model, const struct bte_source *source, int32_t cell,
                     double factor, double *power, double *uncertainty, struct bte_error *err)
{
    struct bte_patch patch;
    double values[BTE_MAX_NODES];
    bte_cell_patch(&model->space, cell, &patch);
    BTE_TRY(bte_patch_project(&patch, source->power_density, values, err));
    double mean = 0;
    if (uncertainty)
        BTE_TRY(sample_elsewhere(model->mesh, cell, source->power_density, &mean, err));
    for (int i = 0; i < patch.n_nodes; i++) {
        power[patch.first_node + i] += factor * values[i];
        mean -= model->space.node_share[patch.first_node + i] * values[i];
    }
    if (uncertainty)
        *uncertainty += factor * model->mesh->volume[cell] * mean;
    return BTE_OK;
}

int bte_add_source(const struct bte_model *model, const struct bte_source *source, double time, double factor,
                   double *power, double *uncertainty, struct bte_error *err)
{
    const struct bte_node *regions = bte_node_get(source->node, "region");
    BTE_SCOPED bool *heated = NULL;
    BTE_ALLOCATE(heated, model->mesh->n_cells, err);
    if (regions && bte_n_items(regions) == 0)
        return BTE_REJECT(err, regions->place, "region needs a name; leave it out to heat the whole mesh");
    for (int r = 0; regions && r < bte_n_items(regions); r++) {
        const struct bte_group *region;
        const char *name;
        BTE_TRY(bte_read_text(bte_item(regions, r), &name, err));
        BTE_TRY(bte_find_group(&model->mesh->regions, "region", name, regions->place, &region, err));
        for (int32_t m = 0; m < region->n_members; m++)
            heated[region->members[m]] = true;
    }
    bte_formula_set_time(source->power_density, time);
    for (int32_t cell = 0; cell < model->mesh->n_cells; cell++)
        if (!regions || heated[cell])
            BTE_TRY(heat_cell(model, source, cell, factor, power, uncertainty, err));
    return BTE_OK;
}

int bte_find_modulation(const struct bte_source *source, double time, double *factor, struct bte_error *err)
{
    *factor = 1;
    if (!source->modulation)
        return BTE_OK;
    bte_formula_set_time(source->modulation, time);
    return bte_formula_evaluate(source->modulation, (double[3]){0}, factor, err);
}

/* A flux wall raises every band's inflow by the one temperature that carries its flux. */
static int project_wall(const struct bte_model *model, const struct bte_wall_face *face, double time,
                        double *emitted, struct bte_error *err)
{
    struct bte_patch patch;
    double values[BTE_MAX_NODES];
    bte_side_patch(&model->space, face->side, &patch);
    bte_formula_set_time(face->wall->value, time);
    BTE_TRY(bte_patch_project(&patch, face->wall->value, values, err));
    for (int j = 0; j < patch.n_nodes; j++) {
        const int32_t p = face->first_port + j;
        const struct bte_port *port = &model->boundary.ports[p];
        emitted[p] = values[j];
        if (face->wall->type == BTE_FLUX)
            emitted[p] *= model->boundary.port_area[p] /
                          (port->half_range * model->spec.materials[port->material].bulk.conductance);
        else
            emitted[p] -= model->reference_temperature;
    }
    return BTE_OK;
}

int bte_project_walls(const struct bte_model *model, double time, double *emitted, struct bte_error *err)
{
    const struct bte_boundary *boundary = &model->boundary;
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++) {
        if (face->wall->value)
            BTE_TRY(project_wall(model, face, time, emitted, err));
        for (int32_t p = face->first_port; bte_is_transparent(face) && p < face->end_port; p++)
            emitted[p] = face->jump;
    }
    return BTE_OK;
}

void bte_sum_power(const struct bte_model *model, const double *power, double *heating, double *cooling)
{
    *heating = *cooling = 0;
    for (int32_t cell = 0; cell < model->mesh->n_cells; cell++) {
        const double watts = model->mesh->volume[cell] * bte_cell_mean(&model->space, power, cell);
        *heating += fmax(watts, 0);
        *cooling += fmax(-watts, 0);
    }
}

/* In K, before there is a reference. `uniform` serves where the case gives none. */
static int project_initial(struct bte_model *model, double uniform, struct bte_error *err)
{
    struct bte_formula *formula = model->spec.time.initial_temperature;
    BTE_ALLOCATE(model->initial, model->space.n_nodes, err);
    for (int32_t node = 0; node < model->space.n_nodes; node++)
        model->initial[node] = uniform;
    for (int32_t cell = 0; formula && cell < model->mesh->n_cells; cell++) {
        struct bte_patch patch;
        double values[BTE_MAX_NODES];
        bte_cell_patch(&model->space, cell, &patch);
        BTE_TRY(bte_patch_project(&patch, formula, values, err));
        memcpy(&model->initial[patch.first_node], values, patch.n_nodes * sizeof *values);
    }
    return BTE_OK;
}

/* The middle of the isothermal walls' temperatures, or else the mean that the case starts with or asks for.
 */
static int choose_reference(struct bte_model *model, struct bte_error *err)
{
    const struct bte_case *spec = &model->spec;
    const struct bte_boundary *boundary = &model->boundary;
    double *emitted = model->sources + model->space.n_nodes, coldest = INFINITY, hottest = -INFINITY;
    BTE_TRY(bte_project_walls(model, 0, emitted, err));
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++)
        for (int32_t p = face->first_port; face->wall->type == BTE_ISOTHERMAL && p < face->end_port; p++) {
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
    for (int32_t node = 0; model->initial && node < model->space.n_nodes; node++)
        model->initial[node] -= model->reference_temperature;
    return bte_project_walls(model, 0, emitted, err);
}

/* With no isothermal wall, a steady state needs as much cooling as heating. What the mesh's sampling leaves
 * of their difference is taken out evenly. */
static int balance_power(struct bte_model *model, struct bte_error *err)
{
    const struct bte_case *spec = &model->spec;
    const struct bte_boundary *boundary = &model->boundary;
    double net = model->heating - model->cooling, gross = model->heating + model->cooling;
    bool has_jump = false;
    for (int32_t p = 0; p < boundary->n_ports; p++) {
        const struct bte_port *port = &boundary->ports[p];
        const double power = model->sources[model->space.n_nodes + p] * port->half_range *
                             spec->materials[port->material].bulk.conductance;
        has_jump |= port->jump != 0;
        net += port->partner == BTE_NONE ? power : 0;
        gross += port->partner == BTE_NONE ? fabs(power) : 0;
    }
    if (gross == 0 && !has_jump)
        return BTE_REJECT(
            err, bte_boundaries_place(spec),
            "nothing drives the case or fixes its temperature; add an isothermal wall or a temperature_jump");
    if (fabs(net) > 1e-3 * gross)
        return BTE_REJECT(
            err, spec->n_sources > 0 ? spec->sources[0].node->place : bte_boundaries_place(spec),
            "the body is insulated, so with this net heating it has no steady state; add an isothermal wall");

    for (int32_t node = 0; node < model->space.n_nodes; node++)
        model->sources[node] -= net / model->mesh->total_volume;
    bte_sum_power(model, model->sources, &model->heating, &model->cooling);
    return BTE_OK;
}

int bte_project_sources(struct bte_model *model, struct bte_error *err)
{
    BTE_ALLOCATE(model->sources, (size_t)model->space.n_nodes + model->boundary.n_ports, err);
    for (int s = 0; s < model->spec.n_sources; s++) {
        double factor;
        BTE_TRY(bte_find_modulation(&model->spec.sources[s], 0, &factor, err));
        BTE_TRY(bte_add_source(model, &model->spec.sources[s], 0, factor, model->sources,
                               &model->power_uncertainty, err));
    }
    bte_sum_power(model, model->sources, &model->heating, &model->cooling);
    BTE_TRY(choose_reference(model, err));
    return bte_is_floating(model) ? balance_power(model, err) : BTE_OK;
}
