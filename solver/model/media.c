#include "solver/model/media.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

enum { UNASSIGNED = BTE_MAX_MATERIALS };

static int copy_materials(struct bte_media *media, const struct bte_case *spec, struct bte_error *err)
{
    BTE_ALLOCATE(media->materials, spec->n_materials, err);
    for (const struct bte_material *given = spec->materials; given < spec->materials + spec->n_materials;
         given++) {
        struct bte_material *material = &media->materials[media->n_materials++];
        *material = *given;
        BTE_DUPLICATE(material->spectrum.bands, given->spectrum.bands, given->spectrum.n_bands, err);
    }
    for (const struct bte_interface *given = spec->interfaces; given < spec->interfaces + spec->n_interfaces;
         given++) {
        BTE_APPEND(media->interfaces, media->n_interfaces, *given, err);
        BTE_DUPLICATE(media->interfaces[media->n_interfaces - 1].exchange, given->exchange,
                      bte_exchange_size(given, spec->materials), err);
    }
    return BTE_OK;
}

static void find_originals(struct bte_media *media, int32_t n_cells)
{
    for (int m = 0; m < media->n_materials; m++)
        while (media->original[m] < m &&
               !bte_are_alike(&media->materials[media->original[m]], &media->materials[m]))
            media->original[m]++;
    for (int32_t cell = 0; cell < n_cells; cell++)
        media->original_of[cell] = media->original[media->material_of[cell]];
}

static int fill_region(struct bte_media *media, const struct bte_mesh *mesh, int material,
                       struct bte_word name, struct bte_error *err)
{
    const struct bte_group *region;
    BTE_TRY(bte_find_group(&mesh->regions, "region", name, &region, err));
    for (int32_t m = 0; m < region->n_members; m++) {
        uint8_t *assigned = &media->material_of[region->members[m]];
        if (*assigned != UNASSIGNED && *assigned != material)
            return BTE_REJECT(err, name.place, "region '%s' has cells that are already %s", name.text,
                              media->materials[*assigned].name.text);
        *assigned = material;
    }
    return BTE_OK;
}

static int fill_regions(struct bte_media *media, const struct bte_case *spec, const struct bte_mesh *mesh,
                        struct bte_error *err)
{
    memset(media->material_of, UNASSIGNED, mesh->n_cells);
    for (int material = 0; material < spec->n_materials; material++)
        for (int r = 0; r < spec->material_regions[material].count; r++)
            BTE_TRY(fill_region(media, mesh, material, spec->material_regions[material].items[r], err));
    for (const struct bte_group *region = mesh->regions.items;
         region < mesh->regions.items + mesh->regions.count; region++)
        for (int32_t m = 0; m < region->n_members; m++)
            if (media->material_of[region->members[m]] == UNASSIGNED)
                return BTE_REJECT(err, spec->materials_place, "no material lists region '%s'", region->name);
    return BTE_OK;
}

int bte_media_init(struct bte_media *media, const struct bte_case *spec, const struct bte_mesh *mesh,
                   struct bte_error *err)
{
    *media = (struct bte_media){.n_bands = bte_case_n_bands(spec), .is_sheet = spec->quadrature.is_sheet};
    for (const struct bte_material *m = spec->materials; m < spec->materials + spec->n_materials; m++)
        if (media->is_sheet && mesh->dimension == 3 && bte_has_bands(m))
            return BTE_REJECT(err, m->name.place, "%s is two-dimensional, so it needs a 1D or 2D mesh",
                              m->name.text);
    BTE_TRY(copy_materials(media, spec, err));
    BTE_ALLOCATE(media->material_of, mesh->n_cells, err);
    BTE_ALLOCATE(media->original_of, mesh->n_cells, err);
    if (spec->material_regions[0].count > 0)
        BTE_TRY(fill_regions(media, spec, mesh, err));
    find_originals(media, mesh->n_cells);
    return BTE_OK;
}

void bte_media_free(struct bte_media *media)
{
    for (int m = 0; m < media->n_materials; m++)
        free(media->materials[m].spectrum.bands);
    for (int i = 0; i < media->n_interfaces; i++)
        free(media->interfaces[i].exchange);
    free(media->materials);
    free(media->interfaces);
    free(media->material_of);
    free(media->original_of);
}

bool bte_media_are_parted(const struct bte_media *media, int first, int second)
{
    return first != second &&
           (media->original[first] != media->original[second] ||
            bte_find_interface(media->interfaces, media->n_interfaces, first, second) < media->n_interfaces);
}

int bte_media_join(struct bte_media *media, int first, int second, int *index, struct bte_error *err)
{
    *index = bte_find_interface(media->interfaces, media->n_interfaces, first, second);
    if (*index < media->n_interfaces)
        return BTE_OK;
    const struct bte_interface interface = {.materials = {BTE_MIN(first, second), BTE_MAX(first, second)}};
    BTE_APPEND(media->interfaces, media->n_interfaces, interface, err);
    return bte_interface_by_resistance(&media->interfaces[*index], media->materials, NAN,
                                       (struct bte_word){0},
                                       media->materials[interface.materials[1]].name.place, err);
}
