/* Values so far from those of real solids and devices that their unit is probably not the SI one. */
#include <math.h>

#include "solver/model/warnings/warnings.h"

#define WIDEST_UNSCALED 1e-3 /* m, for a mesh whose coordinates the case does not show */
#define WIDEST_MESH 1e-2     /* m */
#define THINNEST_MESH 1e-10  /* m: less than an atom */
#define LONGEST_RUN 0.1      /* s */

struct quantity {
    const char *name, *unit, *usual;
    double least, most;
};

static const struct quantity velocity = {"a top velocity", "m/s", "1e3 to 2e4", 100, 1e5},
                             lifetime = {"a mean relaxation time", "s", "1e-13 to 1e-9", 1e-16, 1e-5},
                             capacity = {"a heat capacity", "J/m^3/K", "about 1e6 unless they are very cold",
                                         1e4, 1e8};

static double mesh_width(const struct bte_mesh *mesh)
{
    double width = 0;
    for (int k = 0; k < 3; k++)
        width = fmax(width, mesh->upper[k] - mesh->lower[k]);
    return width;
}

/* Studies of the equation itself take the size and the heat capacity to be about 1. */
static bool is_dimensionless(const struct bte_model *model)
{
    for (int m = 0; m < model->spec.n_materials; m++)
        if (model->spec.materials[m].bulk.heat_capacity > 100)
            return false;
    return mesh_width(model->mesh) > WIDEST_MESH;
}

static bool has_scale(const struct bte_case *spec)
{
    return bte_yaml_get(bte_yaml_get(&spec->document.root, "mesh"), "scale");
}

int bte_check_mesh_unit(const struct bte_model *model, struct bte_error *err)
{
    const struct bte_case *spec = &model->spec;
    const double width = mesh_width(model->mesh);
    if (has_scale(spec) || width <= WIDEST_UNSCALED * (1 + 1e-6) ||
        (!spec->mesh_path && is_dimensionless(model)))
        return BTE_OK;
    return BTE_REJECT(err, spec->mesh_node->place,
                      "the mesh is %g units wide, so it needs a mesh.scale, the metres in one unit: 1e-9 for "
                      "nm, 1e-6 for um, or 1 if it is in metres",
                      width);
}

static void warn_about_value(const struct bte_material *material, const struct quantity *quantity,
                             double value, bte_warner *warn, const void *context)
{
    if (value < quantity->least || value > quantity->most)
        warn(context, "%s has %s of %.3g %s, where solids have %s; are its values in %s?",
             material->node->key, quantity->name, value, quantity->unit, quantity->usual, quantity->unit);
}

static void warn_about_material(const struct bte_case *spec, const struct bte_material *material,
                                bte_warner *warn, const void *context)
{
    const struct bte_bulk *bulk = &material->bulk;
    warn_about_value(material, &capacity, bulk->heat_capacity, warn, context);
    if (spec->settings.equation == BTE_FOURIERS_LAW) /* which has put its own band in the material's place */
        return;
    double fastest = 0;
    for (int b = 0; b < material->spectrum.n_bands; b++)
        if (material->spectrum.bands[b].heat_capacity > 0)
            fastest = fmax(fastest, material->spectrum.bands[b].velocity);
    warn_about_value(material, &velocity, fastest, warn, context);
    warn_about_value(material, &lifetime, bulk->heat_capacity / bulk->relaxation, warn, context);
}

void bte_warn_about_units(const struct bte_model *model, bte_warner *warn, const void *context)
{
    const struct bte_case *spec = &model->spec;
    const double width = mesh_width(model->mesh);
    if (is_dimensionless(model))
        return;
    if (width > WIDEST_MESH && !has_scale(spec))
        warn(context, "the mesh is %g metres wide; does the case need a mesh.scale?", width);
    else if (width < THINNEST_MESH || width > WIDEST_MESH)
        warn(context, "the mesh is %g metres wide; is mesh.scale the metres in one of its units?", width);
    for (int m = 0; m < spec->n_materials; m++)
        warn_about_material(spec, &spec->materials[m], warn, context);
    if (spec->time.end > LONGEST_RUN)
        warn(context, "the case runs for %g seconds; are its times in another unit?", spec->time.end);
}
