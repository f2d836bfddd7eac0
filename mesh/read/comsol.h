/* Reads a mesh in COMSOL's text format, .mphtxt, and the named selections that follow it. */
#ifndef BTE_MESH_READ_COMSOL_H
#define BTE_MESH_READ_COMSOL_H

#include "base/text.h"
#include "mesh/raw.h"

/* Skips comments. True if the format's version follows them. */
bool bte_comsol_opens(struct bte_text *text);

int bte_comsol_read(struct bte_text *text, struct bte_raw_mesh *raw, struct bte_error *err);

#endif
