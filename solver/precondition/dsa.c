/* Assembles the preconditioner. In a time step, with s the share of each band that scatters, the error
 * diffuses as in a material whose sums over bands are weighted by s, and which absorbs the heat that it
 * stores. */
#include "base/memory.h"
#include "solver/transport/problem.h"

static struct bte_bulk stepped_bulk(const struct bte_bulk *steady, const struct bte_band_terms *bands,
                                    int n_bands, int dimension, double rate)
{
    struct bte_bulk bulk = {.heat_capacity = steady->heat_capacity};
    for (const struct bte_band_terms *band = bands; band < bands + n_bands; band++) {
        const double s = bte_scattered_share(band, rate);
        bulk.relaxation += s * band->weight * steady->relaxation;
        bulk.conductance += s * band->conductance;
        bulk.conductivity += s * s * s * band->conductance * band->free_path / dimension;
        bulk.absorption += s * rate * band->capacity * steady->heat_capacity;
    }
    return bulk;
}

static double stepped_exchange(const struct bte_model *model, const struct bte_interface *interface,
                               const struct bte_band_terms *bands, double rate)
{
    const int *pair = interface->materials;
    const double *exchange = interface->exchange;
    double total = 0;
    for (int b = 0; b < model->spec.materials[pair[0]].spectrum.n_bands; b++)
        for (int c = 0; c < model->spec.materials[pair[1]].spectrum.n_bands; c++)
            total += *exchange++ * bte_scattered_share(&bands[pair[0] * model->n_bands + b], rate) *
                     bte_scattered_share(&bands[pair[1] * model->n_bands + c], rate);
    return total;
}

static int build_stepped_hierarchy(const struct bte_model *model, const struct bte_problem *problem,
                                   double rate, struct bte_hierarchy *hierarchy, struct bte_pack *pack,
                                   struct bte_error *err)
{
    const struct bte_case *spec = &model->spec;
    const struct bte_band_terms *bands =
        BTE_PACKED(const struct bte_band_terms, problem->pack.bytes, problem->transport.bands);
    BTE_SCOPED struct bte_material *materials = NULL;
    BTE_SCOPED struct bte_interface *interfaces = NULL;
    BTE_ALLOCATE(materials, spec->n_materials, err);
    BTE_ALLOCATE(interfaces, spec->n_interfaces, err);
    for (int m = 0; m < spec->n_materials; m++)
        materials[m].bulk = stepped_bulk(&spec->materials[m].bulk, bands + (size_t)m * model->n_bands,
                                         model->n_bands, spec->quadrature.is_sheet ? 2 : 3, rate);
    for (int i = 0; i < spec->n_interfaces; i++)
        interfaces[i].total = stepped_exchange(model, &spec->interfaces[i], bands, rate);

    struct bte_model stepped = *model; /* it owns nothing */
    stepped.spec.materials = materials;
    stepped.spec.interfaces = interfaces;
    return bte_build_hierarchy(&stepped, hierarchy, pack, err);
}

int bte_build_preconditioner(const struct bte_model *model, const struct bte_problem *problem,
                             const struct bte_decomposition *share, double rate,
                             struct bte_hierarchy *hierarchy, struct bte_pack *pack, struct bte_error *err)
{
    BTE_TRY(build_stepped_hierarchy(model, problem, rate, hierarchy, pack, err));
    BTE_TRY(bte_add_direction_balance(model, problem, share, rate, &hierarchy->directions, pack, err));
    return bte_add_band_balance(model, problem, rate, &hierarchy->band_inverse, pack, err);
}
