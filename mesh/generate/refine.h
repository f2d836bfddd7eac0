/* Cuts every element of a raw mesh in half along each of its edges. */
#ifndef BTE_MESH_GENERATE_REFINE_H
#define BTE_MESH_GENERATE_REFINE_H

#include "mesh/raw.h"

/* Fills an empty raw mesh, which the caller frees, also after a failure. Pieces keep their parent's groups,
 * and its line and number for messages. Walls stay as they are, so a curved one is no better followed. */
int bte_refine(const struct bte_raw_mesh *coarse, struct bte_raw_mesh *fine, struct bte_error *err);

#endif
