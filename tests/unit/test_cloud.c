/* Interpolation between scattered points, on clouds that are awkward to triangulate. */
#include "mesh/points/interpolate.h"
#include "mesh/vector3.h"
#include "tests/unit/support.h"

enum { SIDE = 12, N_DATA = SIDE * SIDE * SIDE, N_TRIALS = 500 };

/* Each maps the unit cube onto the space that its cloud fills. */
static void cube(double p[3])
{
    (void)p;
}

static void graded_sheet(double p[3])
{
    p[0] = pow(p[0], 3);
    p[2] *= 1e-3;
}

static void slanted_plane(double p[3])
{
    p[2] = 0.3 * p[0] - 0.7 * p[1];
}

static void slanted_line(double p[3])
{
    p[0] = p[1] = p[2] = (p[0] + p[1] + p[2]) / 3;
}

static double linear(const double p[3])
{
    return 1 + p[0] - 2 * p[1] + 0.5 * p[2];
}

static double square(const double p[3])
{
    return bte_dot(p, p);
}

static double spike(const double p[3])
{
    return p[0] < 0.5 && p[1] < 0.5 ? 1e20 : 0;
}

/* A grid, whose inner points stray by up to `jitter` steps. The caller frees the nodes. */
static struct bte_tree make_cloud(void (*map)(double[3]), double jitter, double (*field)(const double[3]))
{
    static struct bte_datum data[N_DATA];
    uint64_t seed = 1;
    for (int i = 0; i < N_DATA; i++) {
        for (int k = 0, rest = i; k < 3; k++, rest /= SIDE) {
            const int step = rest % SIDE;
            data[i].position[k] = (step + (step % (SIDE - 1) ? jitter * next_random(&seed) : 0)) / (SIDE - 1);
        }
        map(data[i].position);
        data[i].value = field(data[i].position);
    }
    struct bte_tree tree;
    assert_ok(bte_tree_init(&tree, data, N_DATA, &err));
    return tree;
}

/* Some places lie on the cube's faces and on the planes of the grid. */
static void pick_place(uint64_t *seed, double p[3])
{
    for (int k = 0; k < 3; k++) {
        p[k] = (1 + next_random(seed)) / 2;
        if (next_random(seed) > 0.4)
            p[k] = round(p[k] * (SIDE - 1)) / (SIDE - 1);
    }
}

static void linear_fields_are_exact(void **state)
{
    (void)state;
    void (*const maps[])(double[3]) = {cube, graded_sheet, slanted_plane, slanted_line};
    uint64_t seed = 2;
    for (int cloud = 0; cloud < 2 * BTE_COUNT(maps); cloud++) {
        const struct bte_tree tree = make_cloud(maps[cloud / 2], cloud % 2, linear);
        for (int trial = 0; trial < N_TRIALS; trial++) {
            double p[3];
            pick_place(&seed, p);
            maps[cloud / 2](p);
            assert_near(bte_interpolate(&tree, p), linear(p), 1e-8);
        }
        free(tree.nodes);
    }
}

/* Of all simplices around a place, Delaunay's gives the least value for |p|^2. On a grid, that is the value
 * that interpolating along each axis gives. */
static void the_simplex_is_delaunays(void **state)
{
    (void)state;
    const struct bte_tree tree = make_cloud(cube, 0, square);
    uint64_t seed = 3;
    for (int trial = 0; trial < N_TRIALS; trial++) {
        double p[3], excess = 0;
        pick_place(&seed, p);
        for (int k = 0; k < 3; k++) {
            const double share = fmod(p[k] * (SIDE - 1), 1);
            excess += share * (1 - share) / ((SIDE - 1) * (SIDE - 1));
        }
        assert_near(bte_interpolate(&tree, p), square(p) + excess, 1e-8);
    }
    free(tree.nodes);
}

static void data_are_met_and_never_overshot(void **state)
{
    (void)state;
    const struct bte_tree tree = make_cloud(cube, 1, spike);
    for (const struct bte_datum *datum = tree.data; datum < tree.data + N_DATA; datum++)
        assert_near(bte_interpolate(&tree, datum->position), datum->value, 0);
    uint64_t seed = 4;
    for (int trial = 0; trial < N_TRIALS; trial++) {
        const double p[3] = {0.5 + next_random(&seed), 0.5 + next_random(&seed), 0.5 + next_random(&seed)};
        assert_near(bte_interpolate(&tree, p), 0.5e20, 0.5e20 * (1 + 1e-14));
    }
    free(tree.nodes);
}

/* Just outside, a ragged cloud's hull would weigh data at far ends of the cloud. */
static void outside_takes_data_nearby(void **state)
{
    (void)state;
    enum { COUNT = 10000 };
    static struct bte_datum data[COUNT];
    uint64_t seed = 5;
    for (struct bte_datum *datum = data; datum < data + COUNT; datum++) {
        *datum = (struct bte_datum){.position = {next_random(&seed), next_random(&seed)}};
        datum->value = datum->position[0] * datum->position[0];
    }
    struct bte_tree tree;
    assert_ok(bte_tree_init(&tree, data, COUNT, &err));
    const double spacing = 2 / sqrt(COUNT);
    for (int trial = 0; trial < N_TRIALS; trial++) {
        const double x = next_random(&seed) / 10;
        assert_near(bte_interpolate(&tree, (double[]){x, 1, 0}), x * x, spacing / 2);
    }
    free(tree.nodes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_fields_are_exact), cmocka_unit_test(the_simplex_is_delaunays),
        cmocka_unit_test(data_are_met_and_never_overshot), cmocka_unit_test(outside_takes_data_nearby)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
