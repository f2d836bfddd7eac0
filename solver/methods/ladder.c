#include "solver/methods/ladder.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

struct bte_ladder bte_start_ladder(const struct bte_case *spec, int dimension, struct bte_quadrature first)
{
    struct bte_ladder ladder = {
        first, {!first.is_sheet, first.is_sheet || dimension > 1}, .accuracy = spec->settings.accuracy};
    for (int w = 0; w < spec->n_walls; w++)
        ladder.has_periods |= dimension > 1 && spec->walls[w].partner.text;
    return ladder;
}

void bte_ladder_free(struct bte_ladder *ladder)
{
    for (int r = 0; r < ladder->n_rungs; r++)
        free(ladder->rungs[r].figures.items);
    free(ladder->rungs);
}

int bte_add_rung(struct bte_ladder *ladder, struct bte_quadrature quadrature, struct bte_figures figures,
                 struct bte_error *err)
{
    BTE_SCOPED struct bte_figure *unowned = figures.items;
    BTE_APPEND(ladder->rungs, ladder->n_rungs,
               ((struct bte_rung){{quadrature.n_polar, quadrature.n_azimuthal}, figures}), err);
    unowned = NULL;
    return BTE_OK;
}

/* A rung that may not have been solved. */
struct place {
    int points[BTE_N_ANGLE_AXES];
};

static struct place place_of(const struct bte_ladder *ladder, int rung)
{
    return (struct place){{ladder->rungs[rung].points[BTE_POLAR], ladder->rungs[rung].points[BTE_AZIMUTHAL]}};
}

static struct place doubled(struct place place, enum bte_angle_axis axis)
{
    place.points[axis] *= 2;
    return place;
}

static struct place halved(struct place place, enum bte_angle_axis axis)
{
    place.points[axis] /= 2;
    return place;
}

static struct bte_quadrature quadrature_at(const struct bte_ladder *ladder, struct place place)
{
    struct bte_quadrature quadrature = ladder->first;
    quadrature.n_polar = place.points[BTE_POLAR];
    quadrature.n_azimuthal = place.points[BTE_AZIMUTHAL];
    return quadrature;
}

struct bte_quadrature bte_rung_quadrature(const struct bte_ladder *ladder, int rung)
{
    return quadrature_at(ladder, place_of(ladder, rung));
}

static int find_rung(const struct bte_ladder *ladder, struct place place)
{
    for (int r = 0; r < ladder->n_rungs; r++)
        if (memcmp(ladder->rungs[r].points, place.points, sizeof place.points) == 0)
            return r;
    return BTE_NONE;
}

double bte_rung_distance(const struct bte_ladder *ladder, int lower, int upper)
{
    const struct bte_figures coarse = ladder->rungs[lower].figures, fine = ladder->rungs[upper].figures;
    double largest = 0;
    for (size_t f = 0; f < BTE_MIN(coarse.count, fine.count); f++)
        if (fine.items[f].scale > 0)
            largest = fmax(largest, fabs(fine.items[f].value - coarse.items[f].value) / fine.items[f].scale);
    return largest;
}

/* That doubling makes; NAN unless both rungs are solved. */
static double find_change(const struct bte_ladder *ladder, struct place from, enum bte_angle_axis axis)
{
    const int lower = find_rung(ladder, from), upper = find_rung(ladder, doubled(from, axis));
    return lower == BTE_NONE || upper == BTE_NONE ? NAN : bte_rung_distance(ladder, lower, upper);
}

/* Errors mostly fall fourfold with each doubling, but in a lattice only twofold, and unsteadily. So the last
 * change counts in full, and more while the changes hardly fall, as in a film far thinner than its free
 * paths. */
static double error_at(const struct bte_ladder *ladder, struct place place, enum bte_angle_axis axis)
{
    const double ahead = find_change(ladder, place, axis),
                 last = find_change(ladder, halved(place, axis), axis),
                 before = find_change(ladder, halved(halved(place, axis), axis), axis);
    if (!isnan(ahead))
        return ahead * (ladder->has_periods ? 2 : 4.0 / 3);
    const double ratio = last > before / 2 ? fmin(last / before, 0.8) : 0.5;
    return last * ratio / (1 - ratio);
}

/* From the rungs that are nearest to the best along the other axis. */
static double axis_error(const struct bte_ladder *ladder, enum bte_angle_axis axis, int *n_rungs_away)
{
    *n_rungs_away = 0;
    for (struct place place = place_of(ladder, ladder->best); ladder->matters[axis];
         place = halved(place, !axis)) {
        const double error = error_at(ladder, place, axis);
        if (!isnan(error) || place.points[!axis] <= 1)
            return error;
        ++*n_rungs_away;
    }
    return 0;
}

/* The cheapest rung that shows an axis's error at most one rung from the best. */
static struct place choose_check(const struct bte_ladder *ladder, enum bte_angle_axis axis)
{
    const struct place best = place_of(ladder, ladder->best), beside = halved(best, !axis);
    if (best.points[axis] > ladder->rungs[0].points[axis])
        return halved(best, axis);
    return doubled(find_rung(ladder, beside) == BTE_NONE ? best : beside, axis);
}

bool bte_climb(struct bte_ladder *ladder, struct bte_quadrature *next)
{
    for (;;) {
        int away[BTE_N_ANGLE_AXES];
        const double errors[] = {axis_error(ladder, BTE_POLAR, &away[BTE_POLAR]),
                                 axis_error(ladder, BTE_AZIMUTHAL, &away[BTE_AZIMUTHAL])};
        const enum bte_angle_axis worst =
                                      isnan(errors[BTE_POLAR]) || errors[BTE_POLAR] >= errors[BTE_AZIMUTHAL]
                                          ? BTE_POLAR
                                          : BTE_AZIMUTHAL,
                                  stalest =
                                      away[BTE_POLAR] >= away[BTE_AZIMUTHAL] ? BTE_POLAR : BTE_AZIMUTHAL;
        if (errors[worst] <= ladder->accuracy / 2) {
            *next = quadrature_at(ladder, choose_check(ladder, stalest));
            return away[stalest] <= 1;
        }
        const struct place finer = doubled(place_of(ladder, ladder->best), worst);
        *next = quadrature_at(ladder, finer);
        if (find_rung(ladder, finer) == BTE_NONE)
            return false;
        ladder->best = find_rung(ladder, finer);
    }
}

bool bte_step_down(struct bte_ladder *ladder)
{
    for (enum bte_angle_axis axis = BTE_POLAR; axis < BTE_N_ANGLE_AXES; axis++) {
        const int lower = find_rung(ladder, halved(place_of(ladder, ladder->best), axis));
        if (lower != BTE_NONE) {
            ladder->best = lower;
            return true;
        }
    }
    return false;
}

double bte_ladder_error(const struct bte_ladder *ladder)
{
    int away;
    return axis_error(ladder, BTE_POLAR, &away) + axis_error(ladder, BTE_AZIMUTHAL, &away);
}
