/* Short accounts for people to read. */
#ifndef BTE_SOLVER_OUTPUT_DESCRIBE_H
#define BTE_SOLVER_OUTPUT_DESCRIBE_H

#include "solver/output/files/summary.h"

void bte_describe_model(const struct bte_model *model, FILE *stream);
void bte_describe_summary(json_t *summary, FILE *stream);

#endif
