#include "mesh/formats/read.h"

#include "mesh/formats/comsol.h"
#include "mesh/formats/gmsh.h"

int bte_mesh_read(const char *path, struct bte_place named_at, struct bte_draft *draft, struct bte_error *err)
{
    BTE_SCOPED_TEXT text = {0};
    draft->file = path;
    BTE_TRY(bte_text_open(&text, path, BTE_MESH_FILE, named_at, err));
    return (bte_comsol_opens(&text) ? bte_comsol_read : bte_gmsh_read)(&text, draft, err);
}
