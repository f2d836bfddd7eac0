#include "solver/model/time_scales.h"

#include "mesh/vector3.h"

double bte_face_conductance(const struct bte_media *media, const struct bte_mesh *mesh,
                            const struct bte_wall_face *face)
{
    const int32_t cell = bte_side_cell(mesh, face->side);
    const struct bte_bulk *bulk = &bte_cell_material(media, cell)->bulk;
    const double area = bte_length(mesh->normal[face->side]),
                 own = face->is_swept ? 4 / bulk->conductance
                                      : mesh->volume[cell] / (area * bulk->conductivity);
    return area / (own + (face->is_sink ? face->resistance : 0));
}

double bte_drain_time(const struct bte_media *media, const struct bte_boundary *boundary)
{
    const struct bte_mesh *mesh = boundary->space->mesh;
    double capacity = 0, conductance = 0;
    for (int32_t cell = 0; cell < mesh->n_cells; cell++)
        capacity += bte_cell_material(media, cell)->bulk.heat_capacity * mesh->volume[cell];
    for (int32_t f = 0; f < boundary->n_faces; f++)
        conductance += bte_face_conductance(media, mesh, &boundary->faces[f]);
    return capacity / conductance;
}

/* Matthiessen's rule, with the mean chord 4 V / A between the walls. */
double bte_flight_time(const struct bte_media *media, const struct bte_boundary *boundary)
{
    const struct bte_mesh *mesh = boundary->space->mesh;
    double volume = 0, rough_area = 0, longest = 0;
    for (int32_t cell = 0; cell < mesh->n_cells; cell++)
        volume += bte_is_swept(media, cell) ? mesh->volume[cell] : 0;
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_swept_faces;
         face++)
        rough_area += (1 - face->specularity) * bte_length(mesh->normal[face->side]);
    const double per_metre = volume > 0 ? rough_area / (4 * volume) : 0;
    for (const struct bte_material *m = media->materials; m < media->materials + media->n_materials; m++) {
        double mean = 0;
        for (int b = 0; b < bte_n_swept_bands(m); b++) {
            const struct bte_band *band = &m->spectrum.bands[b];
            if (band->heat_capacity > 0)
                mean += band->heat_capacity / m->bulk.heat_capacity /
                        (1 / band->relaxation_time + band->velocity * per_metre);
        }
        longest = fmax(longest, mean);
    }
    return longest;
}

double bte_settling_time(const struct bte_media *media, const struct bte_boundary *boundary)
{
    const struct bte_mesh *mesh = boundary->space->mesh;
    const double drain = bte_drain_time(media, boundary), flight = bte_flight_time(media, boundary),
                 width = fmax(fmax(mesh->upper[0] - mesh->lower[0], mesh->upper[1] - mesh->lower[1]),
                              mesh->upper[2] - mesh->lower[2]);
    double longest = flight > 0 ? flight + drain * drain / flight : 0;
    for (const struct bte_material *m = media->materials; m < media->materials + media->n_materials; m++)
        if (m->obeys_fourier)
            longest = fmax(longest, width * width * m->bulk.heat_capacity / m->bulk.conductivity);
    return longest;
}
