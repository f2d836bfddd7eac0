#include "solver/model/warnings/warnings.h"

#include "mesh/vector3.h"

/* Upwinding adds the conductance C v / 4 to each face, beside the true k / d for centres d apart. */
static double false_diffusion(const struct bte_model *model)
{
    const struct bte_mesh *mesh = model->mesh;
    if (model->space.scheme.order == 2)
        return 0;
    double sum = 0;
    for (int32_t cell = 0; cell < mesh->n_cells; cell++) {
        const struct bte_bulk *bulk = &bte_cell_material(model, cell)->bulk;
        double surface = 0;
        for (int face = 0; face < mesh->max_faces; face++)
            surface += bte_length(mesh->normal[bte_side(mesh, cell, face)]);
        const double spacing = 2 * mesh->dimension * mesh->volume[cell] / surface;
        sum += mesh->volume[cell] * spacing * bulk->conductance / (4 * bulk->conductivity);
    }
    return sum / mesh->total_volume;
}

static void warn_about_formula(const struct bte_formula *formula, bte_warner *warn, const void *context)
{
    char doubt[1024];
    if (formula && bte_formula_warning(formula, doubt, sizeof doubt))
        warn(context, "%s", doubt);
}

/* The formula of a spot that lies beside its region, or is not in metres. */
static void warn_about_load(const struct bte_load *load, bte_warner *warn, const void *context)
{
    const struct bte_yaml_node *node = bte_formula_node(load->formula);
    if (load->kind != BTE_WALL_TEMPERATURE && load->is_nil && node->text &&
        bte_formula_varies_in_space(load->formula))
        warn(context, "%s '%.200s' is 0 wherever it acts; x, y and z are in metres", node->key, node->text);
}

static void warn_about_interface(const struct bte_model *model, int index, bte_warner *warn,
                                 const void *context)
{
    const struct bte_interface *interface = &model->spec.interfaces[index];
    const char *first = model->spec.materials[interface->materials[0]].node->key,
               *second = model->spec.materials[interface->materials[1]].node->key;
    if (model->boundary.n_interface_faces[index] == 0)
        warn(context, "%s and %s do not touch, so their interface is not used", first, second);
    else if (interface->shifts_frequency)
        warn(context,
             "a transmission joins bands of the same number, but in %s and %s those differ in frequency",
             first, second);
    else if (interface->is_guessed)
        warn(context,
             "%s and %s do not both have frequencies, so their bands meet %s; give frequencies, or a "
             "'matching' under 'interfaces'",
             first, second, interface->matching == BTE_BY_BAND ? "by their numbers" : "all together");
}

void bte_warn_about_model(const struct bte_model *model, bte_warner *warn, const void *context)
{
    const struct bte_case *spec = &model->spec;
    const struct bte_mesh *mesh = model->mesh;
    const double added = false_diffusion(model);
    bte_warn_about_units(model, warn, context);
    if (added > 0.01)
        warn(context,
             "on this mesh, order 1 adds false diffusion of roughly %.0f%% of the bulk conductivity; use "
             "order 2 or a finer mesh",
             100 * added);
    if (mesh->n_high_order > 0)
        warn(context,
             "%d cells are of second or higher order; only their corners are read, so curved edges become "
             "straight",
             mesh->n_high_order);
    if (model->n_bodies > 1)
        warn(context,
             "the mesh falls into %d separate bodies, and no heat passes between them; should they share "
             "nodes?",
             model->n_bodies);
    for (int s = 0; s < spec->n_sources; s++)
        warn_about_formula(spec->sources[s].power_density, warn, context);
    for (int w = 0; w < spec->n_walls; w++)
        warn_about_formula(spec->walls[w].value, warn, context);
    warn_about_formula(spec->time.initial_temperature, warn, context);
    if (spec->time.end > 1e6 * spec->time.step)
        warn(context,
             "the case takes %.2g steps; they are implicit, and need only follow the temperature's changes",
             spec->time.end / spec->time.step);
    for (int l = 0; l < model->loads.count; l++)
        warn_about_load(&model->loads.items[l], warn, context);
    for (int i = 0; i < spec->n_interfaces; i++)
        warn_about_interface(model, i, warn, context);
    for (int w = 0; w < spec->n_walls - spec->has_default_wall; w++) {
        const struct bte_group *boundary = bte_groups_find(&mesh->boundaries, spec->walls[w].node->key);
        if (boundary->n_left_out > 0)
            warn(context, "%d faces of boundary '%s' lie inside the mesh, and are not walls",
                 boundary->n_left_out, boundary->name);
    }
}
