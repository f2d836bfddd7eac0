/* A case's values that may vary in space and time. */
#include <math.h>

#include "base/memory.h"
#include "solver/case/readers.h"

static int read_points(const struct bte_yaml_node *node, const char *case_file, struct bte_formula **formula,
                       struct bte_error *err)
{
    const struct bte_yaml_node *points, *scale = bte_yaml_get(node, "scale");
    struct bte_points_file file = {.origin = {NULL, node->key, node->place},
                                   .scale_place = scale ? scale->place : BTE_NOWHERE,
                                   .outside = NAN};
    BTE_SCOPED char *path = NULL;
    BTE_TRY(bte_expect_map(node, BTE_NAMES("points", "scale", "column", "outside"), err));
    BTE_TRY(bte_read_number(bte_yaml_get(node, "outside"), BTE_ANY, &file.outside, err));
    BTE_TRY(bte_require(node, "points", &points, err));
    BTE_TRY(bte_read_path(points, case_file, &path, err));
    BTE_TRY(bte_read_word(bte_yaml_get(node, "column"), &file.column, err));
    BTE_TRY(bte_read_axes(scale, BTE_POSITIVE, file.scale, &file.n_scales, err));
    file.path = (struct bte_word){path, points->key, points->place};
    return bte_formula_load(&file, formula, err);
}

int bte_read_formula(const struct bte_yaml_node *node, const char *case_file, struct bte_formula **formula,
                     struct bte_error *err)
{
    if (node && node->kind == BTE_MAP)
        return read_points(node, case_file, formula, err);
    struct bte_word word;
    BTE_TRY(bte_read_word(node, &word, err));
    return word.text ? bte_formula_parse(word, formula, err) : BTE_OK;
}

int bte_read_heating(const struct bte_yaml_node *map, const char *key, const char *case_file,
                     struct bte_formula **density, struct bte_formula **power, struct bte_error *err)
{
    const struct bte_yaml_node *shape = bte_yaml_get(map, key), *watts = bte_yaml_get(map, "power");
    if (!shape && !watts)
        return BTE_REJECT(err, map->place, "%s needs '%s', or a 'power' in watts", map->key, key);
    BTE_TRY(shape ? bte_read_formula(shape, case_file, density, err)
                  : bte_formula_parse((struct bte_word){"1", key, watts->place}, density, err));
    if (!watts)
        return BTE_OK;
    BTE_TRY(bte_read_formula(watts, case_file, power, err));
    if (bte_formula_varies_in_space(*power))
        return BTE_REJECT(err, watts->place,
                          "power may depend on t alone; give its shape in x, y and z as %s", key);
    if (shape && bte_formula_varies_in_time(*density))
        return BTE_REJECT(err, shape->place, "beside a power, %s is only a shape; put t in the power", key);
    return BTE_OK;
}
