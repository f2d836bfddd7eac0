/* Reads a mesh in COMSOL's text format, .mphtxt, and the named selections that follow it. */
#ifndef BTE_MESH_COMSOL_H
#define BTE_MESH_COMSOL_H

#include "base/text.h"
#include "mesh/draft.h"

/* Skips comments. True if the format's version follows them. */
bool bte_comsol_opens(struct bte_text *text);

int bte_comsol_read(struct bte_text *text, struct bte_draft *draft, struct bte_error *err);

#endif
