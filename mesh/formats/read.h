/* Reads a mesh file of any format that StarBTE knows. */
#ifndef BTE_MESH_READ_H
#define BTE_MESH_READ_H

#include "mesh/draft.h"

/* The draft borrows `path`. `named_at` is where the user named the file. */
int bte_mesh_read(const char *path, struct bte_place named_at, struct bte_draft *draft,
                  struct bte_error *err);

#endif
