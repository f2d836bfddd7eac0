/* The cells or the wall faces on which a load acts. Each is a patch. */
#ifndef BTE_SOLVER_MODEL_LOADS_DOMAIN_H
#define BTE_SOLVER_MODEL_LOADS_DOMAIN_H

#include "solver/model/space.h"

/* Values on a domain are those of each patch's dofs, patch after patch. */
struct bte_domain {
    const struct bte_space *space; /* borrowed; NULL for one point, where only time matters */
    bool has_sides;
    int32_t count;
    int32_t *members;
};

#define BTE_SCOPED_DOMAIN __attribute__((cleanup(bte_domain_free))) struct bte_domain

/* Leaves it empty. */
void bte_domain_free(struct bte_domain *domain);

int bte_domain_add(struct bte_domain *domain, const int32_t *members, int32_t count, struct bte_error *err);
int bte_domain_add_all_cells(struct bte_domain *domain, struct bte_error *err);

/* Adds regions or, if it has sides, boundaries. They may overlap. */
int bte_domain_add_groups(struct bte_domain *domain, struct bte_words names, struct bte_error *err);

int bte_domain_n_dofs(const struct bte_domain *domain, int32_t patch);
size_t bte_domain_n_values(const struct bte_domain *domain);

/* m^3, m^2, m or 1. */
double bte_domain_measure(const struct bte_domain *domain, int32_t patch);

/* At order 2, the element's vertices are the patch's dofs, in their order. */
void bte_domain_element(const struct bte_domain *domain, int32_t patch, struct bte_element *element);
void bte_domain_patch(const struct bte_domain *domain, int32_t patch, struct bte_patch *samples);

#endif
