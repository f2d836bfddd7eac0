/* The file is a stream of numbers and of strings that follow their length; comments run from # to the end
 * of the line. After a list of tags come objects, each with a class and a version of its own. */
#include "mesh/read/comsol.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "base/memory.h"

enum { MAX_STRING = 256 };

struct reader {
    struct bte_text *text;
    struct bte_raw_mesh *raw;
    struct bte_error *err;
    int objects_left, n_selections;
    int version, dimension, lowest_vertex; /* of the mesh */
};

#define REJECT(r, ...) BTE_REJECT((r)->err, (r)->text->place, __VA_ARGS__)

/* Second-order types add a 2 to the name, and list their corners first. */
static const struct element_type {
    const char *name;
    uint8_t corner[BTE_MAX_VERTICES]; /* ours for each of COMSOL's, which crosses a square in a Z */
} element_types[BTE_N_SHAPES] = {[BTE_POINT] = {"vtx", {0}},
                                 [BTE_SEGMENT] = {"edg", {0, 1}},
                                 [BTE_TRIANGLE] = {"tri", {0, 1, 2}},
                                 [BTE_QUADRILATERAL] = {"quad", {0, 1, 3, 2}},
                                 [BTE_TETRAHEDRON] = {"tet", {0, 1, 2, 3}},
                                 [BTE_HEXAHEDRON] = {"hex", {0, 1, 3, 2, 4, 5, 7, 6}},
                                 [BTE_PRISM] = {"prism", {0, 1, 2, 3, 4, 5}},
                                 [BTE_PYRAMID] = {"pyr", {0, 1, 3, 2, 4}}};

/* Skips comments, and returns the text at its next item. */
static struct bte_text *next(struct bte_text *text)
{
    while (!bte_text_at_end(text) && *text->cursor == '#')
        text->cursor += strcspn(text->cursor, "\r\n");
    return text;
}

/* False at the end of the file, and at the letters of a string. */
static bool skip_number(struct bte_text *text)
{
    const char first = *next(text)->cursor;
    if (first == '\0' || isalpha((unsigned char)first))
        return false;
    text->cursor += 1 + strcspn(text->cursor + 1, " \t\r\n#");
    return true;
}

/* How many numbers come before the next letters, the length of their string included. */
static int64_t count_numbers_ahead(struct bte_text text)
{
    int64_t count = 0;
    while (skip_number(&text))
        count++;
    return count;
}

static int read_int(struct reader *r, const char *what, int least, int most, int *value)
{
    int64_t wide;
    BTE_TRY(bte_text_integer(next(r->text), what, &wide, r->err));
    if (wide < least || wide > most)
        return REJECT(r, "%s must be from %d to %d, not %lld", what, least, most, (long long)wide);
    *value = (int)wide;
    return BTE_OK;
}

static int read_count(struct reader *r, const char *what, int *count)
{
    BTE_TRY(read_int(r, what, 0, INT_MAX, count));
    if (*count > r->text->end - r->text->cursor)
        return REJECT(r, "the file is cut off or damaged: it cannot hold %d as %s", *count, what);
    return BTE_OK;
}

/* The length may count bytes or characters, so the string runs on to the end of its last word. COMSOL
 * pads one that is not ASCII with NULs, which end it. */
static int read_string(struct reader *r, const char *what, char string[MAX_STRING])
{
    int length;
    BTE_TRY(read_count(r, what, &length));
    const char *start = r->text->cursor + (*r->text->cursor == ' ');
    for (int n = 0; n < length; n++)
        if (start + n == r->text->end || start[n] == '\r' || start[n] == '\n')
            return REJECT(r, "expected %s of %d letters, found '%.*s'", what, length, BTE_MIN(n, 40), start);
    length += (int)strcspn(start + length, " \t\r\n");
    r->text->cursor += start + length - r->text->cursor;
    length = BTE_MIN(length, MAX_STRING - 1);
    memcpy(string, start, length);
    string[length] = '\0';
    return BTE_OK;
}

static int skip_strings(struct reader *r, const char *what_count, const char *what, int *count)
{
    char unused[MAX_STRING];
    BTE_TRY(read_count(r, what_count, count));
    for (int n = 0; n < *count; n++)
        BTE_TRY(read_string(r, what, unused));
    return BTE_OK;
}

/* A count, and as many lines. How many numbers a line holds depends on the version and the dimension. */
static int skip_rows(struct reader *r, const char *what_count, const char *what)
{
    int count;
    BTE_TRY(read_count(r, what_count, &count));
    for (double unused; count > 0; count--) {
        BTE_TRY(bte_text_number(next(r->text), what, &unused, r->err));
        bte_text_line(r->text);
    }
    return BTE_OK;
}

/* Recent versions put a model of the geometry before the vertices. It is of no use here, and ends at the
 * number that counts the coordinates between itself and the element types. */
static int skip_geometric_model(struct reader *r)
{
    int included;
    BTE_TRY(read_int(r, "the flag for a geometric model", 0, 1, &included));
    if (!included)
        return BTE_OK;
    for (int64_t n_coordinates = count_numbers_ahead(*r->text) - 3; n_coordinates > 0; n_coordinates--) {
        if (strtod(next(r->text)->cursor, NULL) * r->dimension == (double)n_coordinates)
            return BTE_OK;
        skip_number(r->text);
    }
    return REJECT(r, "the file is cut off or damaged: no list of vertices follows the geometric model");
}

static int read_vertices(struct reader *r)
{
    int count;
    if (r->version > 4)
        BTE_TRY(skip_geometric_model(r));
    BTE_TRY(read_count(r, "the number of vertices", &count));
    if (r->version <= 4)
        BTE_TRY(read_int(r, "the lowest vertex index", 0, INT_MAX - count, &r->lowest_vertex));
    for (int v = 0; v < count; v++) {
        double position[3] = {0};
        for (int k = 0; k < r->dimension; k++)
            BTE_TRY(bte_text_number(next(r->text), "a coordinate", &position[k], r->err));
        BTE_TRY(bte_raw_add_vertex(r->raw, position, r->err));
    }
    return BTE_OK;
}

static int read_element_type(struct reader *r, struct bte_raw_element *element, int *n_nodes)
{
    char name[MAX_STRING];
    BTE_TRY(read_string(r, "an element type", name));
    for (element->kind = 0; element->kind < BTE_N_SHAPES; element->kind++) {
        const char *stem = element_types[element->kind].name, *order = name + strlen(stem);
        if (strncmp(name, stem, strlen(stem)) != 0 || (*order && strcmp(order, "2") != 0))
            continue;
        const struct bte_shape *shape = &bte_shapes[element->kind];
        if (shape->dimension > r->dimension)
            return REJECT(r, "a %dD mesh cannot hold elements of type '%s'", r->dimension, name);
        BTE_TRY(read_count(r, "the number of vertices of an element", n_nodes));
        element->is_high_order = *n_nodes > shape->n_vertices;
        if (*n_nodes < shape->n_vertices || (element->is_high_order && !*order))
            return REJECT(r, "an element of type '%s' cannot have %d vertices", name, *n_nodes);
        return BTE_OK;
    }
    return REJECT(r, "element type '%.40s' is not supported", name);
}

static int read_element(struct reader *r, struct bte_raw_element *element, int n_nodes)
{
    const int lowest = r->lowest_vertex, highest = lowest + r->raw->n_vertices - 1;
    element->line = (int32_t)next(r->text)->cursor_line;
    for (int i = 0; i < n_nodes; i++) {
        int vertex;
        BTE_TRY(read_int(r, "an element's vertex", lowest, highest, &vertex));
        if (i < bte_shapes[element->kind].n_vertices)
            element->vertices[element_types[element->kind].corner[i]] = vertex - lowest;
    }
    return bte_raw_add_element(r->raw, element, r->err);
}

/* COMSOL shows all entities from 1, but writes them from 0 unless they are domains. */
static int read_entity(struct reader *r, int dimension, int *number)
{
    BTE_TRY(read_int(r, "an entity index", -1, INT_MAX - 1, number));
    *number += dimension < r->dimension;
    return BTE_OK;
}

static int read_entities(struct reader *r, int32_t first, int dimension)
{
    const int n_elements = r->raw->n_elements - first;
    int count;
    BTE_TRY(read_count(r, "the number of entity indices", &count));
    if (count != 0 && count != n_elements)
        return REJECT(r, "there are %d entity indices for %d elements", count, n_elements);
    for (int32_t element = first; element < first + count; element++) {
        int number;
        BTE_TRY(read_entity(r, dimension, &number));
        if (number > 0)
            BTE_TRY(bte_raw_put(r->raw, element, false, number, r->err));
    }
    return BTE_OK;
}

/* Before version 4, the entity indices stand between a block of parameters and one of up/down pairs.
 * Converters do not always keep to that, so the room before the next string has the last word. */
static bool has_parameters(const struct reader *r, int n_elements, bool last_type)
{
    const int n_opening = !last_type ? 1 : r->objects_left > 0 ? 4 : 0;
    const int64_t n_numbers = count_numbers_ahead(*r->text) - n_opening;
    if (n_numbers == 1 ||
        (n_numbers == 1 + n_elements && strtol(next(r->text)->cursor, NULL, 10) == n_elements))
        return false;
    return r->version < 4 || n_numbers >= 4 + (int64_t)n_elements;
}

static int read_elements(struct reader *r, bool last_type)
{
    struct bte_raw_element element = {0};
    const int32_t first = r->raw->n_elements;
    int n_nodes, count, unused;
    BTE_TRY(read_element_type(r, &element, &n_nodes));
    BTE_TRY(read_count(r, "the number of elements", &count));
    for (element.number = 1; element.number <= count; element.number++)
        BTE_TRY(read_element(r, &element, n_nodes));

    const bool parameters = has_parameters(r, count, last_type);
    if (parameters) {
        BTE_TRY(read_int(r, "the number of parameters of an element", 0, INT_MAX, &unused));
        BTE_TRY(skip_rows(r, "the number of parameter rows", "a parameter"));
    }
    BTE_TRY(read_entities(r, first, bte_shapes[element.kind].dimension));
    return parameters ? skip_rows(r, "the number of up/down pairs", "an up/down pair") : BTE_OK;
}

static int read_mesh(struct reader *r)
{
    if (r->version)
        return REJECT(r, "the file holds a second mesh; form a union of the objects, and export one mesh");
    int n_types = 0;
    BTE_TRY(read_int(r, "the mesh's version", 1, INT_MAX, &r->version));
    BTE_TRY(read_int(r, "the space dimension", 0, 3, &r->dimension));
    if (r->dimension > 0) {
        BTE_TRY(read_vertices(r));
        BTE_TRY(read_count(r, "the number of element types", &n_types));
    }
    for (int type = 0; type < n_types; type++)
        BTE_TRY(read_elements(r, type == n_types - 1));
    if (r->raw->n_elements == 0)
        return REJECT(r, "the mesh has no elements; build it before exporting it");
    return BTE_OK;
}

/* A selection becomes one more group. Its number is negative, to stand apart from the entities'. */
static int read_selection(struct reader *r)
{
    char label[MAX_STRING], mesh_tag[MAX_STRING];
    int version, dimension, count;
    BTE_TRY(read_int(r, "the selection's version", 0, INT_MAX, &version));
    BTE_TRY(read_string(r, "a label", label));
    BTE_TRY(read_string(r, "the tag of a mesh", mesh_tag));
    BTE_TRY(read_int(r, "the selection's dimension", 0, r->dimension, &dimension));
    BTE_TRY(read_count(r, "the number of entities", &count));

    double unused;
    const bool nameable = label[0] && !bte_parse_number(label, &unused); /* a number means an entity */
    const int number = -++r->n_selections;
    if (nameable)
        BTE_TRY(bte_raw_name_group(r->raw, dimension, number, label, r->err));
    for (int entity; count > 0; count--) {
        BTE_TRY(read_entity(r, dimension, &entity));
        if (nameable && entity > 0)
            BTE_TRY(bte_raw_include(r->raw, dimension, number, entity, r->err));
    }
    return BTE_OK;
}

static int read_object(struct reader *r)
{
    char class[MAX_STRING];
    for (int n = 0, unused; n < 3; n++)
        BTE_TRY(read_int(r, "a number of an object's header, 0 0 1,", 0, 1, &unused));
    BTE_TRY(read_string(r, "a class", class));
    if (strcmp(class, "Mesh") == 0)
        return read_mesh(r);
    if (!r->version)
        return REJECT(r, "the file holds a '%.40s' and not a mesh; export it from COMSOL's Mesh node", class);
    if (strcmp(class, "Selection") == 0)
        return read_selection(r);
    r->objects_left = 0; /* the length of an unknown object cannot be told, and the mesh is whole */
    return BTE_OK;
}

static bool read_version(struct reader *r)
{
    int major, minor;
    return read_int(r, "", 0, 0, &major) == BTE_OK && read_int(r, "", 1, 1, &minor) == BTE_OK;
}

bool bte_comsol_opens(struct bte_text *text)
{
    struct bte_text ahead = *next(text);
    text->place.line = text->cursor_line;
    return read_version(&(struct reader){.text = &ahead, .err = &(struct bte_error){0}});
}

int bte_comsol_read(struct bte_text *text, struct bte_raw_mesh *raw, struct bte_error *err)
{
    struct reader r = {.text = text, .raw = raw, .err = err};
    int n_tags;
    if (!read_version(&r))
        return REJECT(&r, "this is not a COMSOL .mphtxt file, which starts with '0 1'");
    BTE_TRY(skip_strings(&r, "the number of tags", "a tag", &n_tags));
    BTE_TRY(skip_strings(&r, "the number of types", "a type", &r.objects_left));
    while (r.objects_left-- > 0)
        BTE_TRY(read_object(&r));
    return r.version ? BTE_OK : REJECT(&r, "the file holds no mesh");
}
