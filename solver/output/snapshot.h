/* A solution as callers and files want it: cells in the order of the mesh's file, and no need of the model.
 */
#ifndef BTE_SOLVER_OUTPUT_SNAPSHOT_H
#define BTE_SOLVER_OUTPUT_SNAPSHOT_H

#include "solver/output/grid.h"
#include "solver/output/solution.h"

/* starbte.h describes them. */
enum {
    BTE_CENTRE_FIELD,
    BTE_VOLUME_FIELD,
    BTE_TEMPERATURE_FIELD,
    BTE_ENERGY_FIELD,
    BTE_FLUX_FIELD,
    BTE_BAND_FIELD,
    BTE_VERTEX_FIELD,
    BTE_CONVERGENCE_FIELD,
    BTE_PROBE_FIELD,
    BTE_N_FIELDS
};
extern const char *const bte_field_names[BTE_N_FIELDS + 1];

struct bte_field {
    size_t n_rows, n_columns;
    double *values; /* NULL if the solution lacks it */
};

struct bte_snapshot {
    struct bte_grid grid;
    struct bte_field fields[BTE_N_FIELDS];
    bool is_transient;
    int n_probes;
    char **probe_names;
    struct bte_trace trace;
};

/* Frees a zero-initialised local on every way out of its scope. */
#define BTE_SCOPED_SNAPSHOT __attribute__((cleanup(bte_snapshot_free))) struct bte_snapshot

/* Fills a snapshot of zeros. It takes over the trace, and frees the solution's fields as it goes, so that it
 * needs little more memory than they did. */
int bte_take_snapshot(struct bte_snapshot *snapshot, struct bte_solution *solution, struct bte_error *err);

/* Only the probes, as far as a transient run has come. */
int bte_copy_probes(struct bte_snapshot *snapshot, const struct bte_solution *solution,
                    struct bte_error *err);

/* Also after a failure. */
void bte_snapshot_free(struct bte_snapshot *snapshot);

#endif
