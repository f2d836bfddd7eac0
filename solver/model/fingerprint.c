#include "solver/model/fingerprint.h"

#include <math.h>
#include <zlib.h>

#include "base/memory.h"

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

static void measure_materials(const struct bte_model *model, double traits[BTE_N_TRAITS])
{
    const struct bte_case *spec = &model->spec;
    for (int32_t cell = 0; cell < model->mesh->n_cells; cell++)
        traits[BTE_REGIONS_TRAIT] += term(cell, model->material[cell]);
    for (int m = 0; m < spec->n_materials; m++)
        for (int b = 0; b < spec->materials[m].spectrum.n_bands; b++) {
            const struct bte_band *band = &spec->materials[m].spectrum.bands[b];
            const double values[] = {band->velocity, band->relaxation_time, band->heat_capacity};
            for (size_t v = 0; band->heat_capacity > 0 && v < 3; v++)
                traits[BTE_BANDS_TRAIT] +=
                    term(3 * ((size_t)m * model->n_bands + b) + v, log(fmax(values[v], 1e-100)));
        }
    for (const struct bte_interface *i = spec->interfaces; i < spec->interfaces + spec->n_interfaces; i++)
        traits[BTE_INTERFACES_TRAIT] +=
            sum_terms(i->exchange, (size_t)spec->materials[i->materials[0]].spectrum.n_bands *
                                       spec->materials[i->materials[1]].spectrum.n_bands);
}

static void measure_walls(const struct bte_model *model, double traits[BTE_N_TRAITS])
{
    const struct bte_boundary *boundary = &model->boundary;
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++) {
        const int kind = 1 + (face->wall->type == BTE_ISOTHERMAL) + 2 * (face->specularity > 0) +
                         4 * (face->specularity < 1) + 8 * (face->partner_side != BTE_NONE);
        traits[BTE_WALL_KINDS_TRAIT] += term(face->side, kind);
        traits[BTE_WALL_VALUES_TRAIT] +=
            term(face->side, face->specularity) + term(face->side + 1, face->jump);
    }
    traits[BTE_WALL_VALUES_TRAIT] += term(0, model->reference_temperature) +
                                     sum_terms(model->sources + model->space.n_dofs, boundary->n_bdofs);
}

/* At time 0 a modulation may hide its source. */
static double measure_sources(const struct bte_model *model)
{
    double sum = sum_terms(model->sources, model->space.n_dofs);
    for (int l = 0; l < model->loads.count; l++) {
        const struct bte_load *load = &model->loads.items[l];
        if (load->shape)
            sum += (1 + l) * sum_terms(load->shape, bte_domain_n_values(&load->domain));
    }
    return sum;
}

void bte_measure_traits(const struct bte_model *model, double traits[BTE_N_TRAITS])
{
    const struct bte_quadrature *angles = &model->spec.quadrature;
    for (int trait = 0; trait < BTE_N_TRAITS; trait++)
        traits[trait] = 0;
    traits[BTE_MESH_TRAIT] = mesh_checksum(model->mesh);
    traits[BTE_ORDER_TRAIT] = model->space.scheme.order;
    traits[BTE_ANGLES_TRAIT] = (2048.0 * angles->n_polar + angles->n_azimuthal) * 2 + angles->is_sheet;
    traits[BTE_BAND_COUNT_TRAIT] = model->n_bands;
    traits[BTE_SOURCES_TRAIT] = measure_sources(model);
    for (int32_t dof = 0; model->initial && dof < model->space.n_dofs; dof++)
        traits[BTE_INITIAL_TRAIT] += term(dof, model->reference_temperature + model->initial[dof]);
    for (int i = 0; bte_is_transient(&model->spec) && i < model->n_probe_terms; i++)
        traits[BTE_PROBES_TRAIT] += term(model->probe_terms[i].dof, model->probe_terms[i].weight);
    measure_materials(model, traits);
    measure_walls(model, traits);
}
