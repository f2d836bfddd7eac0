/* The (band, direction) solve by Jacobi-preconditioned BiCGSTAB, at order 1, for every pair of a tile.
 * It takes the sweep's arguments and buffers, with matrices for the entries. A pair's state is its
 * intensities. */
#ifndef BTE_CODELETS_BICGSTAB_BICGSTAB_H
#define BTE_CODELETS_BICGSTAB_BICGSTAB_H

#include "codelets/sweep/sweep.h"

/* A beam's matrix is in ELL format, by columns: double [width][cell] inflow |s.n| A / V, and then int32_t
 * [width][cell] the slot that it comes from, counted from the first cell's. Some face always flows out. */
BTE_INLINE int bte_matrix_width(const struct bte_transport *t)
{
    return bte_scheme_faces(t->scheme) - 1;
}

BTE_EXTERN struct starpu_codelet bte_bicgstab_codelet;
BTE_EXTERN const struct bte_solve_kernel bte_bicgstab_kernel;

#endif
