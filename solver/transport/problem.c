#include "solver/transport/problem.h"

#include <string.h>

#include "base/memory.h"

static int add_bands(struct bte_problem *problem, const struct bte_model *model, struct bte_error *err)
{
    struct bte_transport *t = &problem->transport;
    BTE_TRY(bte_pack_add(&problem->pack, NULL, sizeof(struct bte_band_terms) * t->n_materials * t->n_bands,
                         &t->bands, err));
    for (int m = 0; m < t->n_materials; m++) {
        const struct bte_material *material = &model->spec.materials[m];
        struct bte_band_terms *terms =
            BTE_PACKED(struct bte_band_terms, problem->pack.bytes, t->bands) + (size_t)m * t->n_bands;
        for (int b = 0; b < material->spectrum.n_bands; b++) {
            const struct bte_band *band = &material->spectrum.bands[b];
            if (band->heat_capacity > 0)
                terms[b] = (struct bte_band_terms){
                    .free_path = band->velocity * band->relaxation_time,
                    .weight = band->heat_capacity / band->relaxation_time / material->bulk.relaxation,
                    .gain = band->relaxation_time / material->bulk.heat_capacity,
                    .conductance = band->heat_capacity * band->velocity,
                    .capacity = band->heat_capacity / material->bulk.heat_capacity,
                    .relaxation_time = band->relaxation_time,
                };
        }
    }
    return BTE_OK;
}

/* Crossing 2 i + 0 is interface i as its first material sees it, and 2 i + 1 as its second does. */
static void write_crossing(const struct bte_problem *problem, const struct bte_case *spec, int crossing)
{
    const struct bte_transport *t = &problem->transport;
    const struct bte_interface *interface = &spec->interfaces[crossing / 2];
    const bool first = crossing % 2 == 0;
    const struct bte_spectrum *near = &spec->materials[interface->materials[!first]].spectrum,
                              *far = &spec->materials[interface->materials[first]].spectrum;
    for (int b = 0; b < near->n_bands; b++) {
        const double conductance = near->bands[b].heat_capacity * near->bands[b].velocity;
        double *shares = BTE_PACKED(double, problem->pack.bytes, bte_crossing_row(t, crossing, b));
        for (int c = 0; conductance > 0 && c < far->n_bands; c++) {
            shares[c] =
                interface->exchange[first ? b * far->n_bands + c : c * near->n_bands + b] / conductance;
            shares[t->n_bands] += shares[c];
        }
    }
}

static int add_crossings(struct bte_problem *problem, const struct bte_case *spec, struct bte_error *err)
{
    struct bte_transport *t = &problem->transport;
    const int n_crossings = 2 * spec->n_interfaces;
    BTE_TRY(bte_pack_add(&problem->pack, NULL, sizeof(double) * n_crossings * t->n_bands * (t->n_bands + 1),
                         &t->crossings, err));
    for (int crossing = 0; crossing < n_crossings; crossing++)
        write_crossing(problem, spec, crossing);
    return BTE_OK;
}

static int add_lagged_materials(struct bte_problem *problem, const struct bte_model *model,
                                struct bte_error *err)
{
    struct bte_transport *t = &problem->transport;
    BTE_SCOPED uint8_t *dof_material = NULL;
    BTE_ALLOCATE(dof_material, t->n_dofs, err);
    BTE_TRY(bte_pack_add(&problem->pack, NULL, t->n_lagged, &t->lagged_materials, err));
    for (int32_t cell = 0; t->n_lagged > 0 && cell < t->n_cells; cell++)
        memset(&dof_material[model->space.first_dof[cell]], model->material[cell],
               bte_cell_n_dofs(&model->space, cell));
    const int32_t *lagged_dofs = BTE_PACKED(const int32_t, problem->pack.bytes, t->lagged_dofs);
    for (int32_t outflow = 0; outflow < t->n_lagged; outflow++)
        BTE_PACKED(uint8_t, problem->pack.bytes, t->lagged_materials)
        [outflow] = dof_material[lagged_dofs[outflow]];
    return BTE_OK;
}

/* Source iteration keeps the level at which it starts, and would take very long to move it. */
static struct bte_anchor choose_anchor(const struct bte_model *model)
{
    if (!bte_is_floating(model) || model->spec.settings.iteration == BTE_SOURCE_ITERATION)
        return (struct bte_anchor){0};
    return (struct bte_anchor){model->space.first_dof[model->anchor_cell],
                               bte_cell_n_dofs(&model->space, model->anchor_cell),
                               bte_anchor_strength(model)};
}

/* A few cells tell each band's share of the heat, at little cost. The stride is odd, so that it does not
 * follow the Z-order of a grid. */
static void choose_sampled_cells(struct bte_transport *t)
{
    const int32_t most = 1024;
    t->sample_stride = BTE_CEIL_DIV(t->n_cells, most) | 1;
    t->n_sampled_cells = t->n_histories > 0 ? 0 : BTE_CEIL_DIV(t->n_cells, t->sample_stride);
}

int bte_problem_init(struct bte_problem *problem, const struct bte_model *model,
                     const struct bte_decomposition *share, bool for_gpus, struct bte_error *err)
{
    *problem = (struct bte_problem){
        .transport = {.scheme = model->space.scheme,
                      .has_sources = bte_has_sources(model),
                      .n_histories = bte_n_histories(&model->spec),
                      .n_cells = model->mesh->n_cells,
                      .n_dofs = model->space.n_dofs,
                      .n_bdofs = model->boundary.n_bdofs,
                      .n_diffuse_bdofs = model->boundary.n_diffuse_bdofs,
                      .n_materials = model->spec.n_materials,
                      .n_bands = model->n_bands,
                      .n_polar = model->angles.n_polar,
                      .n_beams = share->n_beams,
                      .first_own_band = share->first_band,
                      .n_own_bands = share->n_bands,
                      .n_coarse_materials = bte_needs_band_balance(model) ? model->spec.n_materials : 0,
                      .anchor = choose_anchor(model)},
        .sources = model->sources,
    };
    struct bte_transport *t = &problem->transport;
    struct bte_pack *pack = &problem->pack;
    choose_sampled_cells(t);
    BTE_TRY(bte_pack_add(pack, model->angles.polar, t->n_polar * sizeof(struct bte_polar), &t->polar, err));
    BTE_TRY(bte_pack_add(pack, model->boundary.bdofs, t->n_bdofs * sizeof(struct bte_boundary_dof), &t->bdofs,
                         err));
    BTE_TRY(bte_pack_add(pack, model->space.dof_share, t->n_dofs * sizeof(double), &t->dof_share, err));
    BTE_TRY(add_bands(problem, model, err));
    BTE_TRY(add_crossings(problem, &model->spec, err));
    BTE_TRY(bte_add_geometry(problem, &model->space, err));
    const bool iterates = model->spec.settings.linear == BTE_BICGSTAB; /* for as long as there are levels */
    BTE_TRY(bte_add_schedules(problem, model, share,
                              for_gpus || iterates ? BTE_IN_WIDE_LEVELS : BTE_DEPTH_FIRST, err));
    BTE_TRY(add_lagged_materials(problem, model, err));
    return iterates ? bte_convert_schedules(problem, model, err) : BTE_OK;
}

void bte_problem_free(struct bte_problem *problem)
{
    free(problem->pack.bytes);
    free(problem->entries);
}
