/* What "starbte info" prints. */
#ifndef BTE_SOLVER_OUTPUT_MACHINE_H
#define BTE_SOLVER_OUTPUT_MACHINE_H

#include "tasks/runtime/runtime.h"

/* Collective; only the first rank prints. */
void bte_describe_machine(const struct bte_runtime *runtime, FILE *stream);

#endif
