/* Materials on cells, and the interfaces between them. */
#ifndef BTE_SOLVER_MODEL_MEDIA_H
#define BTE_SOLVER_MODEL_MEDIA_H

#include "mesh/mesh.h"
#include "solver/case/case.h"

struct bte_media {
    int n_materials, n_interfaces;
    int n_bands; /* of the material with most */
    bool is_sheet;
    struct bte_material *materials;   /* as they are solved, in the case's order */
    struct bte_interface *interfaces; /* those listed, and then those that the mesh turns out to have */
    uint8_t *material_of;             /* [cell] */
};

/* Borrows only the materials' names. Free the media also after a failure. */
int bte_media_init(struct bte_media *media, const struct bte_case *spec, const struct bte_mesh *mesh,
                   struct bte_error *err);
void bte_media_free(struct bte_media *media);

/* The index of the interface between two materials. One that is not listed is added, by diffuse mismatch. */
int bte_media_join(struct bte_media *media, int first, int second, int *index, struct bte_error *err);

static inline const struct bte_material *bte_cell_material(const struct bte_media *media, int32_t cell)
{
    return &media->materials[media->material_of[cell]];
}

#endif
