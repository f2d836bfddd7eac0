/* Order 1, on any shape: p = 1. */
#ifndef BTE_CODELETS_SWEEP_SHAPES_CONSTANT_H
#define BTE_CODELETS_SWEEP_SHAPES_CONSTANT_H

#include "codelets/sweep/cell.h"

BTE_KERNEL void bte_solve_constant(const struct bte_sweep *sweep, const struct bte_packet *packet,
                                   const struct bte_cell *cell, int dimension, int n_faces)
{
    const double lattice = sweep->lattice[cell->first_dof];
    double inflow[BTE_MAX_LINKS], total_inflow = 0;
    const bte_lanes *upwind[BTE_MAX_LINKS];
    BTE_UNROLL
    for (int f = 0; f < n_faces; f++) {
        inflow[f] = bte_positive_part(-bte_along(packet, cell->geometry + f * dimension, 1, dimension));
        total_inflow += inflow[f];
        upwind[f] = bte_row(packet, (int32_t)cell->links[f]);
    }

    bte_lanes sum = bte_broadcast(0);
    for (int v = 0; v < packet->n_vectors; v++) {
        const bte_lanes path = bte_terms(packet, cell->material, BTE_LANE_FREE_PATH)[v];
        const bte_lanes inverse = bte_reciprocal(1.0 + path * total_inflow);
        bte_lanes jumps = inflow[0] * (upwind[0][v] - lattice);
        BTE_UNROLL
        for (int f = 1; f < n_faces; f++)
            jumps += inflow[f] * (upwind[f][v] - lattice);
        const bte_lanes right = bte_add_sources(path * jumps, sweep, packet, cell, 0, v);
        const bte_lanes d = right * inverse;
        bte_row(packet, cell->first_row)[v] = lattice + d;
        sum += bte_terms(packet, cell->material, BTE_LANE_WEIGHT)[v] * d;
    }
    bte_add_lanes(packet, &sweep->deviation[cell->first_dof], sum);
}

#endif
