/* Chooses the angles. A *rung* is a set of angles with the figures that it gave. The polar and the azimuthal
 * points are doubled separately, until neither leaves more than half of the allowed error. */
#ifndef BTE_SOLVER_METHODS_LADDER_H
#define BTE_SOLVER_METHODS_LADDER_H

#include "solver/transport/angles.h"

/* A result, and what its error is relative to. */
struct bte_figure {
    double value, scale;
};

/* The owner frees the items. Every rung has the same figures, in the same order. */
struct bte_figures {
    size_t count;
    struct bte_figure *items;
};

enum bte_angle_axis { BTE_POLAR, BTE_AZIMUTHAL, BTE_N_ANGLE_AXES };

struct bte_rung {
    int points[BTE_N_ANGLE_AXES];
    struct bte_figures figures;
};

/* One for each pair of doublings. */
enum { BTE_MAX_RUNGS = 11 * 11 };

struct bte_ladder {
    struct bte_quadrature first;
    bool matters[BTE_N_ANGLE_AXES];
    bool has_periods;
    double accuracy;
    int n_rungs, best;
    struct bte_rung *rungs;
};

struct bte_ladder bte_start_ladder(const struct bte_case *spec, int dimension, struct bte_quadrature first);
void bte_ladder_free(struct bte_ladder *ladder);

/* Takes over the figures, also if it fails. */
int bte_add_rung(struct bte_ladder *ladder, struct bte_quadrature quadrature, struct bte_figures figures,
                 struct bte_error *err);
struct bte_quadrature bte_rung_quadrature(const struct bte_ladder *ladder, int rung);

/* The largest relative difference in a figure. */
double bte_rung_distance(const struct bte_ladder *ladder, int lower, int upper);

/* Moves `best` up as far as the rungs show to be needed. True if it is accurate; otherwise *next must be
 * solved, which may have more than BTE_MAX_GAUSS_POINTS. */
bool bte_climb(struct bte_ladder *ladder, struct bte_quadrature *next);

/* Moves `best` to a rung with half its points one way. False if there is none. */
bool bte_step_down(struct bte_ladder *ladder);

/* Of the best rung, relative; NAN while the rungs cannot tell. */
double bte_ladder_error(const struct bte_ladder *ladder);

#endif
