/* Order 2 on a simplex of n dofs. Face i lies opposite dof i, so it is an inflow face where
 * s.grad p_i > 0. Let in_i and out_i be the positive and negative parts of L s.grad p_i, and B the sum of
 * either. Multiplied by the inverse mass matrix, the balance is the identity plus a matrix of rank 2:
 *
 *   (1 + (n + 1) B) d_i + (B - (n + 1) in_i) S - P = r_i,    S = sum d_j,  P = sum out_j d_j.
 *
 * Summing it, plainly and with weights out_i, gives two equations for S and P. */
#ifndef BTE_CODELETS_SWEEP_SHAPES_SIMPLEX_H
#define BTE_CODELETS_SWEEP_SHAPES_SIMPLEX_H

#include "codelets/sweep/cell.h"

/* What all lanes share. It depends on no other cell. */
struct bte_simplex {
    struct bte_warmth warmth;
    bte_real slope[4], in[4], out[4], total_in; /* s.grad p_i, and as above but without the factor L */
};

BTE_KERNEL void bte_prepare_simplex(const struct bte_sweep *sweep, const struct bte_packet *packet,
                                    const struct bte_cell *cell, int n, struct bte_simplex *simplex)
{
    bte_real slope[4] = {-(bte_real)0}, total_in = -(bte_real)0;
    BTE_UNROLL
    for (int i = 1; i < n; i++) {
        slope[i] = bte_along(packet, cell->geometry + (i - 1) * (n - 1), 1, n - 1);
        slope[0] -= slope[i];
    }
    BTE_UNROLL
    for (int f = 0; f < n; f++) {
        const bte_real in = bte_positive_part(slope[f]);
        simplex->slope[f] = slope[f];
        simplex->in[f] = in;
        simplex->out[f] = in - slope[f];
        total_in += in;
    }
    simplex->total_in = total_in;
    bte_read_warmth(sweep, packet, cell, NULL, n, &simplex->warmth);
}

/* Fills the cell's rows, and leaves each dof's weighted deviations in `sums`. */
BTE_KERNEL void bte_cross_simplex(const struct bte_sweep *sweep, const struct bte_packet *packet,
                                  const struct bte_cell *cell, const struct bte_simplex *simplex, int n,
                                  bte_lanes sums[4])
{
    const struct bte_warmth *warmth = &simplex->warmth;
    const bte_real *in = simplex->in;
    bte_lanes weighted_sums[4];
    BTE_UNROLL
    for (int i = 0; i < n; i++)
        weighted_sums[i] = bte_no_terms();

    for (int v = 0; v < packet->n_vectors; v++) {
        struct bte_scattering local;
        bte_find_scattering(sweep, packet, warmth, n, v, &local);
        const bte_lanes path = local.path, *level = local.level;
        const bte_lanes b = path * simplex->total_in, nb = (bte_real)n * b, c = 1.0 + nb;
        const bte_lanes determinant = c * c + nb * b;
        const bte_lanes inverse = bte_reciprocal((c + b) * determinant);

        bte_lanes r[4], common = simplex->slope[1] * (level[0] - level[1]);
        BTE_UNROLL
        for (int i = 2; i < n; i++)
            common += simplex->slope[i] * (level[0] - level[i]);
        BTE_UNROLL
        for (int i = 0; i < n; i++)
            r[i] = bte_no_terms();
        BTE_UNROLL
        for (int f = 0; f < n; f++) {
            bte_lanes face_jump = bte_no_terms();
            BTE_UNROLL
            for (int i = 0; i < n; i++)
                if (i != f) {
                    const bte_lanes jump = bte_upwind_row(packet, cell, f, i)[v] - level[i];
                    r[i] += in[f] * jump;
                    face_jump += jump;
                }
            r[f] -= in[f] * face_jump;
            common += in[f] * face_jump;
        }

        const bte_lanes long_path = (bte_real)(n + 1) * path;
        bte_lanes plain = bte_no_terms(), weighted = bte_no_terms();
        BTE_UNROLL
        for (int i = 0; i < n; i++)
            r[i] = long_path * r[i] + path * common;
        if (warmth->has_sources)
            bte_add_sources(r, sweep, packet, cell, warmth, &local, NULL, n, v);
        BTE_UNROLL
        for (int i = 0; i < n; i++) {
            plain += r[i];
            weighted += simplex->out[i] * r[i];
        }
        weighted *= path;

        const bte_lanes s = c * plain + (bte_real)n * weighted,
                        p = c * weighted - b * b * plain; /* x determinant */
        const bte_lanes shift = p - b * s, tilt = long_path * s,
                        weight = bte_weight(packet, warmth, &local, v);
        BTE_UNROLL
        for (int i = 0; i < n; i++) {
            const bte_lanes d = (determinant * r[i] + shift + in[i] * tilt) * inverse;
            bte_row(packet, cell->first_row + i)[v] = level[i] + d;
            weighted_sums[i] += weight * d;
        }
    }
    BTE_UNROLL
    for (int i = 0; i < n; i++)
        sums[i] = weighted_sums[i];
}

BTE_KERNEL void bte_solve_simplex(const struct bte_sweep *sweep, const struct bte_packet *packet,
                                  const struct bte_cell *cell, int n)
{
    struct bte_simplex simplex;
    bte_lanes sums[4];
    bte_prepare_simplex(sweep, packet, cell, n, &simplex);
    bte_cross_simplex(sweep, packet, cell, &simplex, n, sums);
    bte_add_dofs(packet, sweep->deviation + cell->first_dof, NULL, sums, n);
}

#endif
