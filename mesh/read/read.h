/* Reads a mesh file of any format that StarBTE knows. */
#ifndef BTE_MESH_READ_H
#define BTE_MESH_READ_H

#include "mesh/raw.h"

/* The raw mesh borrows `path`. `named_at` is where the user named the file. */
int bte_mesh_read(const char *path, struct bte_place named_at, struct bte_raw_mesh *raw,
                  struct bte_error *err);

/* True for a file that bte_mesh_read will not take, and that meshio may. Reads only its start. */
bool bte_is_foreign_mesh(const char *path);

#endif
