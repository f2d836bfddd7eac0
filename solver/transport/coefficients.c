#include "solver/transport/coefficients.h"

static void write_bands(const struct bte_material *material, struct bte_band_terms *terms)
{
    for (int b = 0; b < bte_n_swept_bands(material); b++) {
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

/* As the interface's material number `side` sees it. */
static void write_crossing(const struct bte_transport *t, const struct bte_media *media, int index, int side,
                           double *crossings)
{
    const struct bte_interface *interface = &media->interfaces[index];
    const struct bte_material *near = &media->materials[interface->materials[side]],
                              *far = &media->materials[interface->materials[1 - side]];
    const int n_near = bte_n_swept_bands(near), n_far = bte_n_swept_bands(far);
    for (int b = 0; b < n_near; b++) {
        const double conductance = near->spectrum.bands[b].heat_capacity * near->spectrum.bands[b].velocity;
        double *shares = crossings + bte_crossing_row(t, bte_crossing(index, side), b);
        for (int c = 0; conductance > 0 && c < n_far; c++) {
            shares[c] = interface->exchange[side == 0 ? b * n_far + c : c * n_near + b] / conductance;
            shares[t->n_bands] += shares[c];
        }
    }
}

int bte_pack_coefficients(struct bte_problem *problem, const struct bte_media *media, struct bte_error *err)
{
    const struct bte_transport *t = &problem->transport;
    struct bte_coefficients *c = &problem->transport.coefficients;
    struct bte_pack *pack = &problem->packs[BTE_COEFFICIENTS];
    const size_t n_shares = bte_crossing_row(t, bte_crossing(media->n_interfaces, 0), 0);
    BTE_TRY(bte_pack_add(pack, NULL, sizeof(struct bte_band_terms) * t->n_materials * t->n_bands, &c->bands,
                         err));
    BTE_TRY(bte_pack_add(pack, NULL, t->n_materials * sizeof(double), &c->conductance, err));
    BTE_TRY(bte_pack_add(pack, NULL, n_shares * sizeof(double), &c->crossings, err));

    struct bte_band_terms *bands = BTE_PACKED(struct bte_band_terms, pack->bytes, c->bands);
    double *conductance = BTE_PACKED(double, pack->bytes, c->conductance);
    for (int m = 0; m < t->n_materials; m++) {
        write_bands(&media->materials[m], bands + (size_t)m * t->n_bands);
        conductance[m] = media->materials[m].bulk.conductance;
    }
    for (int i = 0; i < media->n_interfaces; i++)
        for (int side = 0; side < 2; side++)
            write_crossing(t, media, i, side, BTE_PACKED(double, pack->bytes, c->crossings));
    return BTE_OK;
}
