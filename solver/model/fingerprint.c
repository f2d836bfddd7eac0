#include "solver/model/fingerprint.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

/* A term of a sum that notices signs and order, and in which nothing cancels. */
static double term(size_t index, double value)
{
    const uint32_t golden_ratio = 2654435761U;
    return (1 + 0x1p-32 * (uint32_t)(index * golden_ratio)) * (2 * fabs(value) + value);
}

static double sum_terms(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; values && i < count; i++)
        sum += term(i, values[i]);
    return sum;
}

/* With the cells in the order of the dofs. */
static double mesh_checksum(const struct bte_mesh *mesh)
{
    const uLong vertices =
        crc32_z(0, (const Bytef *)mesh->vertices, mesh->n_vertices * sizeof *mesh->vertices);
    return (double)crc32_z(vertices, (const Bytef *)mesh->cell_vertices,
                           (size_t)mesh->n_cells * mesh->max_vertices * sizeof *mesh->cell_vertices);
}

/* A heat capacity that is given by its key may be added to a steady result, and leaves that as it is. */
static double measure_solid(const struct bte_material *material, size_t index)
{
    double sum = bte_has_bands(material) ? term(4 * index + 3, log(material->bulk.heat_capacity)) : 0;
    for (int k = 0; k < 3; k++)
        sum += term(4 * index + k, log(fmax(material->conductivity[k], 1e-100)));
    return sum;
}

static void measure_materials(const struct bte_model *model, double fingerprint[BTE_FINGERPRINT_SIZE])
{
    const struct bte_media *media = &model->media;
    for (int32_t cell = 0; cell < model->mesh->n_cells; cell++)
        fingerprint[BTE_OF_REGIONS] += term(cell, media->material_of[cell]);
    for (int m = 0; m < media->n_materials; m++)
        for (int b = 0; b < bte_n_swept_bands(&media->materials[m]); b++) {
            const struct bte_band *band = &media->materials[m].spectrum.bands[b];
            const double values[] = {band->velocity, band->relaxation_time, band->heat_capacity};
            for (size_t v = 0; band->heat_capacity > 0 && v < 3; v++)
                fingerprint[BTE_OF_BANDS] +=
                    term(3 * ((size_t)m * media->n_bands + b) + v, log(fmax(values[v], 1e-100)));
        }
    for (int m = 0; m < media->n_materials; m++)
        if (media->materials[m].obeys_fourier)
            fingerprint[BTE_OF_BANDS] += measure_solid(&media->materials[m], m);
    for (const struct bte_interface *i = media->interfaces; i < media->interfaces + media->n_interfaces; i++)
        fingerprint[BTE_OF_INTERFACES] += sum_terms(i->exchange, bte_exchange_size(i, media->materials));
}

static void measure_walls(const struct bte_model *model, double fingerprint[BTE_FINGERPRINT_SIZE])
{
    const struct bte_boundary *boundary = &model->boundary;
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++) {
        const int kind = 1 + bte_is_black(face) + 2 * (face->specularity > 0) + 4 * (face->specularity < 1) +
                         8 * (face->partner_side != BTE_NONE) + 16 * !face->is_swept +
                         32 * (face->is_sink && !bte_is_black(face));
        fingerprint[BTE_OF_WALL_KINDS] += term(face->side, kind);
        fingerprint[BTE_OF_WALL_TERMS] +=
            term(face->side, face->specularity) +
            term(face->side + 1, bte_is_transparent(face) ? 0 : face->jump) +
            term(face->side + 2, isfinite(face->resistance) ? log1p(1e12 * face->resistance) : 0);
    }
    fingerprint[BTE_OF_WALL_VALUES] +=
        term(0, model->loads.reference_temperature) +
        sum_terms(model->loads.values + model->space.n_dofs, boundary->n_bdofs);
}

/* At time 0 a modulation may hide its source. */
static double measure_sources(const struct bte_model *model)
{
    double sum = sum_terms(model->loads.values, model->space.n_dofs);
    for (int l = 0; l < model->loads.count; l++) {
        const struct bte_load *load = &model->loads.items[l];
        if (load->shape)
            sum += (1 + l) * sum_terms(load->shape, bte_domain_n_values(&load->domain));
    }
    return sum;
}

void bte_take_fingerprint(const struct bte_model *model, double fingerprint[BTE_FINGERPRINT_SIZE])
{
    const struct bte_quadrature *angles = &model->spec->quadrature;
    memset(fingerprint, 0, BTE_FINGERPRINT_SIZE * sizeof *fingerprint);
    fingerprint[BTE_OF_MESH] = mesh_checksum(model->mesh);
    fingerprint[BTE_OF_ORDER] = model->space.scheme.order;
    fingerprint[BTE_OF_ANGLES] = angles->is_sheet + 2 * angles->is_two_sided;
    fingerprint[BTE_OF_BAND_COUNT] = model->media.n_bands;
    fingerprint[BTE_OF_SOURCES] = measure_sources(model);
    for (int32_t dof = 0; model->loads.initial && dof < model->space.n_dofs; dof++)
        fingerprint[BTE_OF_INITIAL] +=
            term(dof, model->loads.reference_temperature + model->loads.initial[dof]);
    for (int i = 0; bte_is_transient(model->spec) && i < model->probes.n_terms; i++)
        fingerprint[BTE_OF_PROBES] += term(model->probes.terms[i].dof, model->probes.terms[i].weight);
    measure_materials(model, fingerprint);
    measure_walls(model, fingerprint);
}
