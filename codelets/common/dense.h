#ifndef BTE_CODELETS_COMMON_DENSE_H
#define BTE_CODELETS_COMMON_DENSE_H

#include "base/error.h"

/* In place, without pivoting: for matrices that are positive definite or diagonally dominant. */
void bte_invert_dense(double *matrix, int n);

/* Replaces A, by columns, with H = Q' A Q. Q is the product of n - 1 reflections 1 - tau v v'. Each v has a 1
 * on H's subdiagonal, and its rest lies below that. */
int bte_reduce_to_hessenberg(double *matrix, double *taus, int n, struct bte_error *err);

#endif
