/* Order 2 on a prism (6 dofs) or a pyramid (5), by a small dense matrix. */
#ifndef BTE_CODELETS_SWEEP_SHAPES_GENERAL_H
#define BTE_CODELETS_SWEEP_SHAPES_GENERAL_H

#include "codelets/sweep/cell.h"
#include "codelets/sweep/shapes/dense.h"

/* The dofs round a face are those of mesh/shape.c. As constants, they let the matrix stay in registers. */
BTE_KERNEL int bte_general_face_dof(int n, int face, int j)
{
    const int prism[BTE_GENERAL_FACES][BTE_MAX_FACE_DOFS] = {
        {0, 2, 1}, {3, 4, 5}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}};
    const int pyramid[BTE_GENERAL_FACES][BTE_MAX_FACE_DOFS] = {
        {0, 3, 2, 1}, {0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}};
    return n == 6 ? prism[face][j] : pyramid[face][j];
}

BTE_KERNEL int bte_general_face_size(int n, int face)
{
    return (n == 6 ? face >= 2 : face == 0) ? 4 : 3;
}

/* The function of vertex j, at the Gauss point near vertex p, on a face of m vertices. */
BTE_KERNEL bte_real bte_face_value(int m, int p, int j)
{
    const bte_real near = 1 - BTE_INSET, far = BTE_INSET;
    if (m == 3)
        return (bte_real)(p == j ? 4 : 1) / 6;
    return p == j ? near * near : (p ^ j) == 2 ? far * far : near * far;
}

/* What all lanes share. */
struct bte_general_balance {
    bte_real slopes[BTE_MAX_DENSE][BTE_MAX_DENSE];    /* int p_i s.grad p_j */
    bte_real streaming[BTE_MAX_DENSE][BTE_MAX_DENSE]; /* with the inflows: what L multiplies on the left */
    bte_real inflow[BTE_GENERAL_FACES][BTE_MAX_FACE_DOFS][BTE_MAX_FACE_DOFS]; /* int p_i p_j |s.n| */
};

BTE_KERNEL void bte_balance_inflow(const struct bte_packet *packet, const bte_real *inwards, int n, int face,
                                   struct bte_general_balance *b)
{
    const int m = bte_general_face_size(n, face);
    bte_real flow[BTE_MAX_FACE_DOFS];
    BTE_UNROLL
    for (int p = 0; p < m; p++)
        flow[p] = bte_along(packet, inwards + p, BTE_MAX_FACE_DOFS, 3);
    BTE_UNROLL
    for (int i = 0; i < m; i++) {
        BTE_UNROLL
        for (int j = 0; j < m; j++) {
            bte_real sum = bte_face_value(m, 0, i) * bte_face_value(m, 0, j) * flow[0];
            BTE_UNROLL
            for (int p = 1; p < m; p++)
                sum += bte_face_value(m, p, i) * bte_face_value(m, p, j) * flow[p];
            b->inflow[face][i][j] = sum;
            b->streaming[bte_general_face_dof(n, face, i)][bte_general_face_dof(n, face, j)] += sum;
        }
    }
}

BTE_KERNEL void bte_balance_general(const struct bte_packet *packet, const struct bte_cell *cell, int n,
                                    struct bte_general_balance *b)
{
    const bte_real *gradient = cell->geometry + n * n, *inwards = gradient + 3 * n * n;
    BTE_UNROLL
    for (int i = 0; i < n; i++) {
        BTE_UNROLL
        for (int j = 0; j < n; j++)
            b->streaming[i][j] = b->slopes[i][j] = bte_along(packet, gradient + i * n + j, n * n, 3);
    }
    BTE_UNROLL
    for (int face = 0; face < BTE_GENERAL_FACES; face++)
        if (cell->links[face] != BTE_EMPTY_SLOT)
            bte_balance_inflow(packet, inwards + face * 3 * BTE_MAX_FACE_DOFS, n, face, b);
}

/* What L multiplies on the right. */
BTE_KERNEL void bte_stream_general(const struct bte_packet *packet, const struct bte_cell *cell,
                                   const struct bte_general_balance *b, const bte_lanes *level, int n, int v,
                                   bte_lanes *streamed)
{
    BTE_UNROLL
    for (int i = 0; i < n; i++) {
        streamed[i] = b->slopes[i][1] * (level[0] - level[1]);
        BTE_UNROLL
        for (int j = 2; j < n; j++)
            streamed[i] += b->slopes[i][j] * (level[0] - level[j]);
    }
    BTE_UNROLL
    for (int face = 0; face < BTE_GENERAL_FACES; face++) {
        const int m = bte_general_face_size(n, face);
        if (cell->links[face] == BTE_EMPTY_SLOT)
            continue;
        BTE_UNROLL
        for (int j = 0; j < m; j++) {
            const int dof = bte_general_face_dof(n, face, j);
            const bte_lanes jump = bte_upwind_row(packet, cell, face, dof)[v] - level[dof];
            BTE_UNROLL
            for (int i = 0; i < m; i++)
                streamed[bte_general_face_dof(n, face, i)] += b->inflow[face][i][j] * jump;
        }
    }
}

BTE_KERNEL void bte_solve_general(const struct bte_sweep *sweep, const struct bte_packet *packet,
                                  const struct bte_cell *cell, int n)
{
    const bte_real *mass = cell->geometry;
    struct bte_warmth warmth;
    struct bte_general_balance balance;
    bte_read_warmth(sweep, packet, cell, NULL, n, &warmth);
    bte_balance_general(packet, cell, n, &balance);
    bte_lanes sums[BTE_MAX_DENSE];
    BTE_UNROLL
    for (int i = 0; i < n; i++)
        sums[i] = bte_no_terms();

    for (int v = 0; v < packet->n_vectors; v++) {
        struct bte_scattering local;
        bte_find_scattering(sweep, packet, &warmth, n, v, &local);
        bte_lanes right[BTE_MAX_DENSE], sources[BTE_MAX_DENSE];
        bte_stream_general(packet, cell, &balance, local.level, n, v, right);
        BTE_UNROLL
        for (int i = 0; i < n; i++) {
            right[i] *= local.path;
            sources[i] = bte_no_terms();
        }
        if (warmth.has_sources) {
            bte_add_sources(sources, sweep, packet, cell, &warmth, &local, NULL, n, v);
            BTE_UNROLL
            for (int i = 0; i < n; i++) {
                BTE_UNROLL
                for (int j = 0; j < n; j++)
                    right[i] += mass[i * n + j] * sources[j];
            }
        }

        struct bte_elimination d;
        BTE_UNROLL
        for (int i = 0; i < n; i++) {
            bte_lanes row[BTE_MAX_DENSE];
            BTE_UNROLL
            for (int j = 0; j < n; j++)
                row[j] = mass[i * n + j] + balance.streaming[i][j] * local.path;
            bte_eliminate(&d, i, row, right[i], n);
        }
        bte_substitute_back(&d, n);
        const bte_lanes weight = bte_weight(packet, &warmth, &local, v);
        BTE_UNROLL
        for (int i = 0; i < n; i++) {
            bte_row(packet, cell->first_row + i)[v] = local.level[i] + d.x[i];
            sums[i] += weight * d.x[i];
        }
    }
    bte_add_dofs(packet, sweep->deviation + cell->first_dof, NULL, sums, n);
}

#endif
