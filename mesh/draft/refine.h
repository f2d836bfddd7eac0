/* Cuts every element of a draft in half along each of its edges. */
#ifndef BTE_MESH_REFINE_H
#define BTE_MESH_REFINE_H

#include "mesh/draft.h"

/* Fills an empty draft, which the caller frees, also after a failure. Pieces keep their parent's groups, and
 * its line and number for messages. Walls stay as they are, so a curved one is no better followed. */
int bte_draft_refine(const struct bte_draft *coarse, struct bte_draft *fine, struct bte_error *err);

#endif
