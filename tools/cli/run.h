/* One solve, from a folder that is prepared to results that are written. Collective. */
#ifndef BTE_CLI_RUN_H
#define BTE_CLI_RUN_H

#include <limits.h>

#include "tools/cli/arguments.h"

#define FOURIER_SETTING "solver.equation=fourier"
#define FOURIER_FOLDER "/fourier" /* within that of the run which it is compared with */

/* The one given or else, for "cases/fin.yaml", "fin-results" or "fin-study". */
void name_folder(const struct arguments *arguments, char folder[PATH_MAX]);

/* *result is NULL after a failure; the caller destroys it. `report` takes the main figures, or is NULL. */
enum starbte_status solve_into(struct starbte_context *context, struct starbte_model *model,
                               const char *folder, const struct arguments *arguments, FILE *report,
                               struct starbte_result **result, struct starbte_error *error);

#endif
