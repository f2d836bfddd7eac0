/* The choice of angles, for errors that follow a known law. */
#include "solver/methods/ladder.h"
#include "tests/unit/support.h"

struct law {
    double polar, azimuthal; /* the errors of 4 points */
    double order;
};

static double error_by(struct law law, struct bte_quadrature angles)
{
    return law.polar * pow(4.0 / angles.n_polar, law.order) +
           law.azimuthal * pow(4.0 / angles.n_azimuthal, law.order);
}

static struct bte_ladder climb(struct law law, int dimension)
{
    const struct bte_case spec = {.settings.accuracy = 0.01};
    struct bte_quadrature next = {.n_polar = 4, .n_azimuthal = 4};
    struct bte_ladder ladder = bte_start_ladder(&spec, dimension, next);
    do {
        struct bte_figures figures = {1, bte_allocate(1, sizeof *figures.items, &err)};
        figures.items[0] = (struct bte_figure){1 + error_by(law, next), 1};
        assert_ok(bte_add_rung(&ladder, next, figures, &err));
        assert_true(ladder.n_rungs < BTE_MAX_RUNGS / 2);
    } while (!bte_climb(&ladder, &next));
    return ladder;
}

static void enough_angles_cost_one_rung_for_each_axis(void **state)
{
    (void)state;
    for (int dimension = 1; dimension <= 3; dimension++) {
        struct bte_ladder ladder = climb((struct law){0.003, dimension > 1 ? 0.003 : 0, 2}, dimension);
        assert_int_equal(ladder.best, 0);
        assert_int_equal(ladder.n_rungs, dimension > 1 ? 3 : 2);
        assert_near(bte_ladder_error(&ladder), dimension > 1 ? 0.006 : 0.003, 1e-12);
        bte_ladder_free(&ladder);
    }
}

static void only_the_axis_that_errs_is_refined(void **state)
{
    (void)state;
    struct bte_ladder ladder = climb((struct law){0, 0.3, 2}, 3);
    assert_int_equal(bte_rung_quadrature(&ladder, ladder.best).n_polar, 4);
    bte_ladder_free(&ladder);
}

static void the_error_is_met_and_honestly_told(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 1000; trial++) {
        const struct law law = {pow(10, -3 * fabs(next_random(&seed)) - 1),
                                pow(10, -3 * fabs(next_random(&seed)) - 1), 1 + 2 * fabs(next_random(&seed))};
        struct bte_ladder ladder = climb(law, 3);
        const double error = error_by(law, bte_rung_quadrature(&ladder, ladder.best));
        assert_true(bte_ladder_error(&ladder) <= 0.01);
        assert_true(error <= (law.order < 2 ? 1.5 : 1.0001) * bte_ladder_error(&ladder));
        bte_ladder_free(&ladder);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(enough_angles_cost_one_rung_for_each_axis),
                                       cmocka_unit_test(only_the_axis_that_errs_is_refined),
                                       cmocka_unit_test(the_error_is_met_and_honestly_told)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
