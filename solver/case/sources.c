#include "base/memory.h"
#include "mesh/vector3.h"
#include "solver/case/readers.h"

static int read_source(const struct bte_yaml_node *node, const char *case_file, struct bte_source *source,
                       struct bte_error *err)
{
    const struct bte_yaml_node *regions = bte_yaml_get(node, "region"),
                               *modulation = bte_yaml_get(node, "modulation");
    source->place = node->place;
    BTE_TRY(bte_expect_map(node, BTE_NAMES("region", "power_density", "power", "modulation"), err));
    BTE_TRY(bte_read_heating(node, "power_density", case_file, &source->power_density, &source->power, err));
    BTE_TRY(bte_read_words(regions, &source->regions, err));
    if (regions && source->regions.count == 0)
        return BTE_REJECT(err, regions->place, "region needs a name; leave it out to heat the whole mesh");
    if (!modulation)
        return BTE_OK;
    BTE_TRY(bte_read_formula(modulation, case_file, &source->modulation, err));
    if (bte_formula_varies_in_space(source->modulation))
        return BTE_REJECT(err, modulation->place,
                          "modulation may depend on t alone; put x, y and z in power_density");
    if (source->power)
        bte_formula_modulate(source->power, source->modulation);
    else if (bte_formula_varies_in_time(source->power_density))
        bte_formula_modulate(source->power_density, source->modulation);
    return BTE_OK;
}

int bte_read_sources(struct bte_case *spec, const struct bte_yaml_node *root, struct bte_error *err)
{
    const struct bte_yaml_node *list = bte_yaml_get(root, "sources");
    BTE_ALLOCATE(spec->sources, bte_n_items(list), err);
    for (int s = 0; s < bte_n_items(list); s++)
        BTE_TRY(read_source(bte_item(list, s), spec->file, &spec->sources[spec->n_sources++], err));
    return BTE_OK;
}

int bte_read_gradient(struct bte_case *spec, const struct bte_yaml_node *root, struct bte_error *err)
{
    const struct bte_yaml_node *node = bte_yaml_get(root, "gradient");
    if (!node)
        return BTE_OK;
    spec->gradient_place = node->place;
    BTE_TRY(bte_read_axes(node, BTE_ANY, spec->gradient, &(int){0}, err));
    spec->quadrature.is_two_sided = bte_length(spec->gradient) > 0;
    if (spec->quadrature.is_two_sided && bte_is_transient(spec))
        return BTE_REJECT(err, node->place, "a gradient needs a steady case; in time, use periodic walls");
    return BTE_OK;
}
