/* Order 2 on any quadrilateral or hexahedron. Its integrals are sums over the Gauss points, of which there is
 * one near each corner. In the basis that is 1 at one of them and 0 at the others, the mass matrix is
 * diagonal, and a point meets only its neighbour along each axis:
 *
 *   (m_q + L D_q) d_q + L sum_k O_kq d_(q ^ 2^k) = r_q
 *
 * Bit k of a point or a corner is its end of axis k. Points with an even number of bits meet only odd ones,
 * so they drop out at once, and leave a system of half the size. */
#ifndef BTE_CODELETS_SWEEP_SHAPES_WARPED_H
#define BTE_CODELETS_SWEEP_SHAPES_WARPED_H

#include "codelets/sweep/cell.h"
#include "codelets/sweep/shapes/dense.h"

/* Along each of the axes, moves the values this share of the way towards each other. */
BTE_KERNEL void bte_move_inwards(bte_lanes *values, bte_real share, int n_axes)
{
    const int n = 1 << n_axes;
    BTE_UNROLL
    for (int k = 0; k < n_axes; k++) {
        BTE_UNROLL
        for (int q = 0; q < n; q++)
            if (!(q >> k & 1)) {
                const bte_lanes step = values[q | 1 << k] - values[q];
                values[q] += share * step;
                values[q | 1 << k] -= share * step;
            }
    }
}

/* Corner p of the face at one end of axis k, among those of the cell. */
BTE_KERNEL int bte_face_corner(int k, int end, int p)
{
    return (p >> k << 1 | end) << k | (p & ((1 << k) - 1));
}

/* The h-th of the even points, or of the odd ones. */
BTE_KERNEL int bte_point_of_parity(int h, int parity)
{
    return 2 * h + ((h ^ h >> 1 ^ parity) & 1);
}

/* What all lanes share, by [axis][point]. */
struct bte_warped_balance {
    bte_real slope[3][BTE_MAX_DOFS]; /* m_q s.grad of the difference to the neighbour */
    bte_real inflow[3]
                   [BTE_MAX_DOFS]; /* at the nearest point of the nearer face, or 0 if that is an outflow */
    bte_real own[BTE_MAX_DOFS], neighbour[3][BTE_MAX_DOFS]; /* D and O */
};

BTE_KERNEL bool bte_flows_in(const struct bte_cell *cell, int dimension, int k, int end)
{
    return cell->links[bte_brick_face(dimension, k, end)] != BTE_EMPTY_SLOT;
}

BTE_KERNEL void bte_balance_warped(const struct bte_packet *packet, const struct bte_cell *cell,
                                   int dimension, struct bte_warped_balance *b)
{
    const int n = 1 << dimension;
    const bte_real near = 1 + BTE_OUTSET, far = -BTE_OUTSET; /* a point's function at the two faces */
    const bte_real *slopes = cell->geometry + n, *inwards = slopes + dimension * dimension * n;
    BTE_UNROLL
    for (int q = 0; q < n; q++)
        b->own[q] = -(bte_real)0;
    BTE_UNROLL
    for (int k = 0; k < dimension; k++) {
        const bte_real is_open[2] = {(bte_real)bte_flows_in(cell, dimension, k, 0),
                                     (bte_real)bte_flows_in(cell, dimension, k, 1)};
        BTE_UNROLL
        for (int q = 0; q < n; q++) {
            b->slope[k][q] = bte_along(packet, slopes + k * dimension * n + q, n, dimension);
            b->inflow[k][q] =
                is_open[q >> k & 1] * bte_along(packet, inwards + k * dimension * n + q, n, dimension);
        }
        BTE_UNROLL
        for (int q = 0; q < n; q++) {
            const bte_real here = b->inflow[k][q], there = b->inflow[k][q ^ 1 << k];
            b->own[q] += b->slope[k][q] + near * near * here + far * far * there;
            b->neighbour[k][q] = near * far * (here + there) - b->slope[k][q];
        }
    }
}

/* Adds what the jump at one inflow face brings to each point. */
BTE_KERNEL void bte_add_inflow(const struct bte_packet *packet, const struct bte_cell *cell,
                               const struct bte_warped_balance *b, const bte_lanes *level, int dimension,
                               int k, int end, int v, bte_lanes *streamed)
{
    const int m = 1 << (dimension - 1);
    bte_lanes jump[BTE_MAX_FACE_DOFS];
    BTE_UNROLL
    for (int p = 0; p < m; p++) {
        const int corner = bte_face_corner(k, end, p);
        jump[p] = bte_upwind_row(packet, cell, bte_brick_face(dimension, k, end), bte_corner_dof(corner))[v] -
                  level[corner];
    }
    bte_move_inwards(jump, BTE_INSET, dimension - 1);
    BTE_UNROLL
    for (int p = 0; p < m; p++) {
        const int q = bte_face_corner(k, end, p);
        const bte_lanes flow = b->inflow[k][q] * jump[p];
        streamed[q] += (1 + BTE_OUTSET) * flow;
        streamed[q ^ 1 << k] -= BTE_OUTSET * flow;
    }
}

/* What L multiplies on the right. */
BTE_KERNEL void bte_stream_warped(const struct bte_packet *packet, const struct bte_cell *cell,
                                  const struct bte_warped_balance *b, const bte_lanes *level, int dimension,
                                  int v, bte_lanes *streamed)
{
    const int n = 1 << dimension;
    bte_lanes at_point[BTE_MAX_DOFS];
    BTE_UNROLL
    for (int q = 0; q < n; q++)
        at_point[q] = level[q] - level[0];
    bte_move_inwards(at_point, BTE_INSET, dimension);
    BTE_UNROLL
    for (int q = 0; q < n; q++) {
        streamed[q] = bte_no_terms();
        BTE_UNROLL
        for (int k = 0; k < dimension; k++) {
            const bte_lanes rise = at_point[q | 1 << k] - at_point[q & ~(1 << k)];
            streamed[q] =
                q >> k & 1 ? streamed[q] - b->slope[k][q] * rise : streamed[q] + b->slope[k][q] * rise;
        }
    }
    BTE_UNROLL
    for (int face = 0; face < 2 * dimension; face++)
        if (bte_flows_in(cell, dimension, face / 2, face % 2))
            bte_add_inflow(packet, cell, b, level, dimension, face / 2, face % 2, v, streamed);
}

/* d holds the right side on entry. */
BTE_KERNEL void bte_solve_points(const bte_real *mass, const struct bte_warped_balance *b, bte_lanes path,
                                 int dimension, bte_lanes *d)
{
    const int half = 1 << (dimension - 1);
    bte_lanes reach[BTE_MAX_DOFS / 2]; /* L over an even point's diagonal */
    BTE_UNROLL
    for (int h = 0; h < half; h++) {
        const int even = bte_point_of_parity(h, 0);
        const bte_lanes inverse = bte_reciprocal(mass[even] + b->own[even] * path);
        reach[h] = path * inverse;
        d[even] *= inverse;
    }

    struct bte_elimination odds;
    BTE_UNROLL
    for (int h = 0; h < half; h++) {
        const int odd = bte_point_of_parity(h, 1);
        bte_lanes row[BTE_MAX_DOFS / 2], right = d[odd];
        BTE_UNROLL
        for (int j = 0; j < half; j++)
            row[j] = j == h ? mass[odd] + b->own[odd] * path : bte_broadcast(0);
        BTE_UNROLL
        for (int k = 0; k < dimension; k++) {
            const int even = odd ^ 1 << k;
            const bte_lanes coupling = b->neighbour[k][odd] * path, through = coupling * reach[even / 2];
            right -= coupling * d[even];
            BTE_UNROLL
            for (int j = 0; j < dimension; j++)
                row[(even ^ 1 << j) / 2] -= b->neighbour[j][even] * through;
        }
        bte_eliminate(&odds, h, row, right, half);
    }
    bte_substitute_back(&odds, half);

    BTE_UNROLL
    for (int h = 0; h < half; h++) {
        const int even = bte_point_of_parity(h, 0);
        bte_lanes sum = b->neighbour[0][even] * odds.x[h];
        BTE_UNROLL
        for (int k = 1; k < dimension; k++)
            sum += b->neighbour[k][even] * odds.x[(even ^ 1 << k) / 2];
        d[even] -= reach[h] * sum;
        d[even ^ 1] = odds.x[h];
    }
}

BTE_KERNEL void bte_solve_warped(const struct bte_sweep *sweep, const struct bte_packet *packet,
                                 const struct bte_cell *cell, int dimension)
{
    const int n = 1 << dimension;
    const bte_real *mass = cell->geometry;
    int dof[BTE_MAX_DOFS];
    bte_lanes sums[BTE_MAX_DOFS];
    BTE_UNROLL
    for (int q = 0; q < n; q++) {
        dof[q] = bte_corner_dof(q);
        sums[q] = bte_no_terms();
    }
    struct bte_warmth warmth;
    struct bte_warped_balance balance;
    bte_read_warmth(sweep, packet, cell, dof, n, &warmth);
    bte_balance_warped(packet, cell, dimension, &balance);

    for (int v = 0; v < packet->n_vectors; v++) {
        struct bte_scattering local;
        bte_find_scattering(sweep, packet, &warmth, n, v, &local);
        bte_lanes d[BTE_MAX_DOFS], sources[BTE_MAX_DOFS];
        bte_stream_warped(packet, cell, &balance, local.level, dimension, v, d);
        BTE_UNROLL
        for (int q = 0; q < n; q++) {
            d[q] *= local.path;
            sources[q] = bte_no_terms();
        }
        if (warmth.has_sources) {
            bte_add_sources(sources, sweep, packet, cell, &warmth, &local, dof, n, v);
            bte_move_inwards(sources, BTE_INSET, dimension);
            BTE_UNROLL
            for (int q = 0; q < n; q++)
                d[q] += mass[q] * sources[q];
        }
        bte_solve_points(mass, &balance, local.path, dimension, d);
        bte_move_inwards(d, -BTE_OUTSET, dimension);
        const bte_lanes weight = bte_weight(packet, &warmth, &local, v);
        BTE_UNROLL
        for (int q = 0; q < n; q++) {
            bte_row(packet, cell->first_row + dof[q])[v] = local.level[q] + d[q];
            sums[q] += weight * d[q];
        }
    }
    bte_add_dofs(packet, sweep->deviation + cell->first_dof, dof, sums, n);
}

#endif
