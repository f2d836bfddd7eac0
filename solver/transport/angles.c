#include "solver/transport/angles.h"

#include "base/memory.h"
#include "mesh/vector3.h"

struct gauss_point {
    double node, weight;
};

/* Point i of n on (0, 1), by Newton's method on the Legendre polynomial. */
static struct gauss_point gauss_point(int i, int n)
{
    double x = -cos(M_PI * (i + 0.75) / (n + 0.5)), slope = 1;
    for (int iteration = 0; iteration < 8; iteration++) {
        double value = x, previous = 1;
        for (int k = 2; k <= n; k++) {
            const double next = ((2 * k - 1) * x * value - (k - 1) * previous) / k;
            previous = value;
            value = next;
        }
        slope = n * (previous - x * value) / (1 - x * x);
        x -= value / slope;
    }
    return (struct gauss_point){(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)};
}

static struct bte_direction first_octant_beam(int dimension, int index, int n_polar, int n_azimuthal)
{
    if (dimension == 1)
        return (struct bte_direction){{1, 0, 0}, 1};
    const struct gauss_point azimuth = gauss_point(index % n_azimuthal, n_azimuthal);
    const struct gauss_point cosine =
        dimension == 3 ? gauss_point(index / n_azimuthal, n_polar) : (struct gauss_point){0, 1};
    const double phi = M_PI_2 * azimuth.node, sine = sqrt(1 - cosine.node * cosine.node);
    return (struct bte_direction){{sine * cos(phi), sine * sin(phi), cosine.node},
                                  azimuth.weight * cosine.weight};
}

/* The directions that differ only out of the mesh's axes. */
static struct bte_polar polar_level(int dimension, bool is_sheet, int level, int n_levels)
{
    const struct gauss_point point = gauss_point(level, n_levels);
    if (dimension == (is_sheet ? 2 : 3))
        return (struct bte_polar){1, 1, 0};
    if (is_sheet)
        return (struct bte_polar){cos(M_PI_2 * point.node), point.weight, 0};
    return (struct bte_polar){dimension == 1 ? point.node : sqrt(1 - point.node * point.node), point.weight,
                              0};
}

/* A level's directions lie on a cone, or a pair of them do. Only their mean square along the gradient counts.
 */
static struct bte_polar side_of_level(struct bte_polar level, int n_absent_axes, int side)
{
    const double along = sqrt((1 - level.projection) * (1 + level.projection) / n_absent_axes);
    return (struct bte_polar){level.projection, level.weight / 2, side == 0 ? along : -along};
}

struct bte_angles bte_count_angles(int dimension, struct bte_quadrature quadrature)
{
    const int n_polar = quadrature.n_polar, n_azimuthal = quadrature.n_azimuthal,
              n_sides = 1 + quadrature.is_two_sided;
    if (quadrature.is_sheet)
        return (struct bte_angles){.n_directions = 4 * n_azimuthal,
                                   .n_beams = dimension == 1 ? 2 : 4 * n_azimuthal,
                                   .n_polar = dimension == 1 ? n_sides * n_azimuthal : 1};
    const int per_octant = (dimension >= 2 ? n_azimuthal : 1) * (dimension == 3 ? n_polar : 1);
    return (struct bte_angles){.n_directions = 8 * n_polar * n_azimuthal,
                               .n_beams = per_octant << dimension,
                               .n_polar = dimension == 3 ? 1 : n_sides * n_polar};
}

int bte_angles_init(struct bte_angles *angles, int dimension, struct bte_quadrature quadrature,
                    struct bte_error *err)
{
    *angles = bte_count_angles(dimension, quadrature);
    const int n_mirrors = 1 << dimension, per_octant = angles->n_beams / n_mirrors;
    BTE_ALLOCATE(angles->beams, angles->n_beams, err);
    BTE_ALLOCATE(angles->polar, angles->n_polar, err);

    for (int index = 0; index < per_octant; index++) {
        const struct bte_direction first =
            first_octant_beam(dimension, index, quadrature.n_polar, quadrature.n_azimuthal);
        for (int mirror = 0; mirror < n_mirrors; mirror++) {
            struct bte_direction *beam = &angles->beams[index * n_mirrors + mirror];
            beam->weight = first.weight / n_mirrors;
            for (int k = 0; k < 3; k++)
                beam->vector[k] = mirror >> k & 1 ? -first.vector[k] : first.vector[k];
        }
    }
    const int n_levels = angles->n_polar >> quadrature.is_two_sided;
    for (int level = 0; level < n_levels; level++) {
        const struct bte_polar whole = polar_level(dimension, quadrature.is_sheet, level, n_levels);
        angles->polar[level] = whole;
        for (int side = 0; quadrature.is_two_sided && side < 2; side++)
            angles->polar[side * n_levels + level] =
                side_of_level(whole, 3 - quadrature.is_sheet - dimension, side);
    }
    return BTE_OK;
}

void bte_turn_angles(struct bte_angles *angles, const struct bte_frame *frame)
{
    for (struct bte_direction *beam = angles->beams; beam < angles->beams + angles->n_beams; beam++) {
        const struct bte_direction upright = *beam;
        *beam = (struct bte_direction){.weight = upright.weight};
        for (int k = 0; k < 3; k++)
            bte_add_scaled(beam->vector, upright.vector[k], frame->axes[k]);
    }
}

void bte_angles_free(struct bte_angles *angles)
{
    free(angles->beams);
    free(angles->polar);
}

double bte_half_range(const struct bte_angles *angles, const double outward[3], const double normal[3])
{
    double over_beams = 0, over_levels = 0;
    for (const struct bte_direction *beam = angles->beams; beam < angles->beams + angles->n_beams; beam++)
        over_beams += bte_dot(beam->vector, outward) > 0 ? beam->weight * bte_dot(beam->vector, normal) : 0;
    for (int level = 0; level < angles->n_polar; level++)
        over_levels += angles->polar[level].weight * angles->polar[level].projection;
    return over_beams * over_levels;
}
