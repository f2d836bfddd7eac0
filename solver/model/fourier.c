/* Fourier's law is the limit of a gray solid whose free path is far below the size of any cell. At order 2
 * the sweeps then keep the temperature continuous, and the preconditioner's diffusion solver does the work.
 * So every wall, source, probe and time step means what it does in the Boltzmann equation. */
#include <math.h>
#include <stdlib.h>

#include "mesh/vector3.h"
#include "solver/model/model.h"

/* Short enough to leave no error beside the mesh's, and long enough to keep the digits of the flux. */
static double choose_free_path(const struct bte_mesh *mesh)
{
    double thinnest = INFINITY;
    for (int32_t side = 0; side < bte_n_sides(mesh); side++)
        thinnest = fmin(thinnest, mesh->volume[bte_side_cell(mesh, side)] / bte_length(mesh->normal[side]));
    return 1e-3 * thinnest;
}

void bte_take_fourier_limit(struct bte_case *spec, const struct bte_mesh *mesh)
{
    const int dimension = spec->quadrature.is_sheet ? 2 : 3;
    const double free_path = choose_free_path(mesh);
    for (struct bte_material *m = spec->materials; m < spec->materials + spec->n_materials; m++) {
        const double velocity = dimension * m->bulk.conductivity / (m->bulk.heat_capacity * free_path);
        m->spectrum.n_bands = 1;
        m->spectrum.bands[0] =
            (struct bte_band){velocity, free_path / velocity, m->bulk.heat_capacity, NAN, NAN};
        m->bulk = bte_spectrum_bulk(&m->spectrum, dimension);
    }
    for (; spec->n_interfaces > 0;
         spec->n_interfaces--) /* the default's resistance vanishes with the free path */
        free(spec->interfaces[spec->n_interfaces - 1].exchange);
    for (struct bte_wall *wall = spec->walls; wall < spec->walls + spec->n_walls; wall++)
        if (wall->type != BTE_PERIODIC)
            wall->specularity = 0;

    spec->quadrature.n_polar = spec->quadrature.n_azimuthal = 2;
    spec->settings.order = 2;
    spec->settings.linear = BTE_SWEEP;
    spec->settings.iteration = BTE_GMRES;
    spec->settings.tolerance = fmax(spec->settings.tolerance, 1e-8); /* rounding soon stops it below that */
    if (!bte_is_transient(spec))
        spec->start_node = NULL;
}
