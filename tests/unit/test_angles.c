/* The quadrature's moments, and what a reflection must conserve. */
#include "mesh/vector3.h"
#include "solver/transport/reflection.h"
#include "tests/unit/support.h"

static double moment_along_x(const struct bte_angles *angles, int power)
{
    double sum = 0;
    for (int beam = 0; beam < angles->n_beams; beam++)
        for (int level = 0; level < angles->n_polar; level++)
            sum += angles->beams[beam].weight * angles->polar[level].weight *
                   pow(angles->polar[level].projection * angles->beams[beam].vector[0], power);
    return sum;
}

static void moments_are_those_of_the_sphere(void **state)
{
    (void)state;
    for (int dimension = 1; dimension <= 3; dimension++) {
        struct bte_angles angles;
        assert_ok(bte_angles_init(&angles, dimension, (struct bte_quadrature){12, .n_azimuthal = 12}, &err));
        assert_int_equal(angles.n_directions, 8 * 12 * 12);
        for (int power = 0; power <= 4; power++)
            assert_near(moment_along_x(&angles, power), power % 2 ? 0 : 1.0 / (power + 1), 1e-14);
        const double x[3] = {1, 0, 0};
        assert_near(bte_half_range(&angles, x, x), 0.25, 5e-5);
        bte_angles_free(&angles);
    }
}

/* Returns the mean squared distance between the beams that leave and the true mirror images. */
static double check_reflection(const struct bte_angles *angles, const double normal[3])
{
    struct bte_reflection reflection;
    assert_ok(bte_reflection_init(&reflection, angles, normal, &err));
    double *sent = bte_allocate(angles->n_beams, sizeof *sent, &err), stray = 0;
    for (int to = 0; to < angles->n_beams; to++) {
        const double flux = -angles->beams[to].weight * bte_dot(angles->beams[to].vector, normal);
        double total = 0;
        for (const struct bte_ray *ray = &reflection.rays[reflection.first_ray[to]];
             ray < &reflection.rays[reflection.first_ray[to + 1]]; ray++) {
            const double *from = angles->beams[ray->from].vector;
            double miss[3] = {from[0], from[1], from[2]};
            bte_add_scaled(miss, -2 * bte_dot(from, normal), normal);
            bte_add_scaled(miss, -1, angles->beams[to].vector);
            assert_true(ray->weight > 0);
            total += ray->weight;
            sent[ray->from] += ray->weight * flux;
            stray += 4 * ray->weight * flux * bte_dot(miss, miss);
        }
        assert_near(total, flux > 0, 1e-14);
    }
    for (int from = 0; from < angles->n_beams; from++)
        assert_near(sent[from],
                    fmax(angles->beams[from].weight * bte_dot(angles->beams[from].vector, normal), 0), 1e-12);
    free(sent);
    bte_reflection_free(&reflection);
    return stray;
}

static void aligned_walls_are_exact_mirrors(void **state)
{
    (void)state;
    struct bte_angles angles;
    assert_ok(bte_angles_init(&angles, 3, (struct bte_quadrature){4, .n_azimuthal = 4}, &err));
    const double normals[][3] = {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}, {M_SQRT1_2, M_SQRT1_2, 0}};
    for (int n = 0; n < BTE_COUNT(normals); n++)
        assert_near(check_reflection(&angles, normals[n]), 0, 1e-13);
    bte_angles_free(&angles);
}

static void slanted_walls_conserve_and_converge(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 10; trial++) {
        const int dimension = 2 + trial % 2;
        const double direction[3] = {next_random(&seed), next_random(&seed),
                                     dimension == 3 ? next_random(&seed) : 0};
        double normal[3] = {0}, stray[2];
        bte_add_scaled(normal, 1 / bte_length(direction), direction);
        for (int fine = 0; fine < 2; fine++) {
            struct bte_angles angles;
            assert_ok(bte_angles_init(&angles, dimension,
                                      (struct bte_quadrature){fine ? 8 : 2, .n_azimuthal = fine ? 8 : 2},
                                      &err));
            stray[fine] = check_reflection(&angles, normal);
            bte_angles_free(&angles);
        }
        assert_true(stray[1] <
                    stray[0] / 3); /* at least first order in the spacing, which is 4 times finer */
    }
}

/* Fills the intensities that leave from those that arrive. */
static void reflect(const struct bte_angles *angles, const struct bte_reflection *r, double *t)
{
    const int n = angles->n_beams;
    for (int to = 0; to < n; to++) {
        if (r->first_ray[to] == r->first_ray[to + 1])
            continue;
        t[to] = 0;
        for (int ray = r->first_ray[to]; ray < r->first_ray[to + 1]; ray++)
            t[to] += r->rays[ray].weight * t[r->rays[ray].from];
        for (int sum = 0; sum < r->n_sums; sum++)
            for (int from = 0; from < n; from++)
                if (bte_dot(angles->beams[from].vector, r->normal) > 0)
                    t[to] += r->sums[sum * n + to] * r->sums[sum * n + from] * t[from];
    }
}

static void slanted_walls_keep_momentum_and_amplify_nothing(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 20; trial++) {
        const int dimension = 2 + trial % 2;
        const double direction[3] = {next_random(&seed), next_random(&seed),
                                     dimension == 3 ? next_random(&seed) : 0};
        double normal[3] = {0}, tangent[3], linear[128], random[128], energy = 0, momentum = 0, square = 0;
        bte_add_scaled(normal, 1 / bte_length(direction), direction);
        bte_cross(normal, (double[]){dimension == 3 ? next_random(&seed) : 0, 0, 1}, tangent);
        struct bte_angles angles;
        struct bte_reflection reflection;
        assert_ok(bte_angles_init(&angles, dimension,
                                  (struct bte_quadrature){2 + trial % 3, .n_azimuthal = 4}, &err));
        assert_ok(bte_reflection_init(&reflection, &angles, normal, &err));
        for (int beam = 0; beam < angles.n_beams; beam++) {
            linear[beam] = 3 + bte_dot(angles.beams[beam].vector, tangent);
            random[beam] = next_random(&seed);
        }
        reflect(&angles, &reflection, linear);
        reflect(&angles, &reflection, random);
        for (int beam = 0; beam < angles.n_beams; beam++) {
            const double *s = angles.beams[beam].vector,
                         flux = angles.beams[beam].weight * bte_dot(s, normal);
            assert_near(linear[beam], 3 + bte_dot(s, tangent), 1e-9);
            energy += flux * random[beam];
            momentum += flux * random[beam] * bte_dot(s, tangent);
            square += flux * random[beam] * random[beam];
        }
        assert_near(energy, 0, 1e-11);
        assert_near(momentum, 0, 1e-11);
        assert_true(square > -1e-12);
        bte_reflection_free(&reflection);
        bte_angles_free(&angles);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moments_are_those_of_the_sphere),
        cmocka_unit_test(aligned_walls_are_exact_mirrors),
        cmocka_unit_test(slanted_walls_conserve_and_converge),
        cmocka_unit_test(slanted_walls_keep_momentum_and_amplify_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
