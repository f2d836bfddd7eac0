/* What crosses the boundary between two materials. docs/method.md has the model. */
#ifndef BTE_SOLVER_MATERIALS_INTERFACE_H
#define BTE_SOLVER_MATERIALS_INTERFACE_H

#include "solver/materials/material.h"

/* Which bands of the two materials exchange phonons. */
enum bte_matching { BTE_BY_FREQUENCY, BTE_BY_BAND, BTE_POOLED };

extern const char *const bte_matching_names[];

struct bte_interface {
    int materials[2];      /* their indices */
    bool has_transmission; /* in place of diffuse mismatch */
    enum bte_matching matching;
    bool is_guessed;       /* neither the case nor the tables say which bands match */
    bool shifts_frequency; /* a transmission joins bands whose frequencies differ */

    /* [band of the first][band of the second] the part of C v that crosses, in W/m^2/K. It is the same both
     * ways, which conserves energy and keeps equilibrium. The owner frees it, also after a failure. */
    double *exchange;
    double total; /* of all its entries */

    /* m^2 K/W: the jump of the flux-weighted temperature over the flux. */
    double resistance;
    double stated; /* by the case, which may be less than is possible; or NAN */
    bool is_black; /* between bands and a material without, it absorbs every phonon */
};

/* Both complete an interface that has only its indices into `materials`, and reject one that no heat crosses.
 * A resistance that is NAN, and a matching that is not given, are chosen. A transmission is a number, or else
 * the path of a table, and needs bands on both sides. */
int bte_interface_by_resistance(struct bte_interface *interface, const struct bte_material *materials,
                                double resistance, struct bte_word matching, struct bte_place place,
                                struct bte_error *err);
int bte_interface_by_transmission(struct bte_interface *interface, const struct bte_material *materials,
                                  struct bte_word transmission, struct bte_error *err);

/* The entries of its exchange. */
static inline size_t bte_exchange_size(const struct bte_interface *interface,
                                       const struct bte_material *materials)
{
    return (size_t)materials[interface->materials[0]].spectrum.n_bands *
           materials[interface->materials[1]].spectrum.n_bands;
}

/* The index of the one between two materials, in either order; `count` if there is none. */
int bte_find_interface(const struct bte_interface *interfaces, int count, int first, int second);

#endif
