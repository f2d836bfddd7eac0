/* The coarse angle problem: solver/precondition/coarse_angle.c explains it. */
#ifndef BTE_CODELETS_PRECONDITION_COARSE_ANGLE_H
#define BTE_CODELETS_PRECONDITION_COARSE_ANGLE_H

#include "codelets/common/codelet.h"
#include "codelets/precondition/precondition.h"

struct balance {
    struct bte_coarse_angle layout;
    const char *pack;
    size_t n_lanes;
    double *lagged, *load, *error; /* each [][lane] */
};

/* A CPU takes all of a row's lanes, which vectorise; a GPU thread takes one. */
#ifdef __CUDACC__
#define LANES_TOGETHER(n_lanes) ((size_t)1)
#else
#define LANES_TOGETHER(n_lanes) (n_lanes)
#endif

BTE_KERNEL void gather_inflow(const struct balance *b, size_t item)
{
    const size_t count = LANES_TOGETHER(b->n_lanes), row = item * count / b->n_lanes,
                 lane = item * count % b->n_lanes;
    const size_t *row_start = BTE_PACKED(const size_t, b->pack, b->layout.gather.row_start);
    for (size_t at = row_start[row]; at < row_start[row + 1]; at++) {
        const double flow = BTE_PACKED(const double, b->pack, b->layout.gather.values)[at];
        const double *residual =
            b->lagged + BTE_PACKED(const int32_t, b->pack, b->layout.gather.columns)[at] * b->n_lanes + lane;
        for (size_t l = 0; l < count; l++)
            b->load[item * count + l] += flow * residual[l];
    }
}

BTE_KERNEL void solve_balance(const struct balance *b, size_t item)
{
    const size_t count = LANES_TOGETHER(b->n_lanes), lane = item * count % b->n_lanes;
    const struct bte_coarse_angle_row row =
        BTE_PACKED(const struct bte_coarse_angle_row, b->pack, b->layout.rows)[item * count / b->n_lanes];
    const double *inverse = BTE_PACKED(const double, b->pack, row.inverse) + lane,
                 *load = b->load + row.first_column * b->n_lanes + lane;
    for (int32_t column = 0; column < row.n_columns; column++)
        for (size_t l = 0; l < count; l++)
            b->error[item * count + l] += inverse[column * b->n_lanes + l] * load[column * b->n_lanes + l];
}

BTE_KERNEL void balance_lagged(const struct balance *b, size_t item)
{
    const size_t count = LANES_TOGETHER(b->n_lanes), lane = item * count % b->n_lanes;
    const double *error =
        b->error +
        BTE_PACKED(const int32_t, b->pack, b->layout.lagged_rows)[item * count / b->n_lanes] * b->n_lanes +
        lane;
    for (size_t l = 0; l < count; l++)
        b->lagged[item * count + l] += error[l];
}

BTE_WIDE static void balance_directions(const struct bte_transport *t, const struct bte_coarse_angle *layout,
                                        const char *pack, double *lagged, double *scratch)
{
    const size_t size = bte_coarse_angle_size(t, layout), n_lanes = bte_own_lanes(t);
    if (size == 0)
        return;
    const struct balance b = {*layout, pack, n_lanes, lagged, scratch, scratch + size};
    bte_clear(scratch, 2 * size);
    BTE_FOR_EACH(gather_inflow, size / LANES_TOGETHER(n_lanes), &b);
    BTE_FOR_EACH(solve_balance, size / LANES_TOGETHER(n_lanes), &b);
    BTE_FOR_EACH(balance_lagged, t->n_lagged * n_lanes / LANES_TOGETHER(n_lanes), &b);
}

#endif
