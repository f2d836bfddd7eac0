#include "solver/model/time_scales.h"

#include "mesh/vector3.h"

double bte_drain_time(const struct bte_media *media, const struct bte_boundary *boundary)
{
    const struct bte_mesh *mesh = boundary->space->mesh;
    double capacity = 0, conductance = 0;
    for (int32_t cell = 0; cell < mesh->n_cells; cell++)
        capacity += bte_cell_material(media, cell)->bulk.heat_capacity * mesh->volume[cell];
    for (int32_t f = 0; f < boundary->n_faces; f++) {
        const int32_t side = boundary->faces[f].side;
        conductance += bte_cell_material(media, bte_side_cell(mesh, side))->bulk.conductance / 4 *
                       bte_length(mesh->normal[side]);
    }
    return capacity / conductance;
}

/* Matthiessen's rule, with the mean chord 4 V / A between the walls. */
double bte_flight_time(const struct bte_media *media, const struct bte_boundary *boundary)
{
    const struct bte_mesh *mesh = boundary->space->mesh;
    double rough_area = 0, longest = 0;
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++)
        rough_area += (1 - face->specularity) * bte_length(mesh->normal[face->side]);
    const double per_metre = rough_area / (4 * mesh->total_volume);
    for (const struct bte_material *m = media->materials; m < media->materials + media->n_materials; m++) {
        double sum = 0;
        for (const struct bte_band *band = m->spectrum.bands; band < m->spectrum.bands + m->spectrum.n_bands;
             band++)
            if (band->heat_capacity > 0)
                sum += band->heat_capacity / (1 / band->relaxation_time + band->velocity * per_metre);
        longest = fmax(longest, sum / m->bulk.heat_capacity);
    }
    return longest;
}
