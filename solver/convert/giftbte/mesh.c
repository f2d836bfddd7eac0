/* Copies the mesh, or writes one that StarBTE numbers as GiftBTE numbers the original, and builds it. */
#include <string.h>

#include "base/memory.h"
#include "base/words.h"
#include "mesh/read/gmsh.h"
#include "mesh/read/read.h"
#include "solver/convert/giftbte/importer.h"

enum mesh_type { COMSOL, GMSH, LAYERS };

/* Messages name the original, and the lines of the copy. */
static int raw_gmsh(struct bte_importer *im, struct bte_bundle_file *file)
{
    BTE_SCOPED_TEXT text = {0};
    if (fflush(file->stream) != 0)
        return BTE_FAIL(im->err, "out of memory");
    BTE_TRY(bte_text_copy(&text, im->mesh_path, file->bytes, file->size, BTE_MESH_FILE, im->err));
    im->raw.file = im->mesh_path;
    return bte_gmsh_read(&text, &im->raw, im->err);
}

static int copy_comsol(struct bte_importer *im, const struct bte_line *name, struct bte_bundle_file *file)
{
    BTE_SCOPED_TEXT text = {0};
    BTE_TRY(bte_text_open(&text, im->mesh_path, BTE_MESH_FILE, name->place, im->err));
    if (strstr(text.cursor, "$MeshFormat"))
        return BTE_REJECT(im->err, name->place, "this is a Gmsh mesh, but MeshType is COMSOL");
    fwrite(text.bytes, 1, text.end - text.bytes, file->stream);
    return bte_mesh_read(im->mesh_path, name->place, &im->raw, im->err);
}

/* GiftBTE goes by entities, which StarBTE does only in a mesh with no physical groups. So the two sections
 * that define those become blank lines. */
static int copy_gmsh(struct bte_importer *im, const struct bte_line *name, struct bte_bundle_file *file)
{
    BTE_SCOPED_LISTING listing = {0};
    BTE_TRY(bte_listing_read(&listing, im->mesh_path, name->place, im->err));
    const struct bte_line *format = bte_row_after(&listing, bte_row_from(&listing, 0));
    if (!format || strncmp(format->text, "4.1 0", 5) != 0)
        return BTE_REJECT(im->err, name->place, "MeshType MSH needs a Gmsh mesh in format 4.1, as text");
    bool blank = false;
    for (const struct bte_line *line = listing.lines; line < listing.lines + listing.n_lines; line++) {
        blank |= strcmp(line->text, "$PhysicalNames") == 0 || strcmp(line->text, "$Entities") == 0;
        fprintf(file->stream, "%s\n", blank ? "" : line->text);
        blank &= strncmp(line->text, "$End", 4) != 0;
    }
    return raw_gmsh(im, file);
}

struct layer {
    double end;    /* mesh units */
    int last_node; /* from 1 */
};

/* layers[0] only starts the first. A layer is a curve, and the point at its left end has its number. */
static void write_layers(const struct layer *layers, int n_layers, FILE *stream)
{
    const int n_nodes = layers[n_layers].last_node;
    fprintf(stream, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n%d\n1 0 0 0\n", n_nodes);
    for (const struct layer *left = layers, *right = left + 1; left < layers + n_layers; left = right++)
        for (int node = left->last_node + 1; node <= right->last_node; node++) {
            const double share = (double)(node - left->last_node) / (right->last_node - left->last_node);
            fprintf(stream, "%d %.17g 0 0\n", node, (1 - share) * left->end + share * right->end);
        }
    fprintf(stream, "$EndNodes\n$Elements\n%d\n", n_nodes + n_layers);
    for (int layer = 1; layer <= n_layers; layer++)
        for (int node = layers[layer - 1].last_node; node < layers[layer].last_node; node++)
            fprintf(stream, "%d 1 2 0 %d %d %d\n", node, layer, node, node + 1);
    for (int point = 0; point <= n_layers; point++)
        fprintf(stream, "%d 15 2 0 %d %d\n", n_nodes + point, point + 1, layers[point].last_node);
    fputs("$EndElements\n", stream);
}

/* A title, the number of layers, and then a row "id end cells" for each. */
static int mesh_layers(struct bte_importer *im, const struct bte_line *name, struct bte_bundle_file *file)
{
    enum { MOST_CELLS = 10000000, BYTES_OF_CELL = 400 }; /* as text, as a raw mesh and as a mesh */
    BTE_SCOPED_LISTING listing = {0};
    BTE_SCOPED struct layer *layers = NULL;
    int n_layers = 0, n_cells;
    BTE_TRY(bte_listing_read(&listing, im->mesh_path, name->place, im->err));
    const struct bte_line *row = bte_row_from(&listing, 1);
    if (!row)
        return BTE_REJECT(im->err, listing.text.place, "the number of layers should follow on line 2");
    BTE_TRY(bte_word_integer(row, 0, "the number of layers", 1, MOST_CELLS, &n_layers, im->err));
    if (n_layers > listing.n_lines)
        return BTE_REJECT(im->err, listing.text.place, "the file ends before its %d layers do", n_layers);
    BTE_ALLOCATE(layers, n_layers + 1, im->err);
    layers[0].last_node = 1;
    for (struct layer *layer = layers + 1; layer <= layers + n_layers; layer++) {
        do
            row = bte_row_after(&listing, row);
        while (row && layer == layers + 1 && !bte_starts_with_number(row)); /* a heading */
        if (!row)
            return BTE_REJECT(im->err, listing.text.place, "the file ends before its %d layers do", n_layers);
        BTE_TRY(bte_word_number(row, 1, "the layer's end", &layer->end, im->err));
        BTE_TRY(bte_word_integer(row, 2, "the number of cells", 1, MOST_CELLS - layer[-1].last_node, &n_cells,
                                 im->err));
        if (layer->end <= layer[-1].end)
            return BTE_REJECT(im->err, row->place, "the layer must end beyond %g, where it starts",
                              layer[-1].end);
        layer->last_node = layer[-1].last_node + n_cells;
    }
    const double n_nodes = layers[n_layers].last_node;
    if (n_nodes * BYTES_OF_CELL > bte_memory_limit())
        return BTE_REJECT(im->err, row->place, "%.0f cells are too many for memory", n_nodes - 1);
    write_layers(layers, n_layers, file->stream);
    return raw_gmsh(im, file);
}

static int read_scale(struct bte_importer *im, int dimension)
{
    static const char *const keys[] = {"ScaleX", "ScaleY", "ScaleZ"};
    for (int k = 0; k < 3; k++) {
        const struct bte_line *line = k < dimension ? bte_key_value(&im->geometry, keys[k]) : NULL;
        im->scale[k] = k < dimension ? 1 : im->scale[0];
        BTE_TRY(bte_word_number(line, 0, keys[k], &im->scale[k], im->err));
        if (line && im->scale[k] <= 0)
            return BTE_REJECT(im->err, line->place, "%s must be positive", keys[k]);
        if (!line && k < dimension)
            bte_notify(&im->listener, (struct bte_place){im->geometry.path, 0},
                       "%s is missing, so that axis of the mesh is taken to be in metres", keys[k]);
    }
    return BTE_OK;
}

int bte_import_mesh(struct bte_importer *im)
{
    const struct bte_line *dimension_line, *type_line, *name;
    int dimension, type;
    BTE_TRY(bte_require_value(&im->geometry, "GeometryDimension", &dimension_line, im->err));
    BTE_TRY(bte_require_value(&im->geometry, "MeshType", &type_line, im->err));
    BTE_TRY(bte_require_value(&im->geometry, "MeshFile", &name, im->err));
    BTE_TRY(bte_word_integer(dimension_line, 0, "GeometryDimension", 1, 3, &dimension, im->err));
    BTE_TRY(bte_word_choice(type_line, 0, "MeshType", BTE_NAMES("COMSOL", "MSH", "1D"), &type, im->err));
    BTE_TRY(read_scale(im, dimension));

    struct bte_bundle_file *file;
    BTE_TRY(bte_import_path(im, name, 0, &im->mesh_path));
    BTE_TRY(bte_bundle_add(im->bundle, type == COMSOL ? "mesh.mphtxt" : "mesh.msh", &file, im->err));
    BTE_TRY((type == COMSOL ? copy_comsol : type == GMSH ? copy_gmsh : mesh_layers)(im, name, file));
    if (bte_raw_dimension(&im->raw) != dimension)
        return BTE_REJECT(im->err, dimension_line->place,
                          "GeometryDimension is %d, but the mesh has %d dimensions", dimension,
                          bte_raw_dimension(&im->raw));
    BTE_TRY(bte_mesh_create(&im->raw, im->scale, &im->mesh, im->err));
    if (bte_groups_find(&im->mesh->regions, "0") || bte_groups_find(&im->mesh->boundaries, "0"))
        return BTE_REJECT(
            im->err, name->place,
            "some cells or outer faces of the mesh have no number; save all of its elements, with "
            "their entities");

    fprintf(im->yaml, "\nmesh:\n  file: %s  ", file->name);
    bte_print_comment(im->yaml, "from ", name->text);
    fputs("  scale: ", im->yaml);
    bte_print_scale(im);
    fputc('\n', im->yaml);
    return BTE_OK;
}
