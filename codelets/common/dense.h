#ifndef BTE_CODELETS_COMMON_DENSE_H
#define BTE_CODELETS_COMMON_DENSE_H

/* In place, without pivoting: for matrices that are positive definite or diagonally dominant. */
void bte_invert_dense(double *matrix, int n);

#endif
