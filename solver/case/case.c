#include "solver/case/case.h"

#include <string.h>

#include "base/memory.h"
#include "solver/case/yaml/values.h"

const char *const bte_wall_type_names[] = {[BTE_ISOTHERMAL] = "isothermal", [BTE_DIFFUSE] = "diffuse",
                                           [BTE_SPECULAR] = "specular",     [BTE_FLUX] = "flux",
                                           [BTE_PERIODIC] = "periodic",     NULL};
const char *const bte_equation_names[] = {
    [BTE_BOLTZMANN_EQUATION] = "boltzmann", [BTE_FOURIERS_LAW] = "fourier", NULL};
const char *const bte_linear_solver_names[] = {[BTE_SWEEP] = "sweep", [BTE_BICGSTAB] = "bicgstab", NULL};
const char *const bte_iteration_names[] = {[BTE_GMRES] = "gmres", [BTE_SOURCE_ITERATION] = "source", NULL};

static int read_box(const struct bte_yaml_node *node, struct bte_box *box, struct bte_error *err)
{
    const struct bte_yaml_node *size, *cells;
    BTE_TRY(bte_expect_map(node, BTE_NAMES("size", "cells", "simplices"), err));
    BTE_TRY(bte_require(node, "size", &size, err));
    BTE_TRY(bte_require(node, "cells", &cells, err));
    BTE_TRY(bte_read_axes(size, BTE_POSITIVE, box->size, &box->dimension, err));
    if (bte_n_items(cells) != box->dimension)
        return BTE_REJECT(err, cells->place, "cells has %d numbers, but size has %d", bte_n_items(cells),
                          box->dimension);
    for (int k = 0; k < box->dimension; k++)
        BTE_TRY(bte_read_integer(bte_item(cells, k), 1, INT32_MAX, &box->cells[k], err));
    return bte_read_flag(bte_yaml_get(node, "simplices"), &box->simplices, err);
}

static int read_mesh(struct bte_case *spec, bool is_given, struct bte_error *err)
{
    const struct bte_yaml_node *node = bte_yaml_get(&spec->document.root, "mesh");
    if (!is_given)
        BTE_TRY(bte_require(&spec->document.root, "mesh", &node, err));
    BTE_TRY(bte_expect_map(node, BTE_NAMES("file", "box", "scale", "refine"), err));
    BTE_TRY(bte_read_integer(bte_yaml_get(node, "refine"), 0, 20, &spec->n_refinements, err));
    BTE_TRY(bte_read_axes(bte_yaml_get(node, "scale"), BTE_POSITIVE, spec->scale, &spec->n_scale_axes, err));
    for (int k = spec->n_scale_axes; k < 3; k++)
        spec->scale[k] = spec->scale[0];
    spec->mesh_node = &spec->document.root;
    if (is_given && (bte_yaml_get(node, "file") || bte_yaml_get(node, "box")))
        return BTE_REJECT(err, node->place, "the mesh is given in memory, so the case takes no file or box");
    if (is_given)
        return BTE_OK;
    BTE_TRY(bte_require_one(node, BTE_NAMES("file", "box"), &spec->mesh_node, err));
    if (strcmp(spec->mesh_node->key, "box") == 0)
        return read_box(spec->mesh_node, &spec->box, err);
    return bte_read_path(spec->mesh_node, &spec->document, &spec->mesh_path, err);
}

static int read_period(const struct bte_yaml_node *node, struct bte_wall *wall, struct bte_error *err)
{
    const char *name;
    BTE_TRY(bte_require(node, "partner", &wall->partner, err));
    BTE_TRY(bte_read_text(wall->partner, &name, err));
    return bte_read_number(bte_yaml_get(node, "temperature_jump"), BTE_ANY, &wall->jump, err);
}

static int read_wall(const struct bte_case *spec, const struct bte_yaml_node *node, struct bte_wall *wall,
                     struct bte_error *err)
{
    static const char *const keys[][2] = {[BTE_ISOTHERMAL] = {"temperature", ""},
                                          [BTE_DIFFUSE] = {"specularity", ""},
                                          [BTE_SPECULAR] = {"", ""},
                                          [BTE_FLUX] = {"heat_flux", ""},
                                          [BTE_PERIODIC] = {"partner", "temperature_jump"}};
    const struct bte_yaml_node *type_node, *value;
    int type;
    wall->node = node;
    BTE_TRY(bte_expect_map(
        node, BTE_NAMES("type", "temperature", "heat_flux", "specularity", "partner", "temperature_jump"),
        err));
    BTE_TRY(bte_require(node, "type", &type_node, err));
    BTE_TRY(bte_read_choice(type_node, bte_wall_type_names, &type, err));
    wall->type = type;
    for (const struct bte_yaml_node *child = node->children; child < node->children + node->n_children;
         child++)
        if (child != type_node && strcmp(child->key, keys[type][0]) != 0 &&
            strcmp(child->key, keys[type][1]) != 0)
            return BTE_REJECT(err, child->place, "a wall of type %s takes no '%s'", type_node->text,
                              child->key);

    wall->specularity = type == BTE_SPECULAR || type == BTE_PERIODIC;
    if (type == BTE_PERIODIC)
        return read_period(node, wall, err);
    if (type == BTE_SPECULAR || type == BTE_DIFFUSE)
        return bte_read_number(bte_yaml_get(node, "specularity"), BTE_FRACTION, &wall->specularity, err);
    BTE_TRY(bte_require(node, keys[type][0], &value, err));
    return bte_formula_create(value, &spec->document, &wall->value, err);
}

static int read_walls(struct bte_case *spec, const struct bte_yaml_node *listed,
                      const struct bte_yaml_node *fallback, struct bte_error *err)
{
    BTE_TRY(bte_expect_map(listed, NULL, err));
    const int n_listed = listed ? listed->n_children : 0;
    BTE_ALLOCATE(spec->walls, n_listed + 1, err);
    for (int w = 0; w < n_listed; w++)
        BTE_TRY(read_wall(spec, &listed->children[w], &spec->walls[spec->n_walls++], err));
    spec->has_default_wall = fallback != NULL;
    if (fallback)
        BTE_TRY(read_wall(spec, fallback, &spec->walls[spec->n_walls++], err));
    if (fallback && spec->walls[n_listed].type == BTE_PERIODIC)
        return BTE_REJECT(err, fallback->place,
                          "default_boundary cannot be periodic; list each pair under 'boundaries'");
    return BTE_OK;
}

static int read_sources(struct bte_case *spec, const struct bte_yaml_node *node, struct bte_error *err)
{
    BTE_ALLOCATE(spec->sources, bte_n_items(node), err);
    for (int s = 0; s < bte_n_items(node); s++) {
        struct bte_source *source = &spec->sources[spec->n_sources++];
        const struct bte_yaml_node *power;
        source->node = bte_item(node, s);
        BTE_TRY(bte_expect_map(source->node, BTE_NAMES("region", "power_density", "modulation"), err));
        BTE_TRY(bte_require(source->node, "power_density", &power, err));
        BTE_TRY(bte_formula_create(power, &spec->document, &source->power_density, err));
        const struct bte_yaml_node *modulation = bte_yaml_get(source->node, "modulation");
        if (!modulation)
            continue;
        BTE_TRY(bte_formula_create(modulation, &spec->document, &source->modulation, err));
        if (bte_formula_varies_in_space(source->modulation))
            return BTE_REJECT(err, modulation->place,
                              "modulation may depend on t alone; put x, y and z in power_density");
        if (bte_formula_varies_in_time(source->power_density))
            bte_formula_modulate(source->power_density, source->modulation);
    }
    return BTE_OK;
}

static int read_probe(const struct bte_case *spec, const struct bte_yaml_node *node, struct bte_probe *probe,
                      struct bte_error *err)
{
    probe->node = node;
    if (node->kind != BTE_MAP)
        return bte_read_axes(node, BTE_ANY, probe->position, &probe->n_axes, err);
    const struct bte_yaml_node *weight = bte_yaml_get(node, "weight");
    BTE_TRY(bte_expect_map(node, BTE_NAMES("boundary", "weight"), err));
    BTE_TRY(bte_require(node, "boundary", &probe->boundary, err));
    if (!weight)
        return BTE_OK;
    BTE_TRY(bte_formula_create(weight, &spec->document, &probe->weight, err));
    if (bte_formula_varies_in_time(probe->weight))
        return BTE_REJECT(err, weight->place, "a probe's weight cannot depend on t");
    return BTE_OK;
}

static int read_probes(struct bte_case *spec, const struct bte_yaml_node *node, struct bte_error *err)
{
    BTE_TRY(bte_expect_map(node, NULL, err));
    const int count = node ? node->n_children : 0;
    BTE_ALLOCATE(spec->probes, count, err);
    for (int p = 0; p < count; p++)
        BTE_TRY(read_probe(spec, &node->children[p], &spec->probes[spec->n_probes++], err));
    return BTE_OK;
}

static int read_angles(struct bte_case *spec, const struct bte_yaml_node *node, struct bte_error *err)
{
    BTE_TRY(bte_expect_map(node, BTE_NAMES("polar", "azimuthal"), err));
    BTE_TRY(bte_read_integer(bte_yaml_get(node, "polar"), 1, 1024, &spec->quadrature.n_polar, err));
    return bte_read_integer(bte_yaml_get(node, "azimuthal"), 1, 1024, &spec->quadrature.n_azimuthal, err);
}

static int read_settings(struct bte_settings *settings, const struct bte_yaml_node *node,
                         struct bte_error *err)
{
    int equation = settings->equation, linear = settings->linear, iteration = settings->iteration;
    BTE_TRY(bte_expect_map(
        node,
        BTE_NAMES("equation", "order", "linear", "iteration", "tolerance", "max_sweeps", "restart", "start"),
        err));
    BTE_TRY(bte_read_choice(bte_yaml_get(node, "equation"), bte_equation_names, &equation, err));
    BTE_TRY(bte_read_integer(bte_yaml_get(node, "order"), 1, 2, &settings->order, err));
    BTE_TRY(bte_read_choice(bte_yaml_get(node, "linear"), bte_linear_solver_names, &linear, err));
    BTE_TRY(bte_read_choice(bte_yaml_get(node, "iteration"), bte_iteration_names, &iteration, err));
    BTE_TRY(bte_read_number(bte_yaml_get(node, "tolerance"), BTE_POSITIVE, &settings->tolerance, err));
    BTE_TRY(bte_read_integer(bte_yaml_get(node, "max_sweeps"), 1, INT32_MAX, &settings->max_sweeps, err));
    BTE_TRY(bte_read_integer(bte_yaml_get(node, "restart"), 1, 1000, &settings->restart, err));
    settings->equation = equation;
    settings->linear = linear;
    settings->iteration = iteration;
    if (linear == BTE_BICGSTAB && (settings->order != 1 || iteration != BTE_SOURCE_ITERATION))
        return BTE_REJECT(err, bte_yaml_get(node, "linear")->place,
                          "bicgstab needs 'order: 1' and 'iteration: source'");
    if (settings->tolerance >= 1)
        return BTE_REJECT(err, bte_yaml_get(node, "tolerance")->place,
                          "tolerance is relative, so it must be below 1");
    return BTE_OK;
}

static int read_output(struct bte_case *spec, const struct bte_yaml_node *node, struct bte_error *err)
{
    BTE_TRY(bte_expect_map(node, BTE_NAMES("band_temperatures", "interval"), err));
    return bte_read_flag(bte_yaml_get(node, "band_temperatures"), &spec->band_temperatures, err);
}

int bte_case_read(struct bte_case *spec, bool is_mesh_given, struct bte_error *err)
{
    *spec = (struct bte_case){
        .document = spec->document,
        .n_scale_axes = 1,
        .scale = {1},
        .mean_temperature = 300,
        .quadrature = {.n_polar = 4, .n_azimuthal = 4},
        .settings = {.order = 2,
                     .linear = BTE_SWEEP,
                     .iteration = BTE_GMRES,
                     .tolerance = 1e-8,
                     .max_sweeps = 500,
                     .restart = 60},
    };
    const struct bte_yaml_node *root = &spec->document.root, *materials;
    BTE_TRY(bte_expect_map(root,
                           BTE_NAMES("mesh", "materials", "boundaries", "default_boundary", "interfaces",
                                     "mean_temperature", "sources", "angles", "probes", "solver", "time",
                                     "output"),
                           err));
    BTE_TRY(read_mesh(spec, is_mesh_given, err));
    BTE_TRY(bte_require(root, "materials", &materials, err));
    BTE_TRY(bte_read_materials(spec, materials, err));
    BTE_TRY(read_walls(spec, bte_yaml_get(root, "boundaries"), bte_yaml_get(root, "default_boundary"), err));
    const struct bte_yaml_node *interfaces = bte_yaml_get(root, "interfaces");
    for (int i = 0; i < bte_n_items(interfaces); i++)
        BTE_TRY(bte_read_interface(spec, bte_item(interfaces, i), err));
    BTE_TRY(bte_read_number(bte_yaml_get(root, "mean_temperature"), BTE_ANY, &spec->mean_temperature, err));
    BTE_TRY(read_sources(spec, bte_yaml_get(root, "sources"), err));
    BTE_TRY(read_probes(spec, bte_yaml_get(root, "probes"), err));
    BTE_TRY(read_angles(spec, bte_yaml_get(root, "angles"), err));
    BTE_TRY(read_settings(&spec->settings, bte_yaml_get(root, "solver"), err));
    BTE_TRY(read_output(spec, bte_yaml_get(root, "output"), err));
    return bte_read_timeline(spec, root, err);
}

int bte_case_load(struct bte_case *spec, const char *path, const char *const settings[], int n_settings,
                  struct bte_error *err)
{
    *spec = (struct bte_case){0};
    BTE_TRY(bte_document_load(&spec->document, path, err));
    for (int s = 0; s < n_settings; s++)
        BTE_TRY(bte_document_set(&spec->document, settings[s], err));
    return bte_case_read(spec, false, err);
}

void bte_case_free(struct bte_case *spec)
{
    for (int m = 0; m < spec->n_materials; m++)
        free(spec->materials[m].spectrum.bands);
    for (int w = 0; w < spec->n_walls; w++)
        bte_formula_destroy(spec->walls[w].value);
    for (int s = 0; s < spec->n_sources; s++) {
        bte_formula_destroy(spec->sources[s].power_density);
        bte_formula_destroy(spec->sources[s].modulation);
    }
    for (int p = 0; p < spec->n_probes; p++)
        bte_formula_destroy(spec->probes[p].weight);
    bte_formula_destroy(spec->time.initial_temperature);
    free(spec->start_folder);
    for (int i = 0; i < spec->n_interfaces; i++)
        free(spec->interfaces[i].exchange);
    free(spec->interfaces);
    free(spec->materials);
    free(spec->walls);
    free(spec->sources);
    free(spec->probes);
    free(spec->mesh_path);
    bte_document_free(&spec->first_document);
    bte_document_free(&spec->document);
}

struct bte_place bte_boundaries_place(const struct bte_case *spec)
{
    const struct bte_yaml_node *node = bte_yaml_get(&spec->document.root, "boundaries");
    return node ? node->place : spec->document.root.place;
}

int bte_case_n_bands(const struct bte_case *spec)
{
    int n_bands = 0;
    for (int m = 0; m < spec->n_materials; m++)
        n_bands = BTE_MAX(n_bands, spec->materials[m].spectrum.n_bands);
    return n_bands;
}
