#include "solver/model/model.h"

#include "base/memory.h"
#include "solver/model/couplings/interfaces.h"
#include "solver/model/couplings/stretch.h"
#include "solver/model/couplings/walls.h"
#include "solver/model/loads/level.h"
#include "solver/model/sharing.h"

static int couple(struct bte_model *model, struct bte_error *err)
{
    BTE_TRY(bte_boundary_init(&model->boundary, &model->space, err));
    BTE_TRY(bte_assign_walls(&model->boundary, model->spec, err));
    BTE_TRY(bte_add_interfaces(&model->boundary, &model->media, err));
    BTE_TRY(bte_find_bodies(&model->bodies, model->spec, &model->boundary, err));
    bool is_swept[BTE_MAX_MATERIALS];
    for (int m = 0; m < model->media.n_materials; m++)
        is_swept[m] = !model->media.materials[m].obeys_fourier;
    BTE_TRY(bte_boundary_finish(&model->boundary, model->media.original_of, is_swept, err));
    return bte_check_mirrors(&model->boundary, model->spec, err);
}

static int complete_media(struct bte_model *model, struct bte_error *err)
{
    BTE_TRY(bte_media_complete(&model->media, model->spec, model->loads.reference_temperature, err));
    bte_set_interface_resistances(&model->boundary, &model->media);
    return bte_check_temperatures(&model->loads, model->spec, &model->media, err);
}

int bte_model_build(struct bte_model *model, struct bte_phases *phases, struct bte_error *err)
{
    BTE_TRY(bte_space_init(&model->space, model->mesh, model->spec->settings.order, err));
    BTE_TRY(bte_media_init(&model->media, model->spec, model->mesh, err));
    BTE_TRY(couple(model, err));
    bte_end_phase(phases, BTE_PHASE_MODEL);
    BTE_TRY(bte_find_loads(model, model->spec, &model->loads, err));
    bte_end_phase(phases, BTE_PHASE_LOADS);
    BTE_TRY(complete_media(model, err));
    BTE_TRY(bte_stretch_normals(&model->boundary, &model->media, err));
    BTE_TRY(bte_gradient_init(&model->gradient, model->spec, model->mesh, &model->media, err));
    BTE_TRY(bte_probes_init(&model->probes, model->spec, &model->space, err));
    bte_end_phase(phases, BTE_PHASE_MODEL);
    return BTE_OK;
}

void bte_model_destroy(struct bte_model *model)
{
    if (!model)
        return;
    bte_drop_shared_arrays(model);
    bte_probes_free(&model->probes);
    bte_loads_free(&model->loads);
    bte_boundary_free(&model->boundary);
    bte_media_free(&model->media);
    bte_space_free(&model->space);
    bte_mesh_destroy((struct bte_mesh *)model->mesh);
    bte_case_destroy((struct bte_case *)model->spec);
    free(model);
}

int bte_find_loads(const struct bte_model *model, const struct bte_case *spec, struct bte_loads *loads,
                   struct bte_error *err)
{
    for (int a = 0; a < BTE_N_ARRAY_KINDS; a++)
        if (spec->arrays[a].values && spec->arrays[a].count != (size_t)model->mesh->n_cells)
            return BTE_REJECT(err, BTE_NOWHERE,
                              "the array of the %s has %zu values, but the mesh has %d cells",
                              bte_array_names[a], spec->arrays[a].count, model->mesh->n_cells);
    BTE_TRY(bte_loads_init(loads, spec, &model->boundary, err));
    return bte_level_loads(loads, spec, bte_is_floating(&model->bodies), err);
}

void bte_swap_loads(struct bte_model *model, struct bte_case **spec, struct bte_loads *loads)
{
    struct bte_case *earlier = (struct bte_case *)model->spec;
    model->spec = *spec;
    *spec = earlier;
    BTE_SWAP(model->loads, *loads);
    for (int m = 0; m < model->media.n_materials; m++) /* all else that the model borrows from its case */
        model->media.materials[m].name = model->spec->materials[m].name;
}
