/* The two ways to find an interface's exchange. Both add to zeros: see struct bte_interface. */
#ifndef BTE_SOLVER_MATERIALS_TRANSMISSION_H
#define BTE_SOLVER_MATERIALS_TRANSMISSION_H

#include "solver/materials/interface.h"

/* Diffuse mismatch, among the bands that the matching brings together. */
int bte_diffuse_mismatch(const struct bte_spectrum *first, const struct bte_spectrum *second,
                         enum bte_matching matching, double *exchange, struct bte_error *err);

/* By a number or the path of a table. It goes band to band, but a number pools the bands where those do not
 * pair off. Rejects one that breaks detailed balance. */
int bte_transmit(const struct bte_material *first, const struct bte_material *second,
                 struct bte_word transmission, double *exchange, enum bte_matching *matching,
                 struct bte_error *err);

#endif
