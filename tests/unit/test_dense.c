#include "codelets/common/dense.h"
#include "tests/unit/support.h"

enum { N = 9 };

/* x = (1 - tau v v') x, with the v that column k holds. */
static void reflect(double reduced[N][N], const double *taus, int k, double x[N])
{
    double along = x[k + 1];
    for (int i = k + 2; i < N; i++)
        along += reduced[k][i] * x[i];
    for (int i = k + 1; i < N; i++)
        x[i] -= taus[k] * along * (i == k + 1 ? 1 : reduced[k][i]);
}

/* Q H Q' gives each column back. The first needs no reflection. */
static void hessenberg_form_is_similar(void **state)
{
    (void)state;
    double matrix[N][N], reduced[N][N], taus[N] = {0};
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            reduced[j][i] = matrix[j][i] = j == 0 && i > 1 ? 0 : sin(1 + i * i + 7 * j + i * j);
    assert_ok(bte_reduce_to_hessenberg(reduced[0], taus, N, &err));
    for (int column = 0; column < N; column++) {
        double x[N] = {0}, y[N] = {0};
        x[column] = 1;
        for (int k = 0; k + 1 < N; k++)
            reflect(reduced, taus, k, x);
        for (int j = 0; j < N; j++)
            for (int i = 0; i <= j + 1 && i < N; i++)
                y[i] += reduced[j][i] * x[j];
        for (int k = N - 2; k >= 0; k--)
            reflect(reduced, taus, k, y);
        for (int i = 0; i < N; i++)
            assert_near(y[i], matrix[column][i], 1e-14);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(hessenberg_form_is_similar)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
