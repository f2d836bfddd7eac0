#include "codelets/common/dense.h"

#include "base/memory.h"
#include "codelets/common/portable.h"

BTE_WIDE static void eliminate(double *matrix, int n)
{
    for (int k = 0; k < n; k++) {
        double *pivot_row = matrix + (size_t)k * n;
        const double inverse = 1 / pivot_row[k];
        pivot_row[k] = 1;
        for (int j = 0; j < n; j++)
            pivot_row[j] *= inverse;
        for (int i = 0; i < n; i++) {
            if (i == k)
                continue;
            double *row = matrix + (size_t)i * n;
            const double factor = row[k];
            row[k] = 0;
            for (int j = 0; j < n; j++)
                row[j] -= factor * pivot_row[j];
        }
    }
}

void bte_invert_dense(double *matrix, int n)
{
    eliminate(matrix, n);
}

void dgehrd_(const int *n, const int *first, const int *last, double *matrix, const int *stride, double *taus,
             double *work, const int *work_size, int *info);

int bte_reduce_to_hessenberg(double *matrix, double *taus, int n, struct bte_error *err)
{
    const int first = 1, work_size = 32 * n + 65 * 64; /* for its blocks */
    BTE_SCOPED double *work = NULL;
    BTE_ALLOCATE(work, work_size, err);
    dgehrd_(&n, &first, &n, matrix, &n, taus, work, &work_size, &(int){0});
    return BTE_OK;
}
