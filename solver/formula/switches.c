#include "solver/formula/switches.h"

#include <math.h>

#include "base/memory.h"

enum { STEP_ORDER = 3 }; /* of one step's error */

static struct bte_enclosure enclose(const struct bte_term *term, struct bte_span span)
{
    const struct bte_window box = {.lower[BTE_TIME_AXIS] = span.start, .upper[BTE_TIME_AXIS] = span.end};
    return bte_term_enclose(term, &box, STEP_ORDER);
}

/* Bounds that cannot rule a switch out anywhere, as those of t - t < 0, use up the `tries`. NAN for none. */
static double first_switch(const struct bte_term *term, struct bte_span span, int *tries)
{
    if (--*tries < 0 || !enclose(term, span).switches)
        return NAN;
    if (span.end - span.start <= 2e-15 * span.end)
        return span.end;
    const double middle = (span.start + span.end) / 2,
                 overlap = nextafter(middle, 0); /* a kink needs an inside */
    const double first = first_switch(term, (struct bte_span){span.start, middle}, tries);
    return isnan(first) ? first_switch(term, (struct bte_span){overlap, span.end}, tries) : first;
}

static bool swings(const struct bte_term *term, struct bte_span span, struct bte_span run)
{
    const struct bte_enclosure within = enclose(term, bte_span_interior(span)), overall = enclose(term, run);
    return !within.switches && within.error[BTE_TIME_AXIS] > 0.02 * (overall.high - overall.low);
}

double bte_term_smooth_until(const struct bte_term *term, struct bte_span span, struct bte_span run)
{
    if (!bte_term_uses_time(term))
        return span.end;
    if (bte_term_uses_place(term)) {
        for (int i = 0; i < BTE_COUNT(term->operands) && term->operands[i]; i++)
            span.end = bte_term_smooth_until(term->operands[i], span, run);
        return span.end;
    }
    int tries = 1000;
    span.end = fmin(span.end, first_switch(term, bte_span_interior(span), &tries));
    while (span.end - span.start > 1e-9 * run.end && swings(term, span, run))
        span.end = (span.start + span.end) / 2;
    return span.end;
}

bool bte_term_rests(const struct bte_term *term, struct bte_span span)
{
    if (!bte_term_uses_time(term))
        return true;
    if (!bte_term_uses_place(term)) {
        const struct bte_enclosure within = enclose(term, bte_span_interior(span));
        return within.low == within.high;
    }
    for (int i = 0; i < BTE_COUNT(term->operands) && term->operands[i]; i++)
        if (!bte_term_rests(term->operands[i], span))
            return false;
    return true;
}
