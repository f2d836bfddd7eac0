/* Lays a model out for the kernels. The runtime's workers must be awake. */
#ifndef BTE_SOLVER_TRANSPORT_PROBLEM_H
#define BTE_SOLVER_TRANSPORT_PROBLEM_H

#include "codelets/precondition/precondition.h"
#include "mesh/upwind.h"
#include "solver/transport/decomposition.h"

/* Borrows the model's sources. Free the problem also after a failure. */
int bte_problem_init(struct bte_problem *problem, const struct bte_model *model,
                     const struct bte_decomposition *share, bool for_gpus, struct bte_error *err);
void bte_problem_free(struct bte_problem *problem);

/* Steps of bte_problem_init. */
int bte_add_geometry(struct bte_problem *problem, const struct bte_space *space, struct bte_error *err);
int bte_add_schedules(struct bte_problem *problem, const struct bte_model *model,
                      const struct bte_decomposition *share, enum bte_walk walk, struct bte_error *err);

int bte_convert_schedules(struct bte_problem *problem, const struct bte_model *model, struct bte_error *err);

/* Each unknown's weight in the norm. The caller frees them. */
int bte_weigh_unknowns(const struct bte_model *model, const struct bte_problem *problem, float **weights,
                       struct bte_error *err);

/* All of the preconditioner, for sweeps at about this rate, into an empty pack that the caller frees. */
int bte_build_preconditioner(const struct bte_model *model, const struct bte_problem *problem,
                             const struct bte_decomposition *share, double rate,
                             struct bte_hierarchy *hierarchy, struct bte_pack *pack, struct bte_error *err);

/* Steps of that. A balance is added only if the model needs it. */
int bte_build_hierarchy(const struct bte_model *model, struct bte_hierarchy *hierarchy, struct bte_pack *pack,
                        struct bte_error *err);
int bte_add_band_balance(const struct bte_model *model, const struct bte_problem *problem, double rate,
                         size_t *inverse, struct bte_pack *pack, struct bte_error *err);
int bte_add_direction_balance(const struct bte_model *model, const struct bte_problem *problem,
                              const struct bte_decomposition *share, double rate,
                              struct bte_coarse_angle *balance, struct bte_pack *pack, struct bte_error *err);

bool bte_needs_band_balance(const struct bte_model *model);

#endif
