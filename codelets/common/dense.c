#include "codelets/common/dense.h"

#include <math.h>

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

/* Turns x into the v of the reflection that leaves only its first element, and returns tau and that element.
 */
static double find_reflection(double *x, int count, double *first)
{
    double squares = 0;
    for (int i = 1; i < count; i++)
        squares += x[i] * x[i];
    const double lead = *first = x[0];
    x[0] = 1;
    if (squares < 1e-200)
        return 0;
    *first = -copysign(sqrt(lead * lead + squares), lead);
    for (int i = 1; i < count; i++)
        x[i] /= lead - *first;
    return (*first - lead) / *first;
}

/* From both sides, to the last `count` columns. */
BTE_WIDE static void reflect(double *restrict columns, int n, int count, const double *restrict v, double tau,
                             double *restrict product)
{
    for (int i = 0; i < n; i++)
        product[i] = 0;
    for (int j = 0; j < count; j++)
        for (int i = 0; i < n; i++)
            product[i] += columns[(size_t)j * n + i] * v[j];
    for (int j = 0; j < count; j++) {
        double *column = columns + (size_t)j * n, *lower = column + n - count, along = 0;
        for (int i = 0; i < n; i++)
            column[i] -= tau * v[j] * product[i];
        for (int i = 0; i < count; i++)
            along += v[i] * lower[i];
        for (int i = 0; i < count; i++)
            lower[i] -= tau * along * v[i];
    }
}

/* LAPACK has this, but under a ulimit OpenBLAS would wait for ever for its buffers. */
int bte_reduce_to_hessenberg(double *matrix, double *taus, int n, struct bte_error *err)
{
    BTE_SCOPED double *product = NULL;
    BTE_ALLOCATE(product, n, err);
    for (int k = 0; k + 1 < n; k++) {
        double *v = matrix + (size_t)k * n + k + 1, subdiagonal;
        taus[k] = find_reflection(v, n - k - 1, &subdiagonal);
        reflect(matrix + (size_t)(k + 1) * n, n, n - k - 1, v, taus[k], product);
        v[0] = subdiagonal;
    }
    return BTE_OK;
}
