/* Makes a checkpoint of format 1 read as one of today. docs/checkpoints.md has both formats. */
#ifndef BTE_SOLVER_OUTPUT_CHECKPOINT_MIGRATION_H
#define BTE_SOLVER_OUTPUT_CHECKPOINT_MIGRATION_H

#include <jansson.h>

#include "solver/output/checkpoint/directory.h"
#include "solver/transport/angles.h"

/* Format 1's arrays have no names or counts, so those follow from the model that reads them. */
struct bte_field_sizes {
    double n_dofs, n_bdofs, n_diffuse_bdofs;
    int n_bands, dimension;
    struct bte_quadrature quadrature; /* for its kind */
};

void bte_migrate_header(json_t *header);

/* Whether a header or an identity is of a case with `equation: fourier`. */
bool bte_is_by_fourier(const json_t *header);

/* The angles in a header of either format, of the kind of some others. */
struct bte_quadrature bte_stored_quadrature(const json_t *header, struct bte_quadrature kind);

/* If the model is another than the checkpoint's, only the lattice temperature is listed rightly. The walls'
 * loads come as "wall_emission", in K throughout. */
int bte_list_format_1(struct bte_directory *directory, struct bte_array_region *region, const json_t *header,
                      struct bte_field_sizes sizes, struct bte_error *err);

#endif
