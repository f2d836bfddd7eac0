/* The coarse angle problem: solver/precondition/coarse_angle.c explains it. */
#ifndef BTE_CODELETS_PRECONDITION_COARSE_ANGLE_H
#define BTE_CODELETS_PRECONDITION_COARSE_ANGLE_H

#include "codelets/common/codelet.h"
#include "codelets/precondition/precondition.h"

struct coarse_angles {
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

BTE_KERNEL void gather_inflow(const struct coarse_angles *c, size_t item)
{
    const size_t count = LANES_TOGETHER(c->n_lanes), row = item * count / c->n_lanes,
                 lane = item * count % c->n_lanes;
    const size_t *row_start = BTE_PACKED(const size_t, c->pack, c->layout.gather.row_start);
    for (size_t at = row_start[row]; at < row_start[row + 1]; at++) {
        const double flow = BTE_PACKED(const double, c->pack, c->layout.gather.values)[at];
        const double *residual =
            c->lagged + BTE_PACKED(const int32_t, c->pack, c->layout.gather.columns)[at] * c->n_lanes + lane;
        for (size_t l = 0; l < count; l++)
            c->load[item * count + l] += flow * residual[l];
    }
}

BTE_KERNEL void solve_coarse_angle(const struct coarse_angles *c, size_t item)
{
    const size_t count = LANES_TOGETHER(c->n_lanes), lane = item * count % c->n_lanes;
    const struct bte_coarse_angle_row row =
        BTE_PACKED(const struct bte_coarse_angle_row, c->pack, c->layout.rows)[item * count / c->n_lanes];
    const double *inverse = BTE_PACKED(const double, c->pack, row.inverse) + lane,
                 *load = c->load + row.first_column * c->n_lanes + lane;
    for (int32_t column = 0; column < row.n_columns; column++)
        for (size_t l = 0; l < count; l++)
            c->error[item * count + l] += inverse[column * c->n_lanes + l] * load[column * c->n_lanes + l];
}

BTE_KERNEL void add_angle_error(const struct coarse_angles *c, size_t item)
{
    const size_t count = LANES_TOGETHER(c->n_lanes), lane = item * count % c->n_lanes;
    const double *error =
        c->error +
        BTE_PACKED(const int32_t, c->pack, c->layout.lagged_rows)[item * count / c->n_lanes] * c->n_lanes +
        lane;
    for (size_t l = 0; l < count; l++)
        c->lagged[item * count + l] += error[l];
}

BTE_WIDE static void solve_coarse_angles(const struct bte_transport *t, const struct bte_coarse_angle *layout,
                                         const char *pack, double *lagged, double *scratch)
{
    const size_t size = bte_coarse_angle_size(t, layout), n_lanes = bte_own_lanes(t);
    if (size == 0)
        return;
    const struct coarse_angles c = {*layout, pack, n_lanes, lagged, scratch, scratch + size};
    bte_clear(scratch, 2 * size);
    BTE_FOR_EACH(gather_inflow, size / LANES_TOGETHER(n_lanes), &c);
    BTE_FOR_EACH(solve_coarse_angle, size / LANES_TOGETHER(n_lanes), &c);
    BTE_FOR_EACH(add_angle_error, t->schedules.n_lagged * n_lanes / LANES_TOGETHER(n_lanes), &c);
}

#endif
