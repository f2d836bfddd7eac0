#include "solver/model/warnings/warnings.h"

#include "mesh/vector3.h"
#include "solver/model/couplings/interfaces.h"
#include "solver/model/warnings/units.h"

/* Upwinding adds the conductance C v / 4 to each face, beside the true k / d for centres d apart. */
static double false_diffusion(const struct bte_model *model)
{
    const struct bte_mesh *mesh = model->mesh;
    if (model->space.scheme.order == 2)
        return 0;
    double sum = 0;
    for (int32_t cell = 0; cell < mesh->n_cells; cell++) {
        const struct bte_bulk *bulk = &bte_cell_material(&model->media, cell)->bulk;
        double surface = 0;
        for (int face = 0; face < mesh->max_faces; face++)
            surface += bte_length(mesh->normal[bte_side(mesh, cell, face)]);
        const double spacing = 2 * mesh->dimension * mesh->volume[cell] / surface;
        sum += mesh->volume[cell] * spacing * bulk->conductance / (4 * bulk->conductivity);
    }
    return sum / mesh->total_volume;
}

static void warn_about_formula(const struct bte_formula *formula, const struct bte_listener *listener)
{
    char warning[1024];
    if (formula && bte_formula_warning(formula, warning, sizeof warning))
        bte_notify(listener, BTE_NOWHERE, "%s", warning);
}

/* The formula of a spot that lies beside its region, or is not in metres. */
static void warn_about_load(const struct bte_load *load, const struct bte_listener *listener)
{
    if (load->kind != BTE_HEAT_SOURCE && load->kind != BTE_WALL_FLUX)
        return;
    const struct bte_word origin = bte_formula_origin(load->formula);
    if (load->is_nil && origin.text && bte_formula_varies_in_space(load->formula))
        bte_notify(listener, BTE_NOWHERE, "%s '%.200s' is 0 wherever it acts; x, y and z are in metres",
                   origin.key, origin.text);
}

static void warn_about_interface(const struct bte_model *model, int index,
                                 const struct bte_listener *listener)
{
    const struct bte_interface *interface = &model->media.interfaces[index];
    const char *first = model->media.materials[interface->materials[0]].name.text,
               *second = model->media.materials[interface->materials[1]].name.text;
    if (index < model->spec->n_interfaces && bte_count_interface_faces(&model->boundary, index) == 0)
        bte_notify(listener, BTE_NOWHERE, "%s and %s do not touch, so their interface is not used", first,
                   second);
    else if (interface->stated < interface->resistance)
        bte_notify(listener, BTE_NOWHERE,
                   "no band can pass more than all of its phonons, so the resistance between %s and %s is "
                   "%.3g m^2 K/W, and not %.3g",
                   first, second, interface->resistance, interface->stated);
    else if (interface->shifts_frequency)
        bte_notify(
            listener, BTE_NOWHERE,
            "a transmission joins bands of the same number, but in %s and %s those differ in frequency",
            first, second);
    else if (interface->is_guessed)
        bte_notify(listener, BTE_NOWHERE,
                   "%s and %s do not both have frequencies, so their bands meet %s; give frequencies, or a "
                   "'matching' under 'interfaces'",
                   first, second, interface->matching == BTE_BY_BAND ? "by their numbers" : "all together");
}

static void warn_about_bands(const struct bte_material *material, double accuracy,
                             const struct bte_listener *listener)
{
    if (!material->obeys_fourier && material->band_error > accuracy)
        bte_notify(listener, BTE_NOWHERE,
                   "with %d bands, %s may leave errors of %.2g%%, which is more than solver.accuracy",
                   material->spectrum.n_bands, material->name.text, 100 * material->band_error);
}

/* Once, for the first wall that asks more than its phonons can carry. */
static void warn_about_coefficients(const struct bte_model *model, const struct bte_listener *listener)
{
    const struct bte_boundary *boundary = &model->boundary;
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_swept_faces;
         face++) {
        const struct bte_material *material =
            bte_cell_material(&model->media, bte_side_cell(model->mesh, face->side));
        if (face->is_sink && face->resistance > 0 && face->resistance < bte_black_resistance(material)) {
            bte_notify(listener, BTE_NOWHERE,
                       "the phonons of %s can carry a coefficient of at most %.3g W/m^2/K, so there '%s' is "
                       "isothermal",
                       material->name.text, 1 / bte_black_resistance(material),
                       model->spec->walls[face->wall].name.text);
            return;
        }
    }
}

void bte_warn_about_model(const struct bte_model *model, const struct bte_listener *listener)
{
    const struct bte_case *spec = model->spec;
    const struct bte_mesh *mesh = model->mesh;
    const double added = false_diffusion(model);
    for (int n = 0; n < spec->n_notices; n++)
        if (spec->notices[n])
            bte_notify(listener, BTE_NOWHERE, "%s", spec->notices[n]);
    for (int m = 0; m < spec->n_materials; m++)
        if (spec->materials[m].most_bands == 0 && model->media.original[m] == m)
            warn_about_bands(&model->media.materials[m], spec->settings.band_accuracy, listener);
    bte_warn_about_units(spec, mesh, &model->media, listener);
    if (added > 0.01)
        bte_notify(
            listener, BTE_NOWHERE,
            "on this mesh, order 1 adds false diffusion of roughly %.0f%% of the bulk conductivity; use "
            "order 2 or a finer mesh",
            100 * added);
    if (mesh->n_high_order > 0)
        bte_notify(
            listener, BTE_NOWHERE,
            "%d cells are of second or higher order; only their corners are read, so curved edges become "
            "straight",
            mesh->n_high_order);
    if (model->bodies.count > 1)
        bte_notify(
            listener, BTE_NOWHERE,
            "the mesh falls into %d separate bodies, and no heat passes between them; should they share "
            "nodes?",
            model->bodies.count);
    for (int s = 0; s < spec->n_sources; s++)
        warn_about_formula(spec->sources[s].power_density, listener);
    for (int w = 0; w < spec->n_walls; w++)
        warn_about_formula(spec->walls[w].value, listener);
    warn_about_formula(spec->time.initial_temperature, listener);
    if (spec->time.end > 1e6 * spec->time.step)
        bte_notify(
            listener, BTE_NOWHERE,
            "the case takes %.2g steps; they are implicit, and need only follow the temperature's changes",
            spec->time.end / spec->time.step);
    warn_about_coefficients(model, listener);
    for (int l = 0; l < model->loads.count; l++)
        warn_about_load(&model->loads.items[l], listener);
    for (int i = 0; i < model->media.n_interfaces; i++)
        warn_about_interface(model, i, listener);
    for (int w = 0; w < bte_n_listed_walls(spec); w++) {
        const struct bte_group *boundary = bte_groups_find(&mesh->boundaries, spec->walls[w].name.text);
        if (boundary->n_left_out > 0)
            bte_notify(listener, BTE_NOWHERE,
                       "%d faces of boundary '%s' lie inside the mesh, and are not walls",
                       boundary->n_left_out, boundary->name);
    }
}
