#include "solver/model/loads/piece.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "mesh/cube.h"

/* The orders of the errors of a patch's own rule, and of three Gauss points. */
enum { PATCH_ORDER = 3, PIECE_ORDER = 6 };

/* Of a patch's width. Bounds leave out a rim, so that a switch along its faces lies outside it. */
static const double rim = 1e-9, thinnest = 16 * rim;

static const struct rule {
    int n_points;
    double points[3], weights[3];
    double jitter; /* each point lies at random, up to this much further on */
} gauss_2 = {2, {0.21132486540518713, 0.78867513459481287}, {0.5, 0.5}, 0},
  gauss_3 = {3, {0.1127016653792583, 0.5, 0.8872983346207417}, {5.0 / 18, 8.0 / 18, 5.0 / 18}, 0},
  stratified = {3, {0, 1.0 / 3, 2.0 / 3}, {1.0 / 3, 1.0 / 3, 1.0 / 3}, 1.0 / 3}, anywhere = {1, {0}, {1}, 1},
  midpoint = {1, {0.5}, {1}, 0};

static bool extends(const struct bte_integrand *f, const struct bte_element *element, int axis)
{
    return axis == BTE_TIME_AXIS ? f->span.end > f->span.start : axis < bte_shapes[element->kind].dimension;
}

static int count_points(const struct bte_integrand *f, const struct bte_element *element,
                        const struct rule *rule)
{
    int count = 1;
    for (int j = 0; j < BTE_N_AXES; j++)
        count *= extends(f, element, j) ? rule->n_points : 1;
    return count;
}

static double time_at(const struct bte_integrand *f, double share)
{
    return f->span.start + share * (f->span.end - f->span.start);
}

/* Point `index` of the rule's product over the piece's axes. Its weight is in the sample's measure. */
static void place_point(struct bte_integrand *f, const struct bte_element *element,
                        const struct bte_piece *piece, const struct rule *rule, int index,
                        struct bte_sample *sample, double *time)
{
    double point[BTE_N_AXES] = {0}, weight = 1;
    for (int j = 0; j < BTE_N_AXES; j++) {
        if (!extends(f, element, j))
            continue;
        const int i = index % rule->n_points;
        const double shift = rule->jitter > 0 ? rule->jitter * erand48(f->random) : 0;
        point[j] = piece->lower[j] + piece->width[j] * (rule->points[i] + shift);
        weight *= piece->width[j] * rule->weights[i];
        index /= rule->n_points;
    }
    bte_cube_sample(element, point, sample);
    sample->measure *= weight;
    *time = time_at(f, point[BTE_TIME_AXIS]);
}

/* A piece's corners, bit k of whose numbers tells their end of the cube's axis k. */
struct outline {
    int dimension;
    double corners[8][3];
};

static void find_outline(const struct bte_element *element, const struct bte_piece *piece,
                         struct outline *outline)
{
    *outline = (struct outline){.dimension = bte_shapes[element->kind].dimension};
    for (int corner = 0; corner < 1 << outline->dimension; corner++) {
        double point[3];
        for (int j = 0; j < 3; j++)
            point[j] = piece->lower[j] + (corner >> j & 1) * piece->width[j];
        bte_cube_position(element, point, outline->corners[corner]);
    }
}

static struct bte_window bound_points(const double (*points)[3], int count)
{
    struct bte_window box = {0};
    for (int k = 0; k < 3; k++) {
        box.lower[k] = box.upper[k] = points[0][k];
        for (int i = 1; i < count; i++) {
            box.lower[k] = BTE_MIN(box.lower[k], points[i][k]);
            box.upper[k] = BTE_MAX(box.upper[k], points[i][k]);
        }
    }
    return box;
}

/* Takes off the rim, and the rounding of coordinates, and adds the time. */
static struct bte_window interior(const struct bte_integrand *f, const struct bte_piece *piece,
                                  struct bte_window box, const struct bte_window *patch)
{
    const double rounding = 1e-14 * (fabs(patch->upper[0]) + fabs(patch->upper[1]) + fabs(patch->upper[2]));
    for (int k = 0; k < 3; k++) {
        const double margin = rim * (patch->upper[k] - patch->lower[k]) + rounding,
                     middle = (box.lower[k] + box.upper[k]) / 2;
        box.lower[k] = BTE_MIN(box.lower[k] + margin, middle);
        box.upper[k] = BTE_MAX(box.upper[k] - margin, middle);
    }
    const double start = piece->lower[BTE_TIME_AXIS];
    const struct bte_span span = bte_span_interior(
        (struct bte_span){time_at(f, start), time_at(f, start + piece->width[BTE_TIME_AXIS])});
    box.lower[BTE_TIME_AXIS] = span.start;
    box.upper[BTE_TIME_AXIS] = span.end;
    return box;
}

/* Where two switches meet, both axes have the same error however thin the piece is. Then they take turns. */
static double favour(double width)
{
    return width < thinnest ? 0 : 1 / (1 - 0.1 * log2(width));
}

/* The cube's axis whose edges do most to widen the box along the axes that the error comes from. */
static int choose_axis(const struct bte_piece *piece, const struct outline *outline,
                       const struct bte_window *box, const double error[BTE_N_AXES])
{
    const bool is_unbounded = isinf(bte_sum_axes(error));
    const double duration = piece->width[BTE_TIME_AXIS];
    int best = BTE_TIME_AXIS;
    double most =
        (is_unbounded ? isinf(error[best]) * duration : error[best]) * favour(fmax(duration, thinnest));
    for (int j = 0; j < outline->dimension; j++) {
        double blame = 0;
        for (int k = 0; k < 3; k++) {
            double edge = 0;
            for (int corner = 0; error[k] > 0 && corner < 1 << outline->dimension; corner++)
                edge =
                    BTE_MAX(edge, fabs(outline->corners[corner | 1 << j][k] - outline->corners[corner][k]));
            if (edge > 0)
                blame += (is_unbounded ? isinf(error[k]) * piece->width[j] : error[k]) * edge /
                         (box->upper[k] - box->lower[k]) * favour(piece->width[j]);
        }
        best = blame > most ? j : best;
        most = BTE_MAX(most, blame);
    }
    return most == 0 ? BTE_NONE : best;
}

static void grade(const struct bte_integrand *f, const struct bte_element *element,
                  const struct bte_enclosure *values, double measure, struct bte_piece *piece)
{
    const double range = values->high - values->low, error = fmin(bte_sum_axes(values->error), range);
    piece->base = BTE_MIN(BTE_MAX(f->background, values->low), values->high);
    piece->least = piece->size = measure * fabs(piece->base - f->background);
    piece->switches = values->switches;
    piece->texture = !(range > 0) ? BTE_FLAT : error >= range / 4 ? BTE_ROUGH : BTE_GENTLE;
    if (piece->texture == BTE_FLAT || error <= 1e-13 * fabs(piece->base))
        piece->error = 0;
    else if (piece->texture == BTE_ROUGH)
        piece->error = measure * range / (2 * sqrt(count_points(f, element, &stratified)));
    else
        piece->error = measure * error;
}

static struct bte_window bound_element(const struct bte_element *element)
{
    return bound_points(element->vertices, bte_shapes[element->kind].n_vertices);
}

static struct bte_window bound_outline(const struct outline *outline)
{
    return bound_points(outline->corners, 1 << outline->dimension);
}

static void assess(const struct bte_integrand *f, const struct bte_element *element, struct bte_piece *piece)
{
    struct outline outline;
    find_outline(element, piece, &outline);
    const struct bte_window patch = bound_element(element), box = bound_outline(&outline),
                            inside = interior(f, piece, box, &patch);
    const struct bte_enclosure values = bte_formula_enclose(f->formula, &inside, PIECE_ORDER);

    double centre[3], share = 1;
    struct bte_sample sample;
    for (int j = 0; j < 3; j++)
        centre[j] = piece->lower[j] + piece->width[j] / 2;
    for (int j = 0; j < BTE_N_AXES; j++)
        share *= piece->width[j];
    bte_cube_sample(element, centre, &sample);
    grade(f, element, &values, share * sample.measure, piece);
    piece->axis = piece->error > 0 ? choose_axis(piece, &outline, &box, values.error) : BTE_NONE;
}

struct bte_piece bte_whole_piece(const struct bte_integrand *f, int32_t patch, double negligible)
{
    struct bte_piece piece = {.patch = patch, .axis = BTE_NONE, .width = {1, 1, 1, 1}};
    struct bte_element element;
    bte_domain_element(f->domain, patch, &element);
    const struct bte_window box = bound_element(&element), inside = interior(f, &piece, box, &box);
    const struct bte_enclosure values = bte_formula_enclose(f->formula, &inside, PATCH_ORDER);
    grade(f, &element, &values, bte_domain_measure(f->domain, patch), &piece);
    if (piece.error <= negligible || (piece.texture == BTE_GENTLE && piece.error <= 1e-4 * piece.least)) {
        piece.error = 0;
        return piece;
    }
    struct outline outline;
    find_outline(&element, &piece, &outline);
    piece.axis = choose_axis(&piece, &outline, &box, values.error);
    return piece;
}

static int sample_once(struct bte_integrand *f, const struct bte_element *element,
                       const struct bte_piece *piece, struct bte_sample *sample, double *time, double *value)
{
    place_point(f, element, piece, piece->texture == BTE_FLAT ? &midpoint : &anywhere, 0, sample, time);
    return bte_formula_evaluate(f->formula, sample->position, *time, value, f->err);
}

int bte_sample_piece(struct bte_integrand *f, const struct bte_piece *piece, double at[BTE_N_AXES],
                     double *value)
{
    struct bte_element element;
    struct bte_sample sample;
    bte_domain_element(f->domain, piece->patch, &element);
    BTE_TRY(sample_once(f, &element, piece, &sample, &at[BTE_TIME_AXIS], value));
    memcpy(at, sample.position, sizeof sample.position);
    return BTE_OK;
}

static void split(const struct bte_integrand *f, const struct bte_element *element, struct bte_piece *piece,
                  struct bte_piece *upper)
{
    const int axis = piece->axis;
    piece->width[axis] /= 2;
    *upper = *piece;
    upper->lower[axis] += upper->width[axis];
    assess(f, element, piece);
    assess(f, element, upper);
}

/* Along the first `n_axes`. */
static bool is_thinnest(const struct bte_piece *piece, int n_axes)
{
    return n_axes > 0 && (piece->width[n_axes - 1] < thinnest || is_thinnest(piece, n_axes - 1));
}

/* Tells a pole from 0 / 0, by the size of the thinnest pieces along it. One random path down to those stands
 * for all that branch off it (Knuth's estimate). */
static int size_singularity(struct bte_integrand *f, const struct bte_element *element,
                            struct bte_piece piece, double *size)
{
    double n_paths = 1, time, value;
    for (struct bte_piece other;
         piece.texture == BTE_ROUGH && piece.axis != BTE_NONE && !is_thinnest(&piece, BTE_N_AXES);) {
        split(f, element, &piece, &other);
        const bool branches = isinf(piece.error) && isinf(other.error);
        n_paths *= 1 + branches;
        if (branches ? erand48(f->random) < 0.5 : other.error > piece.error)
            piece = other;
    }
    struct bte_sample sample;
    BTE_TRY(sample_once(f, element, &piece, &sample, &time, &value));
    *size = is_thinnest(&piece, BTE_N_AXES) ? n_paths * sample.measure * fabs(value - f->background) : 0;
    return BTE_OK;
}

static int size(struct bte_integrand *f, const struct bte_element *element, struct bte_piece *piece)
{
    struct bte_sample sample;
    double time, value;
    BTE_TRY(sample_once(f, element, piece, &sample, &time, &value));
    if (piece->texture == BTE_FLAT)
        piece->base = value;
    piece->size = sample.measure * fabs(value - f->background);
    const bool rim_outweighs = piece->size > 100 * (piece->least + piece->error);
    piece->unresolved =
        piece->texture == BTE_ROUGH && (rim_outweighs || is_thinnest(piece, BTE_TIME_AXIS)) ? piece->size : 0;
    if (!isinf(piece->error) || (piece->axis != BTE_NONE && piece->width[piece->axis] >= 1.0 / 16))
        return BTE_OK;
    BTE_TRY(size_singularity(f, element, *piece, &piece->unresolved));
    piece->error = piece->size; /* as for sin(x) / x */
    return BTE_OK;
}

int bte_size_piece(struct bte_integrand *f, struct bte_piece *piece)
{
    struct bte_element element;
    bte_domain_element(f->domain, piece->patch, &element);
    return size(f, &element, piece);
}

int bte_halve_piece(struct bte_integrand *f, struct bte_piece *piece, struct bte_piece *upper)
{
    struct bte_element element;
    bte_domain_element(f->domain, piece->patch, &element);
    split(f, &element, piece, upper);
    BTE_TRY(size(f, &element, piece));
    return size(f, &element, upper);
}

static void add_moments(const struct bte_element *element, const struct bte_sample *sample, double value,
                        double moments[BTE_MAX_VERTICES])
{
    for (int i = 0; i < bte_shapes[element->kind].n_vertices; i++)
        moments[i] += sample->measure * sample->value[i] * value;
}

/* Random points would not integrate even a constant exactly, so they see only what exceeds the base. */
int bte_integrate_piece(struct bte_integrand *f, const struct bte_piece *piece,
                        double moments[BTE_MAX_VERTICES])
{
    struct bte_element element;
    struct bte_sample sample;
    double time, value;
    bte_domain_element(f->domain, piece->patch, &element);
    for (int q = 0; piece->base != f->background && q < count_points(f, &element, &gauss_2); q++) {
        place_point(f, &element, piece, &gauss_2, q, &sample, &time);
        add_moments(&element, &sample, piece->base - f->background, moments);
    }
    const struct rule *rule = piece->texture == BTE_ROUGH ? &stratified : &gauss_3;
    for (int q = 0; piece->texture != BTE_FLAT && q < count_points(f, &element, rule); q++) {
        place_point(f, &element, piece, rule, q, &sample, &time);
        BTE_TRY(bte_formula_evaluate(f->formula, sample.position, time, &value, f->err));
        add_moments(&element, &sample, value - piece->base, moments);
    }
    return BTE_OK;
}
