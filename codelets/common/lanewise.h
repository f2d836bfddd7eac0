/* Work on arrays whose rows each have a value for every lane. */
#ifndef BTE_CODELETS_COMMON_LANEWISE_H
#define BTE_CODELETS_COMMON_LANEWISE_H

#include "codelets/common/codelet.h"
#include "codelets/common/matrix.h"

/* A CPU takes all of a row's lanes, which vectorise; a GPU thread takes one. */
#ifdef __CUDACC__
#define BTE_LANES_TOGETHER(n_lanes) ((size_t)1)
#define BTE_ITEMS_IN_ROW(n_lanes) (n_lanes)
#else
#define BTE_LANES_TOGETHER(n_lanes) (n_lanes)
#define BTE_ITEMS_IN_ROW(n_lanes) ((size_t)1)
#endif

BTE_KERNEL void bte_add_multiple(double *sum, double factor, const double *values, size_t count)
{
    BTE_INDEPENDENT
    for (size_t l = 0; l < count; l++)
        sum[l] += factor * values[l];
}

struct bte_lanewise_product {
    const size_t *row_start;
    const int32_t *columns;
    const double *values, *x;
    double *y;
    size_t n_lanes;
};

BTE_KERNEL void bte_add_row_product(const struct bte_lanewise_product *p, size_t item)
{
    const size_t count = BTE_LANES_TOGETHER(p->n_lanes), row = item * count / p->n_lanes,
                 lane = item * count % p->n_lanes;
    for (size_t at = p->row_start[row]; at < p->row_start[row + 1]; at++)
        bte_add_multiple(p->y + item * count, p->values[at], p->x + p->columns[at] * p->n_lanes + lane,
                         count);
}

/* y += A x */
BTE_WIDE static inline void bte_add_lanewise_product(double *y, const char *pack,
                                                     const struct bte_packed_matrix *a, const double *x,
                                                     size_t n_lanes)
{
    const struct bte_lanewise_product product = {BTE_PACKED(const size_t, pack, a->row_start),
                                                 BTE_PACKED(const int32_t, pack, a->columns),
                                                 BTE_PACKED(const double, pack, a->values),
                                                 x,
                                                 y,
                                                 n_lanes};
    if (n_lanes > 0)
        BTE_FOR_EACH(bte_add_row_product, a->n_rows * n_lanes / BTE_LANES_TOGETHER(n_lanes), &product);
}

#endif
