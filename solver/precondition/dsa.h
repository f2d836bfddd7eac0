/* Diffusion synthetic acceleration: the gray diffusion problem that the sweep tends to in thick cells.
 * docs/method.md has its terms. */
#ifndef BTE_SOLVER_PRECONDITION_DSA_H
#define BTE_SOLVER_PRECONDITION_DSA_H

#include "codelets/precondition/precondition.h"
#include "solver/model/couplings/boundary.h"
#include "solver/model/media.h"

/* Adds its load and its hierarchy, for sweeps at this rate with these bands [material][band]. */
int bte_add_dsa(const struct bte_boundary *boundary, const struct bte_media *media, int32_t anchor_cell,
                const struct bte_band_terms *bands, double rate, struct bte_coarse_problems *coarse,
                struct bte_pack *pack, struct bte_error *err);

double bte_dsa_bytes(const struct bte_transport *transport);

#endif
