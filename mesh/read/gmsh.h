/* Reads Gmsh's MSH formats 2.2 and 4.1, text or binary. */
#ifndef BTE_MESH_READ_GMSH_H
#define BTE_MESH_READ_GMSH_H

#include "base/text.h"
#include "mesh/raw.h"

/* True if the text opens as the format does. */
bool bte_gmsh_opens(struct bte_text *text);

int bte_gmsh_read(struct bte_text *text, struct bte_raw_mesh *raw, struct bte_error *err);

#endif
