/* The coarse band problem: one preconditioner for all the wall intensities of each band of each material.
 *
 * Walls, periods and interfaces keep a phonon in its band. So where they close in a body that is smaller
 * than a free path, a band sheds its error only by the little that it scatters, and gray diffusion does not
 * see that. With e constant in a band, and D the heat that the band's walls have left astray:
 *
 *   (V C / tau + what isothermal walls absorb) e + sum of exchange x (e - e beyond an interface) = D */
#include "base/memory.h"
#include "codelets/diffusion/multigrid.h"
#include "solver/transport/problem.h"

enum { MAX_POOLS = 600 }; /* inverting their matrix costs the cube of that */

bool bte_needs_band_balance(const struct bte_model *model)
{
    bool is_enclosed = model->is_insulated;
    for (int32_t f = 0; f < model->boundary.n_faces; f++)
        is_enclosed |= model->boundary.faces[f].partner_side != BTE_NONE;
    return is_enclosed && model->n_bands * model->spec.n_materials <= MAX_POOLS;
}

static void add_losses(const struct bte_model *model, const struct bte_problem *problem, double rate,
                       double *matrix)
{
    const size_t n = (size_t)model->n_bands * model->spec.n_materials;
    const struct bte_boundary *boundary = &model->boundary;
    double volume[BTE_MAX_MATERIALS] = {0}, black[BTE_MAX_MATERIALS] = {0};
    for (int32_t cell = 0; cell < model->mesh->n_cells; cell++)
        volume[model->material[cell]] += model->mesh->volume[cell];
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++)
        for (int32_t p = face->first_bdof; face->wall->type == BTE_ISOTHERMAL && p < face->end_bdof; p++)
            black[boundary->bdofs[p].material] += boundary->bdofs[p].half_range;

    const struct bte_band_terms *bands =
        BTE_PACKED(const struct bte_band_terms, problem->pack.bytes, problem->transport.bands);
    for (size_t pool = 0; pool < n; pool++) {
        const struct bte_band_terms *band = &bands[pool];
        const size_t m = pool / model->n_bands;
        const double path = bte_scattered_share(band, rate) * band->free_path;
        matrix[pool * n + pool] =
            path > 0 && volume[m] > 0 ? band->conductance * (volume[m] / path + black[m]) : 1;
    }
}

static void add_exchange(const struct bte_model *model, int index, double *matrix)
{
    const struct bte_interface *interface = &model->spec.interfaces[index];
    const size_t n = (size_t)model->n_bands * model->spec.n_materials;
    const int n_first = model->spec.materials[interface->materials[0]].spectrum.n_bands,
              n_second = model->spec.materials[interface->materials[1]].spectrum.n_bands;
    double half_range = 0;
    for (int32_t p = 0; p < model->boundary.n_diffuse_bdofs; p++)
        half_range +=
            model->boundary.bdofs[p].crossing == 2 * index ? model->boundary.bdofs[p].half_range : 0;
    for (int b = 0; b < n_first; b++)
        for (int c = 0; c < n_second; c++) {
            const size_t i = interface->materials[0] * model->n_bands + b,
                         j = interface->materials[1] * model->n_bands + c;
            const double conductance = half_range * interface->exchange[b * n_second + c];
            matrix[i * n + i] += conductance;
            matrix[j * n + j] += conductance;
            matrix[i * n + j] = matrix[j * n + i] = -conductance;
        }
}

int bte_add_band_balance(const struct bte_model *model, const struct bte_problem *problem, double rate,
                         size_t *inverse, struct bte_pack *pack, struct bte_error *err)
{
    const size_t n = bte_n_coarse_bands(&problem->transport);
    if (n == 0)
        return BTE_OK;
    BTE_TRY(bte_pack_add(pack, NULL, n * n * sizeof(double), inverse, err));
    double *matrix = BTE_PACKED(double, pack->bytes, *inverse);
    add_losses(model, problem, rate, matrix);
    for (int index = 0; index < model->spec.n_interfaces; index++)
        add_exchange(model, index, matrix);
    bte_invert_dense(matrix, (int)n);
    return BTE_OK;
}
