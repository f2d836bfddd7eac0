/* The materials of a case, and where their bands or conductivities come from. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "solver/case/readers.h"

static int require_positive(const struct bte_yaml_node *map, const char *key, double *value,
                            struct bte_error *err)
{
    const struct bte_yaml_node *node;
    BTE_TRY(bte_require(map, key, &node, err));
    return bte_read_number(node, BTE_POSITIVE, value, err);
}

static int read_band(const struct bte_yaml_node *node, struct bte_spectrum *spectrum, struct bte_error *err)
{
    struct bte_band band = {.frequency = NAN, .frequency_width = NAN};
    BTE_TRY(bte_expect_map(
        node, BTE_NAMES("velocity", "relaxation_time", "heat_capacity", "frequency", "frequency_width"),
        err));
    BTE_TRY(require_positive(node, "velocity", &band.velocity, err));
    BTE_TRY(require_positive(node, "relaxation_time", &band.relaxation_time, err));
    BTE_TRY(require_positive(node, "heat_capacity", &band.heat_capacity, err));
    BTE_TRY(bte_read_number(bte_yaml_get(node, "frequency"), BTE_POSITIVE, &band.frequency, err));
    BTE_TRY(bte_read_number(bte_yaml_get(node, "frequency_width"), BTE_POSITIVE, &band.frequency_width, err));
    BTE_APPEND(spectrum->bands, spectrum->n_bands, band, err);
    return BTE_OK;
}

static int read_listed_bands(const struct bte_yaml_node *list, struct bte_spectrum *spectrum,
                             struct bte_error *err)
{
    for (const struct bte_yaml_node *item = list->children; item < list->children + list->n_children;
         item++) {
        BTE_TRY(read_band(item, spectrum, err));
        if (item->n_children != list->children->n_children)
            return BTE_REJECT(err, item->place, "all bands of a table must have the same keys");
    }
    return BTE_OK;
}

static int read_spectrum(const struct bte_case *spec, const struct bte_yaml_node *material,
                         const struct bte_yaml_node *source, struct bte_spectrum *spectrum,
                         struct bte_error *err)
{
    const struct bte_yaml_node *bands = bte_yaml_get(material, "bands");
    if (strcmp(source->key, "builtin") == 0) {
        int which, n_bands = 16;
        BTE_TRY(bte_read_choice(source, BTE_NAMES("silicon"), &which, err));
        BTE_TRY(bte_read_integer(bands, 1, BTE_MAX_BINS, &n_bands, err));
        return bte_spectrum_silicon(n_bands, spectrum, err);
    }
    if (bands)
        return BTE_REJECT(err, bands->place, "only a builtin material takes 'bands'");
    if (strcmp(source->key, "gray") == 0)
        return read_band(source, spectrum, err);
    if (source->kind == BTE_LIST)
        return read_listed_bands(source, spectrum, err);
    BTE_SCOPED char *path = NULL;
    BTE_TRY(bte_read_path(source, spec->file, &path, err));
    return bte_spectrum_read(path, source->place, spectrum, err);
}

static int read_dimension(const struct bte_yaml_node *node, const struct bte_spectrum *spectrum,
                          int *dimension, struct bte_error *err)
{
    const struct bte_yaml_node *given = bte_yaml_get(node, "dimension");
    const int recorded = spectrum->dimension;
    *dimension = recorded ? recorded : 3;
    BTE_TRY(bte_read_integer(given, 2, 3, dimension, err));
    if (recorded && *dimension != recorded)
        return BTE_REJECT(err, given->place,
                          "%s was made for dimension %d, not %d; remove this key, or make the table again "
                          "with --dimension %d",
                          bte_yaml_get(node, "table")->text, recorded, *dimension, *dimension);
    return BTE_OK;
}

static int share_dimension(struct bte_case *spec, const struct bte_material *material, int dimension,
                           struct bte_error *err)
{
    for (const struct bte_material *other = spec->materials; other < material; other++)
        if (bte_has_bands(other) && spec->quadrature.is_sheet != (dimension == 2))
            return BTE_REJECT(err, material->name.place,
                              "%s and %s differ in dimension, but all materials share one set of directions",
                              other->name.text, material->name.text);
    spec->quadrature.is_sheet = dimension == 2;
    return BTE_OK;
}

static int read_boltzmann_material(struct bte_case *spec, const struct bte_yaml_node *node,
                                   const struct bte_yaml_node *source, struct bte_material *material,
                                   struct bte_error *err)
{
    const struct bte_yaml_node *capacity = bte_yaml_get(node, "heat_capacity");
    int dimension;
    if (capacity)
        return BTE_REJECT(
            err, capacity->place,
            "%s has the heat capacity of its bands; only a material with a 'conductivity' takes this key",
            node->key);
    BTE_TRY(read_spectrum(spec, node, source, &material->spectrum, err));
    BTE_TRY(read_dimension(node, &material->spectrum, &dimension, err));
    BTE_TRY(share_dimension(spec, material, dimension, err));
    material->bulk = bte_spectrum_bulk(&material->spectrum, dimension);
    material->mean_cosine = dimension == 2 ? M_1_PI : 0.25;
    for (int k = 0; k < dimension; k++)
        material->conductivity[k] = material->bulk.conductivity;
    return BTE_OK;
}

static int read_fourier_material(const struct bte_yaml_node *node, const struct bte_yaml_node *conductivity,
                                 struct bte_material *material, struct bte_error *err)
{
    for (const char *const *key = BTE_NAMES("bands", "dimension"); *key; key++)
        if (bte_yaml_get(node, *key))
            return BTE_REJECT(err, bte_yaml_get(node, *key)->place,
                              "%s obeys Fourier's law and has no phonons, so it takes no '%s'", node->key,
                              *key);
    double *k = material->conductivity;
    int n_axes;
    BTE_TRY(bte_read_axes(conductivity, BTE_POSITIVE, k, &n_axes, err));
    if (n_axes == 2)
        return BTE_REJECT(err, conductivity->place,
                          "conductivity needs one number, or three along x, y and z");
    if (n_axes == 1)
        k[1] = k[2] = k[0];
    material->obeys_fourier = true;
    material->bulk.conductivity = n_axes == 1 ? k[0] : (k[0] + k[1] + k[2]) / 3;
    return bte_read_number(bte_yaml_get(node, "heat_capacity"), BTE_POSITIVE, &material->bulk.heat_capacity,
                           err);
}

static int read_material(struct bte_case *spec, const struct bte_yaml_node *node, bool is_alone,
                         struct bte_error *err)
{
    struct bte_words *regions = &spec->material_regions[spec->n_materials];
    struct bte_material *material = &spec->materials[spec->n_materials++];
    const struct bte_yaml_node *source;
    material->name = bte_name_of(node);
    BTE_TRY(bte_expect_map(node,
                           BTE_NAMES("table", "builtin", "bands", "gray", "conductivity", "heat_capacity",
                                     "regions", "dimension"),
                           err));
    BTE_TRY(bte_read_words(bte_yaml_get(node, "regions"), regions, err));
    if (!is_alone && regions->count == 0)
        return BTE_REJECT(err, node->place, "%s needs 'regions', since there are several materials",
                          node->key);
    BTE_TRY(bte_require_one(node, BTE_NAMES("table", "builtin", "gray", "conductivity"), &source, err));
    BTE_TRY(strcmp(source->key, "conductivity") == 0
                ? read_fourier_material(node, source, material, err)
                : read_boltzmann_material(spec, node, source, material, err));
    if (!isnormal(material->bulk.conductivity) ||
        (bte_has_bands(material) && !isnormal(material->bulk.relaxation)))
        return BTE_REJECT(err, node->place, "%s has a conductivity of %g W/m/K, which cannot be solved for",
                          node->key, material->bulk.conductivity);
    return BTE_OK;
}

int bte_read_materials(struct bte_case *spec, const struct bte_yaml_node *root, struct bte_error *err)
{
    const struct bte_yaml_node *map;
    BTE_TRY(bte_require(root, "materials", &map, err));
    BTE_TRY(bte_expect_map(map, NULL, err));
    spec->materials_place = map->place;
    if (map->n_children < 1 || map->n_children > BTE_MAX_MATERIALS)
        return BTE_REJECT(err, map->place, "there must be 1 to %d materials", BTE_MAX_MATERIALS);
    BTE_ALLOCATE(spec->materials, map->n_children, err);
    BTE_ALLOCATE(spec->material_regions, map->n_children, err);
    for (int m = 0; m < map->n_children; m++)
        BTE_TRY(read_material(spec, &map->children[m], map->n_children == 1, err));
    return BTE_OK;
}
