/* A material. It knows no mesh. */
#ifndef BTE_SOLVER_MATERIALS_MATERIAL_H
#define BTE_SOLVER_MATERIALS_MATERIAL_H

#include "base/words.h"
#include "solver/materials/spectrum.h"

enum { BTE_MAX_MATERIALS = 255 };

/* One that is given by its conductivity has no bands, and of the bulk only that and its heat capacity, which
 * may be 0. One with bands obeys Fourier's law if the case asks, and they still tell its interfaces. */
struct bte_material {
    struct bte_word name;
    bool obeys_fourier;
    struct bte_spectrum spectrum;
    struct bte_bulk bulk;
    double conductivity[3]; /* W/m/K along x, y and z */
    double mean_cosine;     /* of s . n over all directions, counting only those that leave */
};

static inline bool bte_has_bands(const struct bte_material *material)
{
    return material->spectrum.n_bands > 0;
}

static inline int bte_n_swept_bands(const struct bte_material *material)
{
    return material->obeys_fourier ? 0 : material->spectrum.n_bands;
}

/* m^2 K/W between its phonons' flux-weighted temperature at a black wall, and that wall. */
static inline double bte_black_resistance(const struct bte_material *material)
{
    return bte_has_bands(material) ? 1 / (2 * material->mean_cosine * material->bulk.conductance) : 0;
}

/* Whether they are one material under two names. */
bool bte_are_alike(const struct bte_material *first, const struct bte_material *second);

#endif
