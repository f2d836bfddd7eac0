/* The pack that depends on the materials alone. */
#ifndef BTE_CODELETS_TRANSPORT_COEFFICIENTS_H
#define BTE_CODELETS_TRANSPORT_COEFFICIENTS_H

#include <stddef.h>
#include <stdint.h>

#include "codelets/common/portable.h"

/* One band of one material. All zero for a band that the material lacks. */
struct bte_band_terms {
    double free_path;   /* L = v tau, m */
    double weight;      /* its share of C/tau, and so of the lattice temperature */
    double gain;        /* tau / sum C, K per W/m^3 */
    double conductance; /* C v, W/m^2/K */
    double capacity;    /* its share of C, and so of the energy-weighted temperature */
    double relaxation_time;
};

/* A stage of a time step takes dt/dtime as rate x (t - history). That takes phonons out of a band as
 * scattering does, and this is the share that scattering still has. A steady solve has rate 0. */
BTE_INLINE double bte_scattered_share(const struct bte_band_terms *band, double rate)
{
    return 1 / (1 + rate * band->relaxation_time);
}

/* At this rate nothing has time to change, so a sweep only takes the moments of the history. */
#define BTE_INSTANT 1e100

/* The cell that fixes the temperature's level where no wall does. */
struct bte_anchor {
    int32_t first_dof, n_dofs;
    double strength; /* the share of its mean temperature that its residual loses */
};

/* Its arrays are offsets into the pack; struct bte_arrays has their types. */
struct bte_coefficients {
    struct bte_anchor anchor;
    double gradient; /* K/m, along an axis that the mesh lacks */
    size_t bands, conductance, crossings;
};

#endif
