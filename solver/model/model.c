#include "solver/model/model.h"

#include "base/memory.h"
#include "mesh/generate/refine.h"
#include "mesh/read/read.h"
#include "solver/case/yaml/values.h"
#include "solver/methods/footprint.h"
#include "solver/model/loads/loads.h"
#include "solver/model/warnings/warnings.h"

static int raw_mesh(const struct bte_case *spec, int n_ranks, struct bte_raw_mesh *raw, struct bte_error *err)
{
    if (spec->mesh_path)
        return bte_mesh_read(spec->mesh_path, spec->mesh_node->place, raw, err);
    raw->file = spec->mesh_node->place.file;
    BTE_TRY(bte_check_box_fits(spec, n_ranks, err));
    return bte_generate_box(&spec->box, raw, err);
}

static int load_mesh(struct bte_model *model, const struct bte_raw_mesh *given, int n_ranks,
                     struct bte_error *err)
{
    const struct bte_case *spec = &model->spec;
    BTE_SCOPED_RAW_MESH own = {0};
    if (!given)
        BTE_TRY(raw_mesh(spec, n_ranks, &own, err));
    const struct bte_raw_mesh *raw = given ? given : &own;
    if (spec->n_scale_axes > 1 && spec->n_scale_axes < bte_raw_dimension(raw))
        return BTE_REJECT(err, spec->mesh_node->place,
                          "scale needs one number, or one for each of the mesh's 3 axes");
    if (spec->n_refinements > 0)
        BTE_TRY(bte_check_refinement_fits(spec, raw, n_ranks, err));

    /* Checked as it was meshed: refinement would hide that a chord spans several faces. */
    BTE_TRY(bte_mesh_create(raw, spec->scale, &model->mesh, err));
    if (given || spec->mesh_path) {
        BTE_TRY(bte_check_mesh_unit(model, err));
        BTE_TRY(bte_check_slits(spec, model->mesh, raw->file, err));
    }
    if (spec->n_refinements == 0)
        return BTE_OK;
    for (int r = 0; r < spec->n_refinements; r++, raw = &own) {
        BTE_SCOPED_RAW_MESH fine = {0};
        BTE_TRY(bte_refine(raw, &fine, err));
        BTE_SWAP(own, fine);
    }
    bte_mesh_destroy(model->mesh);
    return bte_mesh_create(raw, spec->scale, &model->mesh, err);
}

int bte_find_group(const struct bte_groups *groups, const char *what, const char *name,
                   struct bte_place place, const struct bte_group **group, struct bte_error *err)
{
    *group = bte_groups_find(groups, name);
    if (*group)
        return BTE_OK;
    BTE_SCOPED const char **names = NULL;
    BTE_ALLOCATE(names, groups->count + 1, err);
    for (int g = 0; g < groups->count; g++)
        names[g] = groups->items[g].name;
    (void)bte_reject_unknown(place, what, name, names, err);
    return BTE_BAD_INPUT;
}

static int check_scales(const struct bte_case *spec, const struct bte_mesh *mesh, struct bte_error *err)
{
    for (int s = 0; s < spec->n_sources; s++)
        BTE_TRY(bte_formula_check_scale(spec->sources[s].power_density, mesh->lower, mesh->upper, err));
    for (int w = 0; w < spec->n_walls; w++)
        if (spec->walls[w].value)
            BTE_TRY(bte_formula_check_scale(spec->walls[w].value, mesh->lower, mesh->upper, err));
    if (spec->time.initial_temperature)
        BTE_TRY(bte_formula_check_scale(spec->time.initial_temperature, mesh->lower, mesh->upper, err));
    return BTE_OK;
}

int bte_model_build(struct bte_model *model, const struct bte_raw_mesh *mesh, int n_ranks,
                    struct bte_error *err)
{
    const struct bte_case *spec = &model->spec;
    BTE_TRY(load_mesh(model, mesh, n_ranks, err));
    if (spec->settings.equation == BTE_FOURIERS_LAW)
        bte_take_fourier_limit(&model->spec, model->mesh);
    if (spec->quadrature.is_sheet && model->mesh->dimension == 3)
        return BTE_REJECT(err, spec->materials->node->place,
                          "%s is two-dimensional, so it needs a 1D or 2D mesh", spec->materials->node->key);
    BTE_TRY(bte_check_mesh_fits(spec, model->mesh, n_ranks, err));
    BTE_TRY(bte_angles_init(&model->angles, model->mesh->dimension, spec->quadrature, err));
    BTE_TRY(bte_space_init(&model->space, model->mesh, spec->settings.order, err));
    BTE_TRY(bte_assign_materials(model, err));
    BTE_TRY(bte_build_boundary(model, err));
    int restart;
    BTE_TRY(bte_fit_basis(spec, bte_model_footprint(model, 1, 1.0 / n_ranks, 1), bte_memory_limit(), &restart,
                          err));
    BTE_TRY(check_scales(spec, model->mesh, err));
    BTE_TRY(bte_apply_loads(model, err));
    return bte_place_probes(model, err);
}

int bte_model_try_drive(struct bte_model *model, struct bte_case *changed, struct bte_model *with_loads,
                        struct bte_error *err)
{
    bte_swap_drives(&model->spec, changed);
    *with_loads = *model;
    with_loads->sources = with_loads->initial = NULL;
    with_loads->loads = (struct bte_loads){0};
    BTE_TRY(check_scales(&model->spec, model->mesh, err));
    return bte_apply_loads(with_loads, err);
}

void bte_model_settle_drive(struct bte_model *model, struct bte_case *changed, struct bte_model *with_loads,
                            bool keep)
{
    if (keep) {
        BTE_SWAP(*model, *with_loads);
        bte_retire_drive(&model->spec, changed);
    } else {
        bte_swap_drives(&model->spec, changed);
        bte_case_free(changed);
    }
    bte_loads_free(&with_loads->loads);
    free(with_loads->sources);
    free(with_loads->initial);
}

void bte_model_free(struct bte_model *model)
{
    struct bte_boundary *boundary = &model->boundary;
    for (int r = 0; r < boundary->n_reflections; r++)
        bte_reflection_free(&boundary->reflections[r]);
    free(boundary->reflections);
    free(boundary->periods);
    free(boundary->n_interface_faces);
    free(boundary->faces);
    free(boundary->face_of_side);
    free(boundary->bdofs);
    free(boundary->bdof_area);
    free(model->probe_terms);
    free(model->probe_start);
    bte_loads_free(&model->loads);
    free(model->sources);
    free(model->initial);
    free(model->orbit);
    free(model->material);
    bte_space_free(&model->space);
    bte_angles_free(&model->angles);
    bte_mesh_destroy(model->mesh);
    bte_case_free(&model->spec);
}
