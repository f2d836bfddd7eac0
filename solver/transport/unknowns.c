/* The norm of the outer iteration. A dof's temperature has weight 1, and the intensities at a wall's dof
 * share a weight of 1 by the heat that each carries. */
#include "base/memory.h"
#include "mesh/vector3.h"
#include "solver/transport/problem.h"

static double band_share(const struct bte_model *model, const struct bte_problem *problem, int material,
                         int band)
{
    const struct bte_transport *t = &problem->transport;
    return BTE_PACKED(const struct bte_band_terms, problem->pack.bytes,
                      t->bands)[material * t->n_bands + band]
               .conductance /
           model->spec.materials[material].bulk.conductance;
}

static void weigh_lagged(const struct bte_model *model, const struct bte_problem *problem,
                         const struct bte_beam *beam, int32_t bdof_index, float *weights)
{
    const struct bte_transport *t = &problem->transport;
    const struct bte_boundary_dof *bdof = bdof_index == BTE_NONE ? NULL : &model->boundary.bdofs[bdof_index];
    for (const struct bte_polar *polar = model->angles.polar; polar < model->angles.polar + t->n_polar;
         polar++)
        for (int band = t->first_own_band; band < t->first_own_band + t->n_own_bands; band++) {
            double share = 1.0 / t->n_bands; /* at a cut face */
            if (bdof)
                share = polar->projection * fabs(bte_dot(beam->direction, bdof->normal)) / bdof->half_range *
                        band_share(model, problem, bdof->material, band);
            *weights++ = (float)(beam->weight * polar->weight * share);
        }
}

int bte_weigh_unknowns(const struct bte_model *model, const struct bte_problem *problem, float **weights,
                       struct bte_error *err)
{
    const struct bte_transport *t = &problem->transport;
    BTE_ALLOCATE(*weights, bte_vector_size(t), err);
    float *weight = *weights;
    for (int32_t dof = 0; dof < t->n_dofs; dof++)
        *weight++ = 1;
    for (int32_t bdof = 0; bdof < t->n_diffuse_bdofs; bdof++)
        for (int band = 0; band < t->n_bands; band++)
            *weight++ = (float)band_share(model, problem, model->boundary.bdofs[bdof].material, band);

    const struct bte_beam *beams = BTE_PACKED(const struct bte_beam, problem->pack.bytes, t->beams);
    for (const struct bte_beam *beam = beams; beam < beams + t->n_beams; beam++) {
        const struct bte_outlet *outlets =
            BTE_PACKED(const struct bte_outlet, problem->pack.bytes, beam->outlets);
        for (const struct bte_outlet *outlet = outlets; outlet < outlets + beam->n_outlets; outlet++)
            if (outlet->outflow != BTE_NONE)
                weigh_lagged(model, problem, beam, outlet->bdof,
                             *weights + bte_shared_size(t) +
                                 (beam->first_lagged + outlet->outflow) * bte_own_lanes(t));
    }
    return BTE_OK;
}
