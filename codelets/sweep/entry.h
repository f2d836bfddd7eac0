/* Solves one entry of a schedule. The scheme is a constant at every call, so all but one of the shapes'
 * solutions fall away, and its loops over dofs and faces unroll. */
#ifndef BTE_CODELETS_SWEEP_ENTRY_H
#define BTE_CODELETS_SWEEP_ENTRY_H

#include "codelets/sweep/shapes/brick.h"
#include "codelets/sweep/shapes/constant.h"
#include "codelets/sweep/shapes/general.h"
#include "codelets/sweep/shapes/simplex.h"
#include "codelets/sweep/shapes/warped.h"

BTE_KERNEL void bte_solve_entry(const struct bte_sweep *sweep, const struct bte_packet *packet,
                                const struct bte_entry *entry, struct bte_scheme scheme)
{
    const struct bte_cell cell = bte_find_cell(sweep, entry, scheme);
    const int dimension = scheme.dimension;
    if (scheme.order == 1)
        bte_solve_constant(sweep, packet, &cell, dimension, bte_scheme_faces(scheme));
    else if (scheme.all_simplices || (!scheme.all_bricks && cell.n_dofs == dimension + 1))
        bte_solve_simplex(sweep, packet, &cell, dimension + 1);
    else if (cell.record_size == bte_short_record_size(scheme))
        bte_solve_brick(sweep, packet, &cell, dimension);
    else if (dimension < 3 || cell.n_dofs == 8)
        bte_solve_warped(sweep, packet, &cell, dimension);
    else if (cell.n_dofs == 6)
        bte_solve_general(sweep, packet, &cell, 6);
    else
        bte_solve_general(sweep, packet, &cell, 5);
    if (sweep->flux)
        bte_add_fields(sweep, packet, &cell, dimension);
}

#endif
