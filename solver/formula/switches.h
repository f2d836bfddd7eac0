/* Where in time a formula switches, so that steps can end there. */
#ifndef BTE_SOLVER_FORMULA_SWITCHES_H
#define BTE_SOLVER_FORMULA_SWITCHES_H

#include "solver/formula/enclosure.h"

/* Seconds. An instant has equal ends. */
struct bte_span {
    double start, end;
};

/* Less its ends' rounding, so that a switch at 5 x 4e-12 s lies outside the steps on both sides of 2e-11 s.
 */
static inline struct bte_span bte_span_interior(struct bte_span span)
{
    const double start = span.start * (1 + 1e-14) + 1e-20 * span.end, end = span.end * (1 - 1e-14),
                 middle = (span.start + span.end) / 2;
    return start < end ? (struct bte_span){start, end} : (struct bte_span){middle, middle};
}

/* How much of a span one step can follow: up to the first switch of any term that depends on time alone, and
 * less if such a term swings within the span by a fair share of its range in the `run`. Returns the end. */
double bte_term_smooth_until(const struct bte_term *term, struct bte_span span, struct bte_span run);

/* Whether every term that depends on time alone is constant. */
bool bte_term_rests(const struct bte_term *term, struct bte_span span);

#endif
