/* An operation passes on its operands' variations and errors, times its slope, and adds an error of its own.
 * That follows from its variation over its size, w: exp(u) has the width of u for that, and 1 / u the width
 * over the distance from the pole. Both are far from a polynomial at about w = 8, so the error is taken as
 * their range times (w / 8)^order. At a switch it is all of the range. */
#include "solver/formula/enclosure.h"

#include <math.h>

#include "base/memory.h"

typedef struct bte_enclosure enclosure_t;

/* Nothing times infinity is nothing. */
static double times(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

static double size_of(const enclosure_t *u)
{
    return BTE_MAX(-u->low, u->high);
}

static double nearest_to_zero(const enclosure_t *u)
{
    return BTE_MIN(BTE_MAX(0, u->low), u->high);
}

static bool is_constant(const enclosure_t *u)
{
    return u->low == u->high;
}

static enclosure_t constant(double value)
{
    return (enclosure_t){.low = value, .high = value};
}

static enclosure_t between(double a, double b)
{
    if (isnan(a) || isnan(b))
        return (enclosure_t){.low = -INFINITY, .high = INFINITY};
    return (enclosure_t){.low = BTE_MIN(a, b), .high = BTE_MAX(a, b)};
}

static enclosure_t including(enclosure_t u, double value)
{
    return between(BTE_MIN(u.low, value), BTE_MAX(u.high, value));
}

static void depend_on(enclosure_t *f, const enclosure_t *u, double slope)
{
    for (int k = 0; k < BTE_N_AXES; k++) {
        f->variation[k] += times(slope, u->variation[k]);
        f->error[k] += times(slope, u->error[k]);
    }
    f->switches |= u->switches;
}

/* Adds to `parts` what sums to `total`, in the proportions of `weights`. */
static void share_out(double total, const double weights[BTE_N_AXES], double parts[BTE_N_AXES])
{
    const double sum = bte_sum_axes(weights);
    for (int k = 0; k < BTE_N_AXES; k++)
        if (weights[k] > 0)
            parts[k] += times(total, isinf(sum) ? isinf(weights[k]) != 0 : weights[k] / sum);
}

/* A result that may take any value in its range, anywhere, along the axes on which `cause` changes. */
static enclosure_t unresolved(enclosure_t range, const enclosure_t *cause, bool switches)
{
    double change[BTE_N_AXES];
    for (int k = 0; k < BTE_N_AXES; k++)
        change[k] = cause->variation[k] + cause->error[k];
    enclosure_t f = between(range.low, range.high);
    if (is_constant(&f))
        return f;
    share_out(f.high - f.low, change, f.error);
    f.switches = switches || cause->switches;
    return f;
}

/* Adds the error of an operation that is not linear. `cause` is what its operands do together. */
static enclosure_t curved(enclosure_t f, const enclosure_t *cause, int order)
{
    const double range = f.high - f.low, roughness = bte_sum_axes(f.variation) / size_of(&f) / 8;
    if (!(roughness < 1 && bte_sum_axes(f.error) < range && range < INFINITY))
        return unresolved(f, cause, false);
    double error = range;
    for (int power = 0; power < order; power++)
        error *= roughness;
    share_out(error, f.variation, f.error);
    return f;
}

static enclosure_t apply(enclosure_t range, const enclosure_t *u, double slope, int order)
{
    depend_on(&range, u, slope);
    return curved(range, u, order);
}

static enclosure_t add(const enclosure_t *a, double sign, const enclosure_t *b)
{
    enclosure_t sum =
        sign > 0 ? between(a->low + b->low, a->high + b->high) : between(a->low - b->high, a->high - b->low);
    depend_on(&sum, a, 1);
    depend_on(&sum, b, 1);
    return sum;
}

static enclosure_t multiply(const enclosure_t *a, const enclosure_t *b, int order)
{
    enclosure_t product = between(times(a->low, b->low), times(a->high, b->high));
    product = including(including(product, times(a->low, b->high)), times(a->high, b->low));
    if (is_constant(&product))
        return product;
    depend_on(&product, a, size_of(b));
    depend_on(&product, b, size_of(a));
    return is_constant(a) || is_constant(b) ? product : curved(product, &product, order);
}

static enclosure_t raise(enclosure_t u, double exponent, int order)
{
    if (is_constant(&u))
        return between(bte_raise(u.low, exponent), bte_raise(u.low, exponent));
    if (exponent != floor(exponent))
        u.low = BTE_MAX(u.low, 0), u.high = BTE_MAX(u.high, 0);
    const double nearest = nearest_to_zero(&u);
    enclosure_t range = including(between(bte_raise(u.low, exponent), bte_raise(u.high, exponent)),
                                  bte_raise(nearest, exponent));
    if (exponent < 0 && nearest == 0 && u.low < 0 && fmod(exponent, 2) != 0)
        range = between(-INFINITY, INFINITY);
    const double steepest = exponent > 1 ? size_of(&u) : fabs(nearest);
    return apply(range, &u, fabs(exponent) * bte_raise(steepest, exponent - 1), order);
}

static bool holds_a_multiple(const enclosure_t *u, double offset, double period)
{
    return !(ceil((u->low - offset) / period) > floor((u->high - offset) / period));
}

static enclosure_t call(const struct bte_function *f, enclosure_t u, int order)
{
    u.low = fmin(fmax(u.low, f->least), f->most);
    u.high = fmin(fmax(u.high, f->least), f->most);
    const double middle = nearest_to_zero(&u), at_low = f->value(u.low), at_high = f->value(u.high);
    enclosure_t range = between(at_low, at_high);
    if (is_constant(&u))
        return range;
    switch (f->kind) {
    case BTE_STAIRS:
        return unresolved(range, &u, true);
    case BTE_ABSOLUTE:
        if (u.low < 0 && u.high > 0)
            return unresolved(including(range, 0), &u, true);
        depend_on(&range, &u, 1);
        return range;
    case BTE_WAVE:
        range = between(holds_a_multiple(&u, f->crest + M_PI, 2 * M_PI) ? -1 : range.low,
                        holds_a_multiple(&u, f->crest, 2 * M_PI) ? 1 : range.high);
        return apply(range, &u, 1, order);
    case BTE_TANGENT:
        if (holds_a_multiple(&u, M_PI_2, M_PI))
            return unresolved(between(-INFINITY, INFINITY), &u, false);
        return apply(range, &u, fmax(f->slope(u.low), f->slope(u.high)), order);
    default:
        if (f->value == exp) /* by far the most common, and its own slope */
            return apply(range, &u, at_high, order);
        return apply(including(range, f->value(middle)), &u,
                     fmax(fmax(fabs(f->slope(u.low)), fabs(f->slope(u.high))), fabs(f->slope(middle))),
                     order);
    }
}

/* exp(b ln a), if a is positive. */
static enclosure_t raise_to_variable(const enclosure_t *a, const enclosure_t *b, int order)
{
    const enclosure_t both = add(a, 1, b);
    if (a->low < 0)
        return unresolved(between(-INFINITY, INFINITY), &both, false);
    enclosure_t logarithm = between(log(a->low), log(a->high));
    logarithm = apply(logarithm, a, 1 / a->low, order);
    const enclosure_t exponent = multiply(b, &logarithm, order);
    return apply(between(exp(exponent.low), exp(exponent.high)), &exponent, exp(exponent.high), order);
}

/* Clear of the origin and of the negative x axis, its extremes are at the corners. */
static enclosure_t polar_angle(const enclosure_t *y, const enclosure_t *x, int order)
{
    const enclosure_t both = add(y, 1, x);
    if (x->low <= 0 && y->low <= 0 && y->high >= 0 && !(is_constant(y) && (x->high < 0 || is_constant(x))))
        return unresolved(between(-M_PI, M_PI), &both, true);
    enclosure_t range = between(atan2(y->low, x->low), atan2(y->high, x->high));
    range = including(including(range, atan2(y->low, x->high)), atan2(y->high, x->low));
    return apply(range, &both, 1 / hypot(nearest_to_zero(y), nearest_to_zero(x)), order);
}

static enclosure_t pick(const enclosure_t *a, const enclosure_t *b, bool least)
{
    if (a->high <= b->low || b->high <= a->low)
        return (a->high <= b->low) == least ? *a : *b;
    const enclosure_t both = add(a, 1, b);
    return unresolved(least ? between(fmin(a->low, b->low), fmin(a->high, b->high))
                            : between(fmax(a->low, b->low), fmax(a->high, b->high)),
                      &both, true);
}

static enclosure_t compare(const enclosure_t *a, const enclosure_t *b, bool always, bool never)
{
    if (always || never)
        return constant(always);
    const enclosure_t both = add(a, 1, b);
    return unresolved(between(0, 1), &both, true);
}

static enclosure_t enclose_choice(const struct bte_term *term, const enclosure_t *condition,
                                  const struct bte_window *box, int order)
{
    const bool is_true = condition->low > 0 || condition->high < 0;
    if (is_true || is_constant(condition))
        return bte_term_enclose(term->operands[is_true ? 1 : 2], box, order);
    const enclosure_t a = bte_term_enclose(term->operands[1], box, order),
                      b = bte_term_enclose(term->operands[2], box, order);
    const enclosure_t range = including(including(a, b.low), b.high);
    enclosure_t cause = unresolved(range, condition, true);
    depend_on(&cause, &a, 1);
    depend_on(&cause, &b, 1);
    return unresolved(range, &cause, true);
}

static enclosure_t enclose_pair(enum bte_operation operation, const enclosure_t *a, const enclosure_t *b,
                                int order)
{
    switch (operation) {
    case BTE_ADD:
    case BTE_SUBTRACT:
        return add(a, operation == BTE_ADD ? 1 : -1, b);
    case BTE_MULTIPLY:
        return multiply(a, b, order);
    case BTE_DIVIDE: {
        const enclosure_t reciprocal = raise(*b, -1, order);
        return multiply(a, &reciprocal, order);
    }
    case BTE_POWER:
        return is_constant(b) ? raise(*a, b->low, order) : raise_to_variable(a, b, order);
    case BTE_MINIMUM:
    case BTE_MAXIMUM:
        return pick(a, b, operation == BTE_MINIMUM);
    case BTE_ATAN2:
        return polar_angle(a, b, order);
    case BTE_LESS:
        return compare(a, b, a->high < b->low, a->low >= b->high);
    case BTE_LESS_OR_EQUAL:
        return compare(a, b, a->high <= b->low, a->low > b->high);
    default:
        return compare(a, b, a->low == b->high && a->high == b->low, a->high < b->low || b->high < a->low);
    }
}

struct bte_enclosure bte_term_enclose(const struct bte_term *term, const struct bte_window *box, int order)
{
    if (term->operation == BTE_NUMBER)
        return between(term->number, term->number);
    if (term->operation == BTE_VARIABLE) {
        enclosure_t variable = between(box->lower[term->axis], box->upper[term->axis]);
        variable.variation[term->axis] = variable.high - variable.low;
        return variable;
    }
    const enclosure_t a = bte_term_enclose(term->operands[0], box, order);
    if (term->operation == BTE_CALL)
        return call(term->function, a, order);
    if (term->operation == BTE_CHOOSE)
        return enclose_choice(term, &a, box, order);
    const enclosure_t b = bte_term_enclose(term->operands[1], box, order);
    return enclose_pair(term->operation, &a, &b, order);
}
