/* What is valid in a model, but unlikely to give the answer that its user wants. */
#ifndef BTE_SOLVER_MODEL_WARNINGS_H
#define BTE_SOLVER_MODEL_WARNINGS_H

#include "solver/model/model.h"

typedef BTE_PRINTF(2) void bte_warner(const void *context, const char *format, ...);

void bte_warn_about_model(const struct bte_model *model, bte_warner *warn, const void *context);

/* A step of that. */
void bte_warn_about_units(const struct bte_model *model, bte_warner *warn, const void *context);

/* A mesh that is too wide to be in metres, and has no scale, is past a warning. */
int bte_check_mesh_unit(const struct bte_model *model, struct bte_error *err);

#endif
