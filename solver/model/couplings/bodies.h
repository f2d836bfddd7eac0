/* Bodies are the sets of cells between which no heat passes. What fixes the level of the temperature is a
 * sink in each, or else the start or the mean. */
#ifndef BTE_SOLVER_MODEL_COUPLINGS_BODIES_H
#define BTE_SOLVER_MODEL_COUPLINGS_BODIES_H

#include "solver/model/couplings/boundary.h"
#include "solver/model/media.h"

struct bte_bodies {
    int32_t count;
    bool is_insulated;   /* some body has no sink */
    int32_t anchor_cell; /* holds the temperature's level if nothing else does; otherwise BTE_NO_CELL */
};

int bte_find_bodies(struct bte_bodies *bodies, const struct bte_case *spec,
                    const struct bte_boundary *boundary, struct bte_error *err);

static inline bool bte_is_floating(const struct bte_bodies *bodies)
{
    return bodies->anchor_cell != BTE_NO_CELL;
}

/* The anchor cell loses this share of sum C / tau x its mean temperature or, if it obeys Fourier's law, so
 * many W/m^3/K. As the heat balances without that, the cell ends at zero and loses nothing. */
double bte_anchor_strength(const struct bte_media *media, const struct bte_mesh *mesh, int32_t anchor_cell);

#endif
