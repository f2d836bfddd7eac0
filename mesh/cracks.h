/* Finds where cells touch or overlap without sharing a face. */
#ifndef BTE_MESH_CRACKS_H
#define BTE_MESH_CRACKS_H

#include "mesh/mesh.h"

struct bte_crack {
    int32_t side;       /* an exterior one */
    int32_t cell;       /* that lies against it; BTE_NO_CELL if there is no crack */
    double position[3]; /* m */
};

/* Finds one crack, among the exterior sides for which is_exempt[side] is false. A contact along an edge or at
 * a corner is none, nor is a notch, nor a gap that is wider than a file's rounding. */
int bte_find_crack(const struct bte_mesh *mesh, const bool *is_exempt, struct bte_crack *crack,
                   struct bte_error *err);

#endif
