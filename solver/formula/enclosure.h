/* What a formula can do within a box, by interval arithmetic. Samples may miss a spot, but bounds cannot. */
#ifndef BTE_SOLVER_FORMULA_ENCLOSURE_H
#define BTE_SOLVER_FORMULA_ENCLOSURE_H

#include "solver/formula/tree.h"

/* In m, and s. */
struct bte_window {
    double lower[BTE_N_AXES], upper[BTE_N_AXES];
};

/* Any of the numbers may be infinite. */
struct bte_enclosure {
    double low, high;             /* hold every finite value, but for rounding */
    double variation[BTE_N_AXES]; /* the steepest slope along an axis, times the box's width */
    double error[BTE_N_AXES];     /* each axis's part in the estimated error of a Gauss rule's mean */
    bool switches;                /* it may have a jump or a kink */
};

/* For a rule whose error falls as the box's width to the power `order`. */
struct bte_enclosure bte_term_enclose(const struct bte_term *term, const struct bte_window *box, int order);

static inline double bte_sum_axes(const double values[BTE_N_AXES])
{
    return values[0] + values[1] + values[2] + values[BTE_TIME_AXIS];
}

#endif
