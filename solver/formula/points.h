/* A field given by a file of points. See docs/meshes.md. */
#ifndef BTE_SOLVER_FORMULA_POINTS_H
#define BTE_SOLVER_FORMULA_POINTS_H

#include <stddef.h>

#include "base/words.h"
#include "solver/formula/enclosure.h"

/* What a case says of such a file. */
struct bte_points_file {
    struct bte_word origin; /* with no text; its key names the quantity */
    struct bte_word path, column;
    int n_scales;    /* 0 if the case gives none */
    double scale[3]; /* metres in a unit */
    struct bte_place scale_place;
    double outside; /* the value beyond the points, or NAN to continue the field */
};

struct bte_points;

/* Borrows the origin's strings. The caller destroys *points, also after a failure. */
int bte_points_create(const struct bte_points_file *file, struct bte_points **points, struct bte_error *err);
void bte_points_destroy(struct bte_points *points);

/* These are bte_formula_check_scale, _evaluate, _enclose and _warning for a file of points. */
int bte_points_check_scale(const struct bte_points *points, const double lower[3], const double upper[3],
                           struct bte_error *err);
int bte_points_evaluate(struct bte_points *points, const double position[3], double *value,
                        struct bte_error *err);
struct bte_enclosure bte_points_enclose(const struct bte_points *points, const struct bte_window *box);
bool bte_points_warning(const struct bte_points *points, char *text, size_t size);

#endif
