/* Adaptive cubature. Most patches need only their own rule. The others become pieces, and those with the
 * largest errors are halved, round after round, until the errors together are small. */
#include "solver/model/loads/projection.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "codelets/diffusion/multigrid.h"
#include "mesh/vector3.h"
#include "solver/model/loads/piece.h"

/* Shares of the yardstick. 0.5% is seven times the bound on the standard deviation. */
static const double allowed_bias = 2e-4, allowed_deviation = 7e-4;

/* Along the mesh's axes a few more halvings place a switch exactly, so that round figures come out round. */
enum { SPARE_HALVINGS = 1500, MOST_HALVINGS = 1 << 20 };
static const double exact_deviation = 1e-9;

struct cubature {
    struct bte_integrand f;
    int32_t n_pieces, n_halvings;
    struct bte_piece *pieces;
    double settled_size; /* of the patches that have no piece */
};

static void free_cubature(struct cubature *c)
{
    free(c->pieces);
}

static int compare_values(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static int find_median(struct bte_integrand *f)
{
    double samples[15], at[BTE_N_AXES];
    for (int i = 0; i < BTE_COUNT(samples); i++) {
        const struct bte_piece whole = {.patch = (int32_t)((i + 0.5) / BTE_COUNT(samples) * f->domain->count),
                                        .texture = BTE_ROUGH,
                                        .width = {1, 1, 1, 1}};
        BTE_TRY(bte_sample_piece(f, &whole, at, &samples[i]));
    }
    qsort(samples, BTE_COUNT(samples), sizeof *samples, compare_values);
    f->background = samples[BTE_COUNT(samples) / 2];
    return BTE_OK;
}

/* values = level + the function that has these moments. */
static void fit_moments(const struct bte_patch *patch, const double *moments, double level, double *values)
{
    const int n = patch->n_dofs;
    double inverse[BTE_MAX_DOFS * BTE_MAX_DOFS];
    bte_patch_mass(patch, inverse);
    bte_invert_dense(inverse, n);
    for (int i = 0; i < n; i++) {
        values[i] = level;
        for (int j = 0; j < n; j++)
            values[i] += inverse[i * n + j] * moments[j];
    }
}

/* With two Gauss points in time. */
static int sample_mean(const struct bte_integrand *f, const double position[3], double *mean)
{
    const double middle = (f->span.start + f->span.end) / 2, offset = (f->span.end - middle) / sqrt(3);
    double later;
    BTE_TRY(bte_formula_evaluate(f->formula, position, middle - offset, mean, f->err));
    if (offset == 0)
        return BTE_OK;
    BTE_TRY(bte_formula_evaluate(f->formula, position, middle + offset, &later, f->err));
    *mean = (*mean + later) / 2;
    return BTE_OK;
}

/* A simplex's rule is the simplex, shrunk about its centre, so the projection passes through the samples. */
static int project_simplex(const struct bte_integrand *f, const struct bte_element *element, int n_dofs,
                           double *values)
{
    const struct bte_rule *rule = bte_shape_rule(element->kind);
    const int n = rule->n_points;
    double sampled[BTE_MAX_SAMPLES] = {0},
           excess = 0; /* over the first, so that a constant comes out exact */
    for (int q = 0; q < n; q++) {
        double position[3] = {0};
        for (int i = 0; i < n; i++)
            bte_add_scaled(position, rule->basis[q].value[i], element->vertices[i]);
        BTE_TRY(sample_mean(f, position, &sampled[q]));
        excess += (sampled[q] - sampled[0]) / n;
    }
    const double mean = sampled[0] + excess, stretch = n_dofs == 1 ? 0 : sqrt(n + 1);
    for (int i = 0; i < n_dofs; i++)
        values[i] = mean + stretch * (sampled[i] - mean);
    return BTE_OK;
}

static int project_whole(struct bte_integrand *f, const struct bte_piece *whole, double *values)
{
    const int n_dofs = bte_domain_n_dofs(f->domain, whole->patch);
    if (whole->texture == BTE_FLAT) {
        BTE_TRY(bte_sample_piece(f, whole, (double[BTE_N_AXES]){0}, values));
        for (int i = 1; i < n_dofs; i++)
            values[i] = values[0];
        return BTE_OK;
    }
    struct bte_element element;
    bte_domain_element(f->domain, whole->patch, &element);
    if (bte_is_simplex(&bte_shapes[element.kind]))
        return project_simplex(f, &element, n_dofs, values);

    struct bte_patch patch;
    double sampled[BTE_MAX_SAMPLES] = {0}, moments[BTE_MAX_DOFS] = {0};
    bte_domain_patch(f->domain, whole->patch, &patch);
    for (int q = 0; q < patch.n_samples; q++) {
        const struct bte_sample *at = &patch.samples[q];
        BTE_TRY(sample_mean(f, at->position, &sampled[q]));
        for (int i = 0; i < patch.n_dofs;
             i++) /* less the first sample, so that a constant comes out exact */
            moments[i] += at->measure * at->value[patch.dofs[i]] * (sampled[q] - sampled[0]);
    }
    fit_moments(&patch, moments, sampled[0], values);
    return BTE_OK;
}

/* All the pieces of one patch. */
static int project_pieces(struct bte_integrand *f, const struct bte_piece *pieces, int32_t count,
                          double *values)
{
    struct bte_patch patch;
    double moments[BTE_MAX_VERTICES] = {0};
    bte_domain_patch(f->domain, pieces->patch, &patch);
    for (int32_t p = 0; p < count; p++)
        BTE_TRY(bte_integrate_piece(f, &pieces[p], moments));
    for (int i = 1; patch.n_dofs == 1 && i < BTE_MAX_VERTICES; i++) /* at order 1, the basis is their sum */
        moments[0] += moments[i];
    fit_moments(&patch, moments, f->background, values);
    return BTE_OK;
}

/* Of what is known of the yardstick, the share that all patches together may ignore. */
static double negligible_error(const struct cubature *c, double size)
{
    return 1e-6 * size / c->f.domain->count;
}

static int survey_patches(struct cubature *c, double *values)
{
    const struct bte_domain *domain = c->f.domain;
    double least = 0;
    for (int32_t patch = 0; patch < domain->count; values += bte_domain_n_dofs(domain, patch++)) {
        struct bte_piece whole = bte_whole_piece(&c->f, patch, negligible_error(c, least));
        least += whole.least;
        if (whole.error == 0) {
            BTE_TRY(project_whole(&c->f, &whole, values));
            c->settled_size += whole.size;
        } else {
            BTE_TRY(bte_size_piece(&c->f, &whole));
            BTE_APPEND(c->pieces, c->n_pieces, whole, c->f.err);
        }
    }
    return BTE_OK;
}

struct errors {
    double size, bias, deviation;
    const struct bte_piece *worst[BTE_ROUGH + 1]; /* of each texture; NULL if there is none */
};

static struct errors sum_errors(const struct cubature *c)
{
    struct errors sum = {.size = c->settled_size};
    for (const struct bte_piece *piece = c->pieces; piece < c->pieces + c->n_pieces; piece++) {
        sum.size += piece->size;
        if (!sum.worst[piece->texture] || piece->error > sum.worst[piece->texture]->error)
            sum.worst[piece->texture] = piece;
    }
    const double unit = sum.worst[BTE_ROUGH] ? sum.worst[BTE_ROUGH]->error : 0; /* or squares may underflow */
    double squares = 1;
    for (const struct bte_piece *piece = c->pieces; piece < c->pieces + c->n_pieces; piece++)
        if (piece->texture == BTE_GENTLE)
            sum.bias += piece->error;
        else if (piece != sum.worst[BTE_ROUGH] && piece->error > 0 && unit < INFINITY)
            squares += (piece->error / unit) * (piece->error / unit);
    sum.deviation = unit * sqrt(squares);
    return sum;
}

static int reject_unresolved(struct bte_integrand *f, const struct bte_piece *worst)
{
    const struct bte_yaml_node *dof = bte_formula_dof(f->formula);
    double at[BTE_N_AXES], value;
    char where[96] = "", when[64] = "";
    BTE_TRY(bte_sample_piece(f, worst, at, &value));
    if (bte_formula_varies_in_space(f->formula))
        snprintf(where, sizeof where, " near (%g, %g, %g)", at[0], at[1], at[2]);
    if (bte_formula_varies_in_time(f->formula))
        snprintf(when, sizeof when, " when t is about %g", at[BTE_TIME_AXIS]);
    return BTE_REJECT(
        f->err, node->place, "%s cannot be resolved%s%s: it is too narrow there, or has no bound. %s",
        node->key, where, when,
        node->text ? "Widen it, or refine the mesh" : "Check the points' 'scale', or refine the mesh");
}

static int halve_worst(struct cubature *c, const struct bte_piece worst)
{
    for (int32_t p = 0, count = c->n_pieces; p < count; p++) {
        struct bte_piece *piece = &c->pieces[p], upper;
        if (piece->texture != worst.texture || piece->error < 0.3 * worst.error || piece->axis == BTE_NONE)
            continue;
        BTE_TRY(bte_halve_piece(&c->f, piece, &upper));
        BTE_APPEND(c->pieces, c->n_pieces, upper, c->f.err);
        c->n_halvings++;
    }
    return BTE_OK;
}

/* Leaves the yardstick in `size`. */
static int refine(struct cubature *c, double *size)
{
    for (;;) {
        const struct errors sum = sum_errors(c);
        const bool is_biased = sum.bias > allowed_bias * sum.size,
                   is_noisy = sum.deviation > allowed_deviation * sum.size;
        const struct bte_piece *worst = sum.worst[is_biased && !is_noisy ? BTE_GENTLE : BTE_ROUGH];
        const bool can_halve =
            worst && worst->axis != BTE_NONE && c->n_halvings - c->f.domain->count < MOST_HALVINGS;
        const bool polishes = can_halve && worst->switches && c->n_pieces < SPARE_HALVINGS &&
                              sum.deviation > exact_deviation * sum.size;
        *size = sum.size;
        if (!is_biased && !is_noisy && !polishes)
            return BTE_OK;
        if (!can_halve)
            return reject_unresolved(&c->f, worst);
        BTE_TRY(halve_worst(c, *worst));
    }
}

/* A total order, so that every machine draws the same random points. */
static int compare_pieces(const void *left, const void *right)
{
    const struct bte_piece *a = left, *b = right;
    int order = a->patch - b->patch;
    for (int j = 0; order == 0 && j < BTE_N_AXES; j++)
        order = compare_values(&a->lower[j], &b->lower[j]);
    return order;
}

static int project_refined(struct cubature *c, double size, double *values)
{
    qsort(c->pieces, c->n_pieces, sizeof *c->pieces, compare_pieces);
    int32_t patch = 0;
    for (const struct bte_piece *first = c->pieces, *end = first; first < c->pieces + c->n_pieces;
         first = end) {
        while (end < c->pieces + c->n_pieces && end->patch == first->patch)
            end++;
        while (patch < first->patch)
            values += bte_domain_n_dofs(c->f.domain, patch++);
        const bool own_rule_serves =
            end == first + 1 && (first->texture == BTE_GENTLE || first->error <= negligible_error(c, size));
        BTE_TRY(own_rule_serves ? project_whole(&c->f, first, values)
                                : project_pieces(&c->f, first, (int32_t)(end - first), values));
    }
    return BTE_OK;
}

int bte_project(const struct bte_formula *formula, const struct bte_domain *domain, struct bte_span span,
                enum bte_yardstick yardstick, double *values, struct bte_error *err)
{
    double constant, size;
    if (bte_formula_is_constant(formula, &constant) || domain->count == 0) {
        for (size_t i = bte_domain_n_values(domain); i-- > 0;)
            values[i] = constant;
        return BTE_OK;
    }
    if (bte_formula_rests(formula, span))
        span.start = span.end = (span.start + span.end) / 2;
    __attribute__((cleanup(free_cubature))) struct cubature c = {
        .f = {formula, domain, span, .random = {0x330E, 0xABCD, 0x1234}, .err = err}};
    if (yardstick == BTE_CONTRAST)
        BTE_TRY(find_median(&c.f));
    BTE_TRY(survey_patches(&c, values));
    if (c.n_pieces == 0)
        return BTE_OK;
    BTE_TRY(refine(&c, &size));
    return project_refined(&c, size, values);
}

int bte_time_mean(const struct bte_formula *formula, struct bte_span span, double *mean,
                  struct bte_error *err)
{
    return bte_project(formula, &(struct bte_domain){.count = 1}, span, BTE_MAGNITUDE, mean, err);
}
