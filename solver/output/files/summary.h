/* summary.json, as docs/results.md describes it. */
#ifndef BTE_SOLVER_OUTPUT_FILES_SUMMARY_H
#define BTE_SOLVER_OUTPUT_FILES_SUMMARY_H

#include <jansson.h>
#include <stdio.h>

#include "solver/output/solution.h"

/* The caller releases each with json_decref. NULL if memory ran out or a value is not finite. */
json_t *bte_summarise(const struct bte_solution *solution);
json_t *bte_summarise_timing(const struct bte_model *model, const struct bte_run_report *run, int n_sweeps);
json_t *bte_summarise_rehearsal(const struct bte_solution *solution);

/* Adds to the time that a summary gives for writing. */
void bte_add_writing_time(json_t *summary, double seconds);

/* The value at a path such as "boundaries.left.heat_flow" or "interfaces.0.area", or NULL. */
json_t *bte_summary_value(json_t *summary, const char *path);

void bte_print_json(const json_t *summary, FILE *stream);

#endif
