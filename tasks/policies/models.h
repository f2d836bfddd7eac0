/* Where StarPU keeps its measurements of tasks. It aborts if it cannot write there. */
#ifndef BTE_TASKS_POLICIES_MODELS_H
#define BTE_TASKS_POLICIES_MODELS_H

#include "base/environment.h"
#include "base/error.h"

/* Before StarPU starts. In place of a home folder that cannot be written, it points StarPU to a private one
 * among the temporary files, which later runs find again. Not collective. */
int bte_find_model_folder(struct bte_environment *environment, struct bte_error *err);

#endif
