/* Adaptive cubature. Most patches need only their own rule. The others become pieces, and those with the
 * largest errors are halved, round after round, until the errors together are small. */
#include "solver/model/loads/projection.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "codelets/common/dense.h"
#include "mesh/vector3.h"
#include "solver/model/loads/piece.h"

/* Shares of the yardstick. 0.5% is seven times the bound on the standard deviation. */
static const double allowed_bias = 2e-4, allowed_deviation = 7e-4, allowed_unresolved = 2e-3;

/* Along the mesh's axes a few more halvings place a switch exactly, so that round figures come out round. */
enum { SPARE_HALVINGS = 1500, MOST_HALVINGS = 1 << 20 };
static const double exact_deviation = 1e-9;

struct errors {
    double size, bias, deviation, unresolved;
    int32_t n_pieces;
    const struct bte_piece *worst[BTE_ROUGH + 1]; /* of each texture; NULL if there is none */
};

/* Consecutive patches, with their own pieces and random numbers, so that no result depends on the threads. */
enum { BATCH_PATCHES = 4096 };

struct batch {
    struct bte_integrand f;
    int32_t first_patch, end_patch;
    double *values;
    int32_t n_pieces, n_halvings;
    struct bte_piece *pieces;
    double settled_size; /* of the patches that have no piece */
    struct errors errors;
};

struct cubature {
    int32_t n_patches, n_batches;
    struct batch *batches;
    double size;            /* the yardstick: at first a lower bound, and in the end its estimate */
    struct bte_piece worst; /* of this round */
};

static void free_cubature(struct cubature *c)
{
    for (int32_t b = 0; b < c->n_batches; b++)
        free(c->batches[b].pieces);
    free(c->batches);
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
        /* Less the first sample, so that a constant comes out exact. */
        for (int i = 0; i < patch.n_dofs; i++)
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
    return 1e-6 * size / c->n_patches;
}

static void keep_worst(struct errors *sum, const struct bte_piece *piece)
{
    if (piece && (!sum->worst[piece->texture] || piece->error > sum->worst[piece->texture]->error))
        sum->worst[piece->texture] = piece;
}

static void sum_errors(struct batch *batch)
{
    const struct bte_piece *const end = batch->pieces + batch->n_pieces;
    struct errors sum = {.size = batch->settled_size, .n_pieces = batch->n_pieces};
    for (const struct bte_piece *piece = batch->pieces; piece < end; piece++) {
        sum.size += piece->size;
        sum.unresolved += piece->unresolved;
        keep_worst(&sum, piece);
    }
    const double unit = sum.worst[BTE_ROUGH] ? sum.worst[BTE_ROUGH]->error : 0; /* or squares may underflow */
    double squares = 1;
    for (const struct bte_piece *piece = batch->pieces; piece < end; piece++)
        if (piece->texture == BTE_GENTLE)
            sum.bias += piece->error;
        else if (piece != sum.worst[BTE_ROUGH] && piece->error > 0 && unit < INFINITY)
            squares += (piece->error / unit) * (piece->error / unit);
    sum.deviation = unit * sqrt(squares);
    batch->errors = sum;
}

static struct errors total_errors(const struct cubature *c)
{
    struct errors total = {0};
    for (const struct batch *batch = c->batches; batch < c->batches + c->n_batches; batch++) {
        total.size += batch->errors.size;
        total.bias += batch->errors.bias;
        total.unresolved += batch->errors.unresolved;
        total.deviation = hypot(total.deviation, batch->errors.deviation);
        total.n_pieces += batch->n_pieces;
        keep_worst(&total, batch->errors.worst[BTE_GENTLE]);
        keep_worst(&total, batch->errors.worst[BTE_ROUGH]);
    }
    return total;
}

static struct batch *take_batch(const struct cubature *c, int32_t index, struct bte_error *err)
{
    c->batches[index].f.err = err;
    return &c->batches[index];
}

static int survey_batch(void *context, int32_t index, struct bte_error *err)
{
    const struct cubature *c = context;
    struct batch *b = take_batch(c, index, err);
    double least = 0, *values = b->values;
    for (int32_t patch = b->first_patch; patch < b->end_patch;
         values += bte_domain_n_dofs(b->f.domain, patch++)) {
        struct bte_piece whole = bte_whole_piece(&b->f, patch, negligible_error(c, fmax(least, c->size)));
        least += whole.least;
        if (whole.error == 0) {
            BTE_TRY(project_whole(&b->f, &whole, values));
            b->settled_size += whole.size;
        } else {
            BTE_TRY(bte_size_piece(&b->f, &whole));
            BTE_APPEND(b->pieces, b->n_pieces, whole, err);
        }
    }
    sum_errors(b);
    return BTE_OK;
}

static int reject_unresolved(struct bte_integrand *f, const struct bte_piece *worst)
{
    const struct bte_word origin = bte_formula_origin(f->formula);
    double at[BTE_N_AXES], value;
    char where[96] = "", when[64] = "";
    BTE_TRY(bte_sample_piece(f, worst, at, &value));
    if (bte_formula_varies_in_space(f->formula))
        snprintf(where, sizeof where, " near (%g, %g, %g)", at[0], at[1], at[2]);
    if (bte_formula_varies_in_time(f->formula))
        snprintf(when, sizeof when, " when t is about %g", at[BTE_TIME_AXIS]);
    return BTE_REJECT(
        f->err, origin.place, "%s cannot be resolved%s%s: it is too narrow there, or has no bound. %s",
        origin.key, where, when,
        origin.text ? "Widen it, or refine the mesh" : "Check the points' 'scale', or refine the mesh");
}

static const struct bte_piece *find_least_resolved(const struct cubature *c)
{
    const struct bte_piece *found = NULL;
    for (const struct batch *b = c->batches; b < c->batches + c->n_batches; b++)
        for (const struct bte_piece *piece = b->pieces; piece < b->pieces + b->n_pieces; piece++)
            found = !found || piece->unresolved > found->unresolved ? piece : found;
    return found;
}

static int halve_worst(void *context, int32_t index, struct bte_error *err)
{
    const struct cubature *c = context;
    struct batch *b = take_batch(c, index, err);
    const double least_error = 0.3 * c->worst.error;
    const struct bte_piece *own_worst = b->errors.worst[c->worst.texture];
    if (!own_worst || own_worst->error < least_error)
        return BTE_OK;
    for (int32_t p = 0, count = b->n_pieces; p < count; p++) {
        struct bte_piece *piece = &b->pieces[p], upper;
        if (piece->texture != c->worst.texture || piece->error < least_error || piece->axis == BTE_NONE)
            continue;
        BTE_TRY(bte_halve_piece(&b->f, piece, &upper));
        BTE_APPEND(b->pieces, b->n_pieces, upper, err);
        b->n_halvings++;
    }
    sum_errors(b);
    return BTE_OK;
}

static int refine(struct cubature *c, struct bte_error *err)
{
    const int32_t n_whole = total_errors(c).n_pieces;
    for (;;) {
        const struct errors sum = total_errors(c);
        const bool is_biased = sum.bias > allowed_bias * sum.size,
                   is_noisy = sum.deviation > allowed_deviation * sum.size;
        const struct bte_piece *worst = sum.worst[is_biased && !is_noisy ? BTE_GENTLE : BTE_ROUGH];
        const bool can_halve =
            worst && worst->axis != BTE_NONE && sum.n_pieces - n_whole - c->n_patches < MOST_HALVINGS;
        const bool polishes = can_halve && worst->switches && sum.n_pieces < SPARE_HALVINGS &&
                              sum.deviation > exact_deviation * sum.size;
        c->size = sum.size;
        if (!is_biased && !is_noisy && !polishes)
            return sum.unresolved <= allowed_unresolved * sum.size
                       ? BTE_OK
                       : reject_unresolved(&take_batch(c, 0, err)->f, find_least_resolved(c));
        if (!can_halve)
            return reject_unresolved(&take_batch(c, 0, err)->f, worst);
        c->worst = *worst;
        BTE_TRY(bte_parallel_for(halve_worst, c, c->n_batches,
                                 sum.n_pieces < BATCH_PATCHES ? c->n_batches : 1, err));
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

static int project_refined(void *context, int32_t index, struct bte_error *err)
{
    const struct cubature *c = context;
    struct batch *b = take_batch(c, index, err);
    if (b->n_halvings > 0)
        qsort(b->pieces, b->n_pieces, sizeof *b->pieces, compare_pieces);
    int32_t patch = b->first_patch;
    double *values = b->values;
    for (const struct bte_piece *first = b->pieces, *end = first; first < b->pieces + b->n_pieces;
         first = end) {
        while (end < b->pieces + b->n_pieces && end->patch == first->patch)
            end++;
        while (patch < first->patch)
            values += bte_domain_n_dofs(b->f.domain, patch++);
        const bool own_rule_serves = end == first + 1 && (first->texture == BTE_GENTLE ||
                                                          first->error <= negligible_error(c, c->size));
        BTE_TRY(own_rule_serves ? project_whole(&b->f, first, values)
                                : project_pieces(&b->f, first, (int32_t)(end - first), values));
    }
    return BTE_OK;
}

/* A few patches of each batch bound the yardstick from below, so that a batch in a spot's far tail knows it.
 */
static int make_batches(struct cubature *c, struct bte_integrand f, double *values)
{
    BTE_ALLOCATE(c->batches, BTE_CEIL_DIV(c->n_patches, BATCH_PATCHES), f.err);
    for (int32_t patch = 0; patch < c->n_patches; values += bte_domain_n_dofs(f.domain, patch++)) {
        if (patch % 512 == 511)
            c->size += bte_whole_piece(&f, patch, INFINITY).least;
        if (patch % BATCH_PATCHES != 0)
            continue;
        struct batch *batch = &c->batches[c->n_batches++];
        *batch = (struct batch){f, patch, BTE_MIN(patch + BATCH_PATCHES, c->n_patches), .values = values};
        for (int word = 0; patch > 0 && word < BTE_COUNT(f.random); word++)
            batch->f.random[word] = (unsigned short)nrand48(f.random);
    }
    return BTE_OK;
}

int bte_project(const struct bte_formula *formula, const struct bte_domain *domain, struct bte_span span,
                enum bte_yardstick yardstick, double *values, struct bte_error *err)
{
    double constant;
    if (bte_formula_is_constant(formula, &constant) || domain->count == 0) {
        for (size_t i = bte_domain_n_values(domain); i-- > 0;)
            values[i] = constant;
        return BTE_OK;
    }
    if (bte_formula_rests(formula, span))
        span.start = span.end = (span.start + span.end) / 2;
    struct bte_integrand f = {formula, domain, span, .random = {0x330E, 0xABCD, 0x1234}, .err = err};
    if (yardstick == BTE_CONTRAST)
        BTE_TRY(find_median(&f));

    __attribute__((cleanup(free_cubature))) struct cubature c = {.n_patches = domain->count};
    BTE_TRY(make_batches(&c, f, values));
    BTE_TRY(bte_parallel_for(survey_batch, &c, c.n_batches, 1, err));
    if (total_errors(&c).n_pieces == 0)
        return BTE_OK;
    BTE_TRY(refine(&c, err));
    return bte_parallel_for(project_refined, &c, c.n_batches, 1, err);
}

int bte_time_mean(const struct bte_formula *formula, struct bte_span span, double *mean,
                  struct bte_error *err)
{
    return bte_project(formula, &(struct bte_domain){.count = 1}, span, BTE_MAGNITUDE, mean, err);
}
