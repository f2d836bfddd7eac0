/* A solution's arrays as a caller wants them: cells in the order of the mesh's file, and no need of the
 * model. */
#ifndef BTE_SOLVER_OUTPUT_FIELDS_H
#define BTE_SOLVER_OUTPUT_FIELDS_H

#include "solver/output/solution.h"

enum { BTE_N_FIELDS = 6 };

struct bte_field {
    const char *name;
    size_t n_rows, n_columns;
    double *values; /* NULL if the solution lacks it; the caller frees them, also after a failure */
};

/* starbte.h lists them. */
int bte_copy_fields(const struct bte_solution *solution, struct bte_field fields[BTE_N_FIELDS],
                    struct bte_error *err);

#endif
