/* The preconditioner of a sweep's residual. One multigrid cycle of diffusion spreads the heat that is out of
 * balance, and changes every unknown. The coarse angle problem changes the lagged outflows, and the coarse
 * band problem those and the diffuse walls. */
#ifndef BTE_CODELETS_PRECONDITION_H
#define BTE_CODELETS_PRECONDITION_H

#include "codelets/transport/transport.h"

enum { BTE_MAX_LEVELS = 24, BTE_COARSE_BAND_PARTS = 128 };

/* A matrix by compressed rows, as offsets into a pack. */
struct bte_packed_matrix {
    int32_t n_rows;
    size_t row_start; /* size_t [n_rows + 1] */
    size_t columns;   /* int32_t */
    size_t values;    /* double */
};

/* The last level has only a smoother, which is its inverse. */
struct bte_level {
    struct bte_packed_matrix matrix, smoother, restriction, prolongation;
};

/* A row of the coarse angle problem, which has one for each beam in each zone. */
struct bte_coarse_angle_row {
    int32_t first_column, n_columns; /* the rows of its orbit */
    size_t inverse;                  /* double [column][lane] */
};

struct bte_coarse_angle {
    struct bte_packed_matrix gather; /* from lagged outflows to rows; it has no rows if there is no balance */
    size_t rows;                     /* struct bte_coarse_angle_row */
    size_t lagged_rows;              /* int32_t [lagged] */
};

struct bte_hierarchy {
    struct bte_coarse_angle directions;
    size_t band_inverse;           /* double [pool][pool] */
    struct bte_packed_matrix load; /* from the moments' deviation and defect to W at each dof */
    int n_levels;
    struct bte_level levels[BTE_MAX_LEVELS];
};

enum {
    BTE_PRECONDITION_TRANSPORT, /* packs */
    BTE_PRECONDITION_HIERARCHY,
    BTE_PRECONDITION_MOMENTS,
    BTE_PRECONDITION_RESIDUAL,
    BTE_PRECONDITION_SCRATCH,
    BTE_PRECONDITION_N_BUFFERS
};

struct bte_precondition_arguments {
    const struct bte_transport *transport;
    const struct bte_hierarchy *hierarchy;
    enum bte_detail detail; /* of the moments */
    double rate;
};

BTE_EXTERN struct starpu_codelet bte_precondition_codelet;

BTE_INLINE size_t bte_coarse_angle_size(const struct bte_transport *transport,
                                        const struct bte_coarse_angle *balance)
{
    return balance->gather.n_rows * bte_own_lanes(transport);
}

/* The coarse band problem has a row for each band of each material. */
BTE_INLINE size_t bte_n_coarse_bands(const struct bte_transport *transport)
{
    return (size_t)transport->n_coarse_materials * transport->n_bands;
}

/* In doubles: a load, a solution and a residual on every level, and the first two for the balances. */
BTE_INLINE size_t bte_precondition_scratch_size(const struct bte_transport *transport,
                                                const struct bte_hierarchy *hierarchy)
{
    size_t size = bte_coarse_angle_size(transport, &hierarchy->directions) * 2 +
                  bte_n_coarse_bands(transport) * (2 + BTE_COARSE_BAND_PARTS);
    for (int level = 0; level < hierarchy->n_levels; level++)
        size += 3 * (size_t)hierarchy->levels[level].smoother.n_rows;
    return size;
}

#endif
