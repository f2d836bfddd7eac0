/* What is valid in a model, but unlikely to give the answer that its user wants. */
#ifndef BTE_SOLVER_MODEL_WARNINGS_H
#define BTE_SOLVER_MODEL_WARNINGS_H

#include "base/notice.h"
#include "solver/model/model.h"

void bte_warn_about_model(const struct bte_model *model, const struct bte_listener *listener);

#endif
