#include "mesh/points/survey.h"

#include <stdbool.h>

#include "base/memory.h"
#include "mesh/points/interpolate.h"
#include "mesh/vector3.h"

struct interval {
    double low, high;
};

static const struct interval empty = {INFINITY, -INFINITY};

struct fit {
    const double *lower, *upper; /* the box */
    double origin[3], scale[3];  /* of offsets, which are then within a unit cube */
    double count, offsets[3], products[3][3], sum, moments[3], slope[3];
    struct interval values, misfits, planes[3]; /* the last: coordinates of data that are the box's too */
    bool is_dense[3];                           /* there are at least three such */
};

static void extend(struct interval *interval, double value)
{
    *interval = (struct interval){BTE_MIN(interval->low, value), BTE_MAX(interval->high, value)};
}

static void find_offset(const struct fit *fit, const struct bte_datum *datum, double offset[3])
{
    for (int k = 0; k < 3; k++)
        offset[k] = (datum->position[k] - fit->origin[k]) * fit->scale[k];
}

static void add_datum(void *context, const struct bte_datum *datum)
{
    struct fit *fit = context;
    double offset[3];
    find_offset(fit, datum, offset);
    fit->count++;
    fit->sum += datum->value;
    extend(&fit->values, datum->value);
    for (int k = 0; k < 3; k++) {
        fit->offsets[k] += offset[k];
        fit->moments[k] += offset[k] * datum->value;
        bte_add_scaled(fit->products[k], offset[k], offset);
        if (datum->position[k] > fit->lower[k] && datum->position[k] < fit->upper[k])
            extend(&fit->planes[k], datum->position[k]);
    }
}

/* Least squares, by Cramer's rule. A slight ridge serves data that lie on a line or a surface. */
static void find_slope(struct fit *fit)
{
    double(*matrix)[3] = fit->products, cofactors[3][3];
    for (int k = 0; k < 3; k++) {
        bte_add_scaled(matrix[k], -fit->offsets[k] / fit->count, fit->offsets);
        matrix[k][k] += 1e-6 * fit->count;
    }
    for (int k = 0; k < 3; k++)
        bte_cross(matrix[(k + 1) % 3], matrix[(k + 2) % 3], cofactors[k]);
    bte_add_scaled(fit->moments, -fit->sum / fit->count, fit->offsets);
    for (int k = 0; k < 3; k++)
        fit->slope[k] = bte_dot(cofactors[k], fit->moments) / bte_dot(cofactors[0], matrix[0]);
}

static void compare_datum(void *context, const struct bte_datum *datum)
{
    struct fit *fit = context;
    double offset[3];
    find_offset(fit, datum, offset);
    extend(&fit->misfits, datum->value - bte_dot(fit->slope, offset));
    for (int k = 0; k < 3; k++)
        fit->is_dense[k] |=
            datum->position[k] > fit->planes[k].low && datum->position[k] < fit->planes[k].high;
}

/* On a grid, the simplices at two opposite corners span every cell that the box touches. */
struct bte_survey bte_survey_box(const struct bte_tree *tree, const double lower[3], const double upper[3])
{
    double first[2][3], last[2][3], far[3];
    bte_interpolation_support(tree, lower, first[0], first[1]);
    bte_interpolation_support(tree, upper, last[0], last[1]);
    struct fit fit = {lower, upper, .values = empty, .misfits = empty, .planes = {empty, empty, empty}};
    for (int k = 0; k < 3; k++) {
        fit.origin[k] = fmin(lower[k], fmin(first[0][k], last[0][k]));
        far[k] = fmax(upper[k], fmax(first[1][k], last[1][k]));
        fit.scale[k] = far[k] > fit.origin[k] ? 1 / (far[k] - fit.origin[k]) : 0;
    }
    bte_tree_visit_box(tree, fit.origin, far, add_datum, &fit);
    find_slope(&fit);
    bte_tree_visit_box(tree, fit.origin, far, compare_datum, &fit);

    struct bte_survey survey = {fit.values.low, fit.values.high, .bend = fit.misfits.high - fit.misfits.low};
    for (int k = 0; k < 3; k++) {
        const double width = upper[k] - lower[k],
                     gaps[] = {first[1][k] - first[0][k], last[1][k] - last[0][k]};
        survey.spacings[k] = fmax(2 * fit.is_dense[k], width * fit.scale[k]);
        for (int corner = 0; corner < 2; corner++)
            if (gaps[corner] > 0)
                survey.spacings[k] = fmax(survey.spacings[k], width / gaps[corner]);
    }
    return survey;
}
