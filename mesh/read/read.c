#include "mesh/read/read.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "mesh/read/comsol.h"
#include "mesh/read/gmsh.h"

#define CONVERT "starbte convert"
#define WITH_GMSH "Open it in Gmsh, and save it as .msh"
#define WITH_MESHIO "Convert it, with its named sets, by '" CONVERT " MESH -o MESH.msh'"
#define MESH_IT "Mesh it first, as with 'gmsh -3 FILE -o mesh.msh'"
#define FROM_COMSOL "Export the mesh from COMSOL's Mesh node as a text file, .mphtxt"

/* Files that are taken for a mesh of ours, known by how they or their names go. The first that fits counts.
 */
static const struct foreign_format {
    const char *opening, *suffixes, *name, *remedy;
} foreign_formats[] = {
    {"(1 \"meshio", NULL, "in ANSYS's format, which meshio writes for .msh unless it is told otherwise",
     "Write it with file_format=\"gmsh22\", which keeps its groups, or use '" CONVERT "'"},
    {"(", NULL, "an ANSYS Fluent mesh", WITH_MESHIO},
    {"$NOD", NULL, "in Gmsh's format 1", WITH_GMSH},
    {"# vtk DataFile", NULL, "a VTK file", WITH_MESHIO},
    {"\x1F\x8B", NULL, "compressed", "Unpack it with gunzip"},
    {NULL, ".vtu .vtk .xdmf .xmf ", "a VTK or XDMF file", WITH_MESHIO},
    {NULL, ".inp ", "an Abaqus input file", WITH_MESHIO},
    {NULL, ".exo .e .ex2 .exii .g .gen ", "an Exodus mesh", WITH_MESHIO},
    {NULL, ".med ", "a MED mesh", WITH_MESHIO},
    {NULL, ".bdf .nas .fem ", "a Nastran mesh", WITH_MESHIO},
    {NULL, ".cgns .mesh .meshb ", "a CGNS or Medit mesh", WITH_MESHIO},
    {NULL,
     ".avs .dat .dato .ele .f3grid .h5m .hmf .mdpa .node .obj .off .ply .post .su2 .tec .ugrid .vol .xml ",
     "named like a mesh that meshio reads", WITH_MESHIO},
    {NULL, ".unv ", "a UNV mesh", WITH_GMSH},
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

static const struct foreign_format *find_foreign_format(const char *path, const char *opening)
{
    for (int f = 0; f < BTE_COUNT(foreign_formats); f++)
        if (fits(&foreign_formats[f], path, opening))
            return &foreign_formats[f];
    return NULL;
}

bool bte_is_foreign_mesh(const char *path)
{
    struct stat about;
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    char head[4096];
    const size_t size = fread(head, 1, sizeof head, file);
    fclose(file);

    BTE_SCOPED_TEXT text = {0};
    struct bte_error unreadable = {0};
    if (bte_text_copy(&text, path, head, size, BTE_MESH_FILE, &unreadable) != BTE_OK || bte_gmsh_opens(&text))
        return false;
    const struct foreign_format *format = find_foreign_format(path, text.cursor);
    return format && strstr(format->remedy, CONVERT) && !bte_comsol_opens(&text);
}

int bte_mesh_read(const char *path, struct bte_place named_at, struct bte_raw_mesh *raw,
                  struct bte_error *err)
{
    BTE_SCOPED_TEXT text = {0};
    raw->file = path;
    BTE_TRY(bte_text_open(&text, path, BTE_MESH_FILE, named_at, err));
    if (bte_gmsh_opens(&text))
        return bte_gmsh_read(&text, raw, err);
    const struct foreign_format *format = find_foreign_format(path, text.cursor);
    if (bte_comsol_opens(&text))
        return bte_comsol_read(&text, raw, err);
    if (format)
        return BTE_REJECT(err, ((struct bte_place){path, 0}),
                          "this is not a Gmsh or COMSOL text mesh: it is %s. %s", format->name,
                          format->remedy);
    return BTE_REJECT(
        err, text.place,
        "this is neither a Gmsh mesh nor a COMSOL .mphtxt file, which start with $MeshFormat and '0 1'");
}
