/* A formula of x, y, z and t as a tree of terms. docs/case-file.md has the syntax. */
#ifndef BTE_SOLVER_FORMULA_TREE_H
#define BTE_SOLVER_FORMULA_TREE_H

#include <stdbool.h>

enum { BTE_TIME_AXIS = 3, BTE_N_AXES }; /* after x, y and z */

/* A function of one argument. */
struct bte_function {
    const char *name;
    enum bte_function_kind {
        BTE_SMOOTH,   /* it and its slope are monotone on each side of 0, up to the ends of its domain */
        BTE_WAVE,     /* between -1 and 1, with a crest at `crest` + 2 pi n */
        BTE_TANGENT,  /* with a pole at pi / 2 + pi n */
        BTE_STAIRS,   /* monotone, and constant between its jumps */
        BTE_ABSOLUTE, /* with a kink at 0 */
    } kind;
    double (*value)(double), (*slope)(double);
    double least, most; /* its domain */
    double crest;
};

extern const struct bte_function bte_functions[]; /* ends with a NULL name */

/* A condition is true unless it is 0, and comparisons give 1 or 0. */
enum bte_operation {
    BTE_NUMBER,
    BTE_VARIABLE,
    BTE_CALL,
    BTE_ADD,
    BTE_SUBTRACT,
    BTE_MULTIPLY,
    BTE_DIVIDE,
    BTE_POWER,
    BTE_MINIMUM,
    BTE_MAXIMUM,
    BTE_ATAN2,
    BTE_LESS,
    BTE_LESS_OR_EQUAL,
    BTE_EQUAL,
    BTE_CHOOSE, /* the second operand if the first is true, or else the third */
};

struct bte_term {
    enum bte_operation operation;
    unsigned axes;   /* a bit for each that it depends on */
    int depth, size; /* of the tree below it, written out */
    union {
        double number;
        int axis;
        const struct bte_function *function;
    };
    const struct bte_term *operands[3];
};

static inline bool bte_term_uses_time(const struct bte_term *term)
{
    return term->axes >> BTE_TIME_AXIS;
}

static inline bool bte_term_uses_place(const struct bte_term *term)
{
    return term->axes & ~(1U << BTE_TIME_AXIS);
}

/* At x, y, z (m) and t (s). */
double bte_term_value(const struct bte_term *term, const double at[BTE_N_AXES]);

/* pow, but quick for the usual exponents. */
double bte_raise(double base, double exponent);

#endif
