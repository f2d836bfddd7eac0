/* What drives a model: its sources, and the temperatures and fluxes of its walls. Not collective. */
#ifndef BTE_SOLVER_MODEL_LOADS_H
#define BTE_SOLVER_MODEL_LOADS_H

#include "solver/model/model.h"

/* Adds the regions, or the boundaries, of a name or a list of them. They may overlap. */
int bte_add_named_groups(struct bte_domain *domain, const struct bte_yaml_node *names, struct bte_error *err);

/* Fills the model's loads, and its sources at time 0, with the walls' temperatures still from 0 K. */
int bte_gather_loads(struct bte_model *model, struct bte_error *err);
void bte_loads_free(struct bte_loads *loads);

static inline bool bte_loads_vary(const struct bte_model *model)
{
    return model->loads.constant;
}

/* Writes sources as in struct bte_problem: their mean over a span, or their value at an instant. Only the
 * loads that vary are projected again. */
int bte_average_loads(const struct bte_model *model, struct bte_span span, double *sources,
                      struct bte_error *err);

/* As bte_formula_smooth_until, for all the loads. */
double bte_loads_smooth_until(const struct bte_model *model, struct bte_span span);

/* The mean W that a source or a flux wall puts in. */
int bte_load_power(const struct bte_model *model, const struct bte_load *load, struct bte_span span,
                   double *power, struct bte_error *err);

/* The W that a power density [dof] puts in, and takes out. */
void bte_sum_power(const struct bte_model *model, const double *density, double *heating, double *cooling);

#endif
