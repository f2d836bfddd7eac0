#include "solver/formula/tree.h"

#include <math.h>
#include <stddef.h>

static double sign(double u)
{
    return (u > 0) - (u < 0);
}

static double round_half_up(double u)
{
    return floor(u + 0.5);
}

static double log_slope(double u)
{
    return 1 / u;
}

static double sqrt_slope(double u)
{
    return 0.5 / sqrt(u);
}

static double tan_slope(double u)
{
    return 1 / (cos(u) * cos(u));
}

static double tanh_slope(double u)
{
    return 1 / (cosh(u) * cosh(u));
}

static double asin_slope(double u)
{
    return 1 / sqrt(fabs(1 - u * u));
}

static double atan_slope(double u)
{
    return 1 / (1 + u * u);
}

static double asinh_slope(double u)
{
    return 1 / hypot(1, u);
}

static double atanh_slope(double u)
{
    return 1 / (1 - u * u);
}

/* Only a slope's size matters, and only roughly, so relatives share one. */
const struct bte_function bte_functions[] = {
    {"exp", BTE_SMOOTH, exp, exp, -INFINITY, INFINITY, 0},
    {"sqrt", BTE_SMOOTH, sqrt, sqrt_slope, 0, INFINITY, 0},
    {"ln", BTE_SMOOTH, log, log_slope, 0, INFINITY, 0},
    {"log", BTE_SMOOTH, log, log_slope, 0, INFINITY, 0},
    {"log2", BTE_SMOOTH, log2, log_slope, 0, INFINITY, 0},
    {"log10", BTE_SMOOTH, log10, log_slope, 0, INFINITY, 0},
    {"sin", BTE_WAVE, sin, cos, -INFINITY, INFINITY, M_PI_2},
    {"cos", BTE_WAVE, cos, sin, -INFINITY, INFINITY, 0},
    {"tan", BTE_TANGENT, tan, tan_slope, -INFINITY, INFINITY, 0},
    {"asin", BTE_SMOOTH, asin, asin_slope, -1, 1, 0},
    {"acos", BTE_SMOOTH, acos, asin_slope, -1, 1, 0},
    {"atan", BTE_SMOOTH, atan, atan_slope, -INFINITY, INFINITY, 0},
    {"sinh", BTE_SMOOTH, sinh, cosh, -INFINITY, INFINITY, 0},
    {"cosh", BTE_SMOOTH, cosh, sinh, -INFINITY, INFINITY, 0},
    {"tanh", BTE_SMOOTH, tanh, tanh_slope, -INFINITY, INFINITY, 0},
    {"asinh", BTE_SMOOTH, asinh, asinh_slope, -INFINITY, INFINITY, 0},
    {"acosh", BTE_SMOOTH, acosh, asin_slope, 1, INFINITY, 0},
    {"atanh", BTE_SMOOTH, atanh, atanh_slope, -1, 1, 0},
    {"abs", BTE_ABSOLUTE, fabs, sign, -INFINITY, INFINITY, 0},
    {"sign", BTE_STAIRS, sign, NULL, -INFINITY, INFINITY, 0},
    {"rint", BTE_STAIRS, round_half_up, NULL, -INFINITY, INFINITY, 0},
    {0},
};

double bte_raise(double base, double exponent)
{
    if (exponent == 1 || exponent == 2)
        return exponent == 1 ? base : base * base;
    return exponent == -1 ? 1 / base : pow(base, exponent);
}

double bte_term_value(const struct bte_term *term, const double at[BTE_N_AXES])
{
    if (term->operation == BTE_NUMBER)
        return term->number;
    if (term->operation == BTE_VARIABLE)
        return at[term->axis];
    const double a = bte_term_value(term->operands[0], at);
    if (term->operation == BTE_CALL)
        return term->function->value(a);
    const double b = bte_term_value(term->operands[term->operation == BTE_CHOOSE && a == 0 ? 2 : 1], at);
    switch (term->operation) {
    case BTE_ADD:
        return a + b;
    case BTE_SUBTRACT:
        return a - b;
    case BTE_MULTIPLY:
        return a * b;
    case BTE_DIVIDE:
        return a / b;
    case BTE_POWER:
        return bte_raise(a, b);
    case BTE_MINIMUM:
        return b < a ? b : a;
    case BTE_MAXIMUM:
        return a < b ? b : a;
    case BTE_ATAN2:
        return atan2(a, b);
    case BTE_LESS:
        return a < b;
    case BTE_LESS_OR_EQUAL:
        return a <= b;
    case BTE_EQUAL:
        return a == b;
    default:
        return b;
    }
}
