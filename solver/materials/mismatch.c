/* Diffuse mismatch. Each band spreads its C v evenly over an interval: of frequency, of band number, or one
 * that all share. Where bands with densities a and b overlap, they exchange a b / (the sum of all there). */
#include <math.h>

#include "base/memory.h"
#include "solver/materials/transmission.h"

struct interval {
    double low, high, density;
};

/* Without a width, a band reaches halfway to the frequencies beside it. */
static struct interval frequency_interval(const struct bte_spectrum *spectrum, const struct bte_band *band)
{
    const double frequency = band->frequency;
    double below = band->frequency_width > 0 ? band->frequency_width : NAN, above = below;
    for (int b = 0; !(band->frequency_width > 0) && b < spectrum->n_bands; b++) {
        const double gap = spectrum->bands[b].frequency - frequency;
        below = gap < 0 ? fmin(below, -gap) : below;
        above = gap > 0 ? fmin(above, gap) : above;
    }
    const double either = fmax(fmin(below, above), 1e-6 * fmax(frequency, 1));
    return (struct interval){frequency - fmax(below, either) / 2, frequency + fmax(above, either) / 2, 0};
}

static void spread_bands(const struct bte_spectrum *spectrum, enum bte_matching matching,
                         struct interval *intervals)
{
    for (int b = 0; b < spectrum->n_bands; b++) {
        const struct bte_band *band = &spectrum->bands[b];
        struct interval *interval = &intervals[b];
        if (matching == BTE_BY_FREQUENCY)
            *interval = frequency_interval(spectrum, band);
        else
            *interval = matching == BTE_BY_BAND ? (struct interval){b, b + 1, 0} : (struct interval){0, 1, 0};
        interval->density = band->heat_capacity * band->velocity / (interval->high - interval->low);
    }
}

static double density_above(const struct interval *interval, double edge)
{
    return interval->low <= edge && edge < interval->high ? interval->density : 0;
}

static double next_edge(const struct interval *intervals, int count, double edge)
{
    double next = INFINITY;
    for (const struct interval *interval = intervals; interval < intervals + count; interval++)
        if (interval->high > edge)
            next = fmin(next, interval->low > edge ? interval->low : interval->high);
    return next;
}

int bte_diffuse_mismatch(const struct bte_spectrum *first, const struct bte_spectrum *second,
                         enum bte_matching matching, double *exchange, struct bte_error *err)
{
    const int count = first->n_bands + second->n_bands;
    BTE_SCOPED struct interval *intervals = NULL;
    BTE_ALLOCATE(intervals, count, err);
    spread_bands(first, matching, intervals);
    spread_bands(second, matching, intervals + first->n_bands);

    for (double low = -INFINITY, high; (high = next_edge(intervals, count, low)) < INFINITY; low = high) {
        double sum = 0;
        for (int b = 0; b < count; b++)
            sum += density_above(&intervals[b], low);
        for (int b = 0; b < first->n_bands; b++) {
            const double density = density_above(&intervals[b], low);
            for (int c = 0; density > 0 && c < second->n_bands; c++)
                exchange[b * second->n_bands + c] +=
                    (high - low) * density * density_above(&intervals[first->n_bands + c], low) / sum;
        }
    }
    return BTE_OK;
}
