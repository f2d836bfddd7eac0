/* What crosses the boundary between two materials. docs/method.md has the model. */
#ifndef BTE_SOLVER_MATERIALS_INTERFACE_H
#define BTE_SOLVER_MATERIALS_INTERFACE_H

#include "solver/case/yaml/document.h"

struct bte_case;

/* Which bands of the two materials exchange phonons. */
enum bte_matching { BTE_BY_FREQUENCY, BTE_BY_BAND, BTE_POOLED };

extern const char *const bte_matching_names[];

struct bte_interface {
    const struct bte_yaml_node *node; /* NULL if the case does not list it */
    int materials[2];
    enum bte_matching matching;
    bool is_guessed;       /* neither the case nor the tables say which bands match */
    bool shifts_frequency; /* a transmission joins bands whose frequencies differ */

    /* [band of the first][band of the second] the part of C v that crosses, in W/m^2/K. It is the same both
     * ways, which conserves energy and keeps equilibrium. The owner frees it, also after a failure. */
    double *exchange;
    double total; /* of all its entries */
};

/* Adds an item of the case's `interfaces` to its list. */
int bte_read_interface(struct bte_case *spec, const struct bte_yaml_node *node, struct bte_error *err);

/* The index of the interface between two materials. One that is not listed is added, by diffuse mismatch. */
int bte_find_interface(struct bte_case *spec, int first, int second, int *index, struct bte_error *err);

#endif
