#include "mesh/read/read.h"

#include <string.h>

#include "base/memory.h"
#include "mesh/read/comsol.h"
#include "mesh/read/gmsh.h"

#define WITH_GMSH "Open it in Gmsh, and save it as .msh"
#define WITH_MESHIO                                                                                          \
    "Convert it with 'meshio convert --output-format gmsh22', and check that its groups survive"
#define MESH_IT "Mesh it first, as with 'gmsh -3 FILE -o mesh.msh'"
#define FROM_COMSOL "Export the mesh from COMSOL's Mesh node as a text file, .mphtxt"

/* Files that are taken for a mesh of ours, known by how they or their names go. The first that fits counts.
 */
static const struct foreign_format {
    const char *opening, *suffixes, *name, *remedy;
} foreign_formats[] = {
    {"(1 \"meshio", NULL, "in ANSYS's format, which meshio writes for .msh unless it is told otherwise",
     "Write it with file_format=\"gmsh22\", or with 'meshio convert --output-format gmsh22'"},
    {"(", NULL, "an ANSYS Fluent mesh", WITH_MESHIO},
    {"$NOD", NULL, "in Gmsh's format 1", WITH_GMSH},
    {"# vtk DataFile", NULL, "a VTK file", WITH_MESHIO},
    {"\x1F\x8B", NULL, "compressed", "Unpack it with gunzip"},
    {NULL, ".vtu .vtk .xdmf .xmf ", "a VTK or XDMF file", WITH_MESHIO},
    {NULL, ".inp ", "an Abaqus input file", WITH_MESHIO},
    {NULL, ".exo .e ", "an Exodus mesh", WITH_MESHIO},
    {NULL, ".bdf .nas ", "a Nastran mesh", WITH_GMSH},
    {NULL, ".unv .med .cgns .mesh ", "a UNV, MED, CGNS or Medit mesh", WITH_GMSH},
    {NULL, ".mph .mphbin ", "one of COMSOL's binary files", FROM_COMSOL},
    {NULL, ".geo ", "a Gmsh script", MESH_IT},
    {NULL, ".step .stp .iges .igs .brep .stl ", "a geometry, and has no cells", MESH_IT},
};

static bool fits(const struct foreign_format *format, const char *path, const char *opening)
{
    if (format->opening)
        return strncmp(opening, format->opening, strlen(format->opening)) == 0;
    const char *suffix = strrchr(path, '.'), *found = suffix ? strcasestr(format->suffixes, suffix) : NULL;
    return found && found[strlen(suffix)] == ' ';
}

int bte_mesh_read(const char *path, struct bte_place named_at, struct bte_raw_mesh *raw,
                  struct bte_error *err)
{
    BTE_SCOPED_TEXT text = {0};
    raw->file = path;
    BTE_TRY(bte_text_open(&text, path, BTE_MESH_FILE, named_at, err));
    if (bte_gmsh_opens(&text))
        return bte_gmsh_read(&text, raw, err);
    const char *opening = text.cursor;
    if (bte_comsol_opens(&text))
        return bte_comsol_read(&text, raw, err);
    for (const struct foreign_format *format = foreign_formats;
         format < foreign_formats + BTE_COUNT(foreign_formats); format++)
        if (fits(format, path, opening))
            return BTE_REJECT(err, ((struct bte_place){path, 0}),
                              "this is not a Gmsh or COMSOL text mesh: it is %s. %s", format->name,
                              format->remedy);
    return BTE_REJECT(
        err, text.place,
        "this is neither a Gmsh mesh nor a COMSOL .mphtxt file, which start with $MeshFormat and '0 1'");
}
