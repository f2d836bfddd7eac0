/* A number, a formula of x, y, z (m) and t (s), or a file of points. */
#ifndef BTE_SOLVER_FORMULA_H
#define BTE_SOLVER_FORMULA_H

#include <stddef.h>

#include "solver/formula/points.h"
#include "solver/formula/switches.h"

struct bte_formula;

/* Both borrow the origin's strings. The caller destroys *formula, also after a failure. */
int bte_formula_parse(struct bte_word origin, struct bte_formula **formula, struct bte_error *err);
int bte_formula_load(const struct bte_points_file *file, struct bte_formula **formula, struct bte_error *err);
void bte_formula_destroy(struct bte_formula *formula);

/* Multiplies a formula by another, which it borrows. Neither may be a file. Once only. */
void bte_formula_modulate(struct bte_formula *formula, const struct bte_formula *factor);

/* As it was written. A file has no text. */
struct bte_word bte_formula_origin(const struct bte_formula *formula);

/* True, with the value, if it is the same everywhere. */
bool bte_formula_is_constant(const struct bte_formula *formula, double *value);

/* Rejects points that are evidently in larger units than a mesh with these bounds (m). */
int bte_formula_check_scale(const struct bte_formula *formula, const double lower[3], const double upper[3],
                            struct bte_error *err);

bool bte_formula_varies_in_time(const struct bte_formula *formula);
bool bte_formula_varies_in_space(const struct bte_formula *formula);

/* Rejects a result that is not finite, and a place far from all points. */
int bte_formula_evaluate(const struct bte_formula *formula, const double position[3], double time,
                         double *value, struct bte_error *err);

/* As bte_term_enclose, bte_term_smooth_until and bte_term_rests. */
struct bte_enclosure bte_formula_enclose(const struct bte_formula *formula, const struct bte_window *box,
                                         int order);
double bte_formula_smooth_until(const struct bte_formula *formula, struct bte_span span, struct bte_span run);
bool bte_formula_rests(const struct bte_formula *formula, struct bte_span span);

/* True, with a warning in `text`, if its points are ambiguous or it was evaluated beyond them. */
bool bte_formula_warning(const struct bte_formula *formula, char *text, size_t size);

#endif
