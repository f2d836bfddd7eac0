/* Gives each cell its material. */
#include <string.h>

#include "base/memory.h"
#include "solver/case/yaml/values.h"
#include "solver/model/model.h"

enum { UNASSIGNED = BTE_MAX_MATERIALS };

static int fill_region(struct bte_model *model, int material, const struct bte_yaml_node *name_node,
                       struct bte_error *err)
{
    const struct bte_group *region;
    const char *name;
    BTE_TRY(bte_read_text(name_node, &name, err));
    BTE_TRY(bte_find_group(&model->mesh->regions, "region", name, name_node->place, &region, err));
    for (int32_t m = 0; m < region->n_members; m++) {
        uint8_t *assigned = &model->material[region->members[m]];
        if (*assigned != UNASSIGNED && *assigned != material)
            return BTE_REJECT(err, name_node->place, "region '%s' has cells that are already %s", name,
                              model->spec.materials[*assigned].node->key);
        *assigned = material;
    }
    return BTE_OK;
}

int bte_assign_materials(struct bte_model *model, struct bte_error *err)
{
    const struct bte_case *spec = &model->spec;
    const struct bte_mesh *mesh = model->mesh;
    model->n_bands = bte_case_n_bands(spec);
    BTE_ALLOCATE(model->material, mesh->n_cells, err);
    if (bte_n_items(bte_yaml_get(spec->materials[0].node, "regions")) == 0)
        return BTE_OK;

    memset(model->material, UNASSIGNED, mesh->n_cells);
    for (int material = 0; material < spec->n_materials; material++) {
        const struct bte_yaml_node *regions = bte_yaml_get(spec->materials[material].node, "regions");
        for (int r = 0; r < bte_n_items(regions); r++)
            BTE_TRY(fill_region(model, material, bte_item(regions, r), err));
    }
    for (const struct bte_group *region = mesh->regions.items;
         region < mesh->regions.items + mesh->regions.count; region++)
        for (int32_t m = 0; m < region->n_members; m++)
            if (model->material[region->members[m]] == UNASSIGNED)
                return BTE_REJECT(err, bte_yaml_get(&spec->document.root, "materials")->place,
                                  "no material lists region '%s'", region->name);
    return BTE_OK;
}
