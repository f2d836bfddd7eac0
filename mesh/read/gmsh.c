#include "mesh/read/gmsh.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"

struct node {
    int64_t tag;
    int32_t vertex;
};

/* In format 4.1 physical groups hold entities, and entities hold elements. */
struct membership {
    int dimension, entity, group;
    int32_t order; /* in the file */
};

struct reader {
    struct bte_text *text;
    struct bte_raw_mesh *raw;
    struct bte_error *err;
    bool version_4, binary;
    int element_size; /* nodes in the type that was read last */
    int32_t n_nodes, n_memberships;
    struct node *nodes;             /* sorted by tag, once all are read */
    struct membership *memberships; /* sorted by entity */
};

#define REJECT(r, ...) BTE_REJECT((r)->err, (r)->text->place, __VA_ARGS__)

static int read_int(struct reader *r, const char *what, int *value)
{
    if (r->binary)
        return bte_text_bytes(r->text, what, value, sizeof *value, r->err);
    int64_t wide;
    BTE_TRY(bte_text_integer(r->text, what, &wide, r->err));
    if (wide < -INT_MAX || wide > INT_MAX)
        return REJECT(r, "%lld is too large for %s", (long long)wide, what);
    *value = (int)wide;
    return BTE_OK;
}

/* Tags and counts take 8 bytes in binary 4.1, and 4 in binary 2.2. */
static int read_tag(struct reader *r, const char *what, int64_t *value)
{
    if (!r->binary)
        return bte_text_integer(r->text, what, value, r->err);
    if (r->version_4)
        return bte_text_bytes(r->text, what, value, sizeof *value, r->err);
    int narrow;
    BTE_TRY(read_int(r, what, &narrow));
    *value = narrow;
    return BTE_OK;
}

static int check_count(struct reader *r, const char *what, int64_t count)
{
    if (count < 0 || count > r->text->end - r->text->cursor)
        return REJECT(r, "the file is cut off or damaged: it cannot hold %lld as %s", (long long)count, what);
    return BTE_OK;
}

static int read_count(struct reader *r, const char *what, int64_t *count)
{
    BTE_TRY(read_tag(r, what, count));
    return check_count(r, what, *count);
}

/* A count that stands as text on a line of its own, in binary files too. */
static int read_count_line(struct reader *r, const char *what, int64_t *count)
{
    BTE_TRY(bte_text_integer(r->text, what, count, r->err));
    BTE_TRY(check_count(r, what, *count));
    bte_text_line(r->text);
    return BTE_OK;
}

static int read_doubles(struct reader *r, const char *what, int count, double *values)
{
    for (int i = 0; i < count; i++)
        BTE_TRY(r->binary ? bte_text_bytes(r->text, what, &values[i], sizeof *values, r->err)
                          : bte_text_number(r->text, what, &values[i], r->err));
    return BTE_OK;
}

static int read_format(struct reader *r)
{
    double version;
    int binary, word_size;
    BTE_TRY(bte_text_number(r->text, "the format's version", &version, r->err));
    if (version != 4.1 && floor(version) != 2)
        return REJECT(r, "MSH version %g is not supported; save the mesh as 2.2 or 4.1", version);
    BTE_TRY(read_int(r, "the file type", &binary));
    BTE_TRY(read_int(r, "the data size", &word_size));
    r->version_4 = version == 4.1;
    r->binary = binary;
    if (r->binary) {
        int one;
        bte_text_line(r->text);
        BTE_TRY(read_int(r, "the byte-order mark", &one));
        if (one != 1 || word_size != 8)
            return REJECT(r, "the binary data is not little-endian and 64-bit; save the mesh as text");
    }
    return BTE_OK;
}

static int read_names(struct reader *r)
{
    int64_t count;
    BTE_TRY(read_count_line(r, "the number of physical names", &count));
    for (int64_t n = 0; n < count; n++) {
        int64_t dimension, number;
        BTE_TRY(bte_text_integer(r->text, "a dimension", &dimension, r->err));
        BTE_TRY(bte_text_integer(r->text, "a physical tag", &number, r->err));
        char *line = bte_text_line(r->text);
        char *open = line ? strchr(line, '"') : NULL, *close = line ? strrchr(line, '"') : NULL;
        if (open == close)
            return REJECT(r, "expected a physical name in double quotes");
        *close = '\0';
        if (open[1] != '\0')
            BTE_TRY(bte_raw_name_group(r->raw, (int)dimension, (int)number, open + 1, r->err));
    }
    return BTE_OK;
}

static int read_entity(struct reader *r, int dimension)
{
    struct membership membership = {.dimension = dimension};
    double bounds[6];
    int64_t count;
    BTE_TRY(read_int(r, "an entity tag", &membership.entity));
    BTE_TRY(read_doubles(r, "an entity's bounds", dimension == 0 ? 3 : 6, bounds));
    BTE_TRY(read_count(r, "the number of physical tags", &count));
    for (int64_t n = 0; n < count; n++) {
        BTE_TRY(read_int(r, "a physical tag", &membership.group));
        membership.order = r->n_memberships;
        BTE_APPEND(r->memberships, r->n_memberships, membership, r->err);
    }
    if (dimension == 0)
        return BTE_OK;
    BTE_TRY(read_count(r, "the number of bounding entities", &count));
    for (int bounding; count > 0; count--)
        BTE_TRY(read_int(r, "a bounding entity", &bounding));
    return BTE_OK;
}

static int compare_memberships(const void *left, const void *right)
{
    const struct membership *a = left, *b = right;
    if (a->dimension != b->dimension)
        return a->dimension < b->dimension ? -1 : 1;
    return a->entity != b->entity ? (a->entity < b->entity ? -1 : 1) : a->order - b->order;
}

/* The index of the first that does not come before `wanted`. */
static int32_t find_membership(const struct reader *r, struct membership wanted)
{
    int32_t low = 0;
    for (int32_t high = r->n_memberships; low < high;) {
        const int32_t middle = low + (high - low) / 2;
        if (compare_memberships(&r->memberships[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int read_entities(struct reader *r)
{
    int64_t counts[4];
    for (int dimension = 0; dimension < 4; dimension++)
        BTE_TRY(read_count(r, "the number of entities", &counts[dimension]));
    for (int dimension = 0; dimension < 4; dimension++)
        for (int64_t n = 0; n < counts[dimension]; n++)
            BTE_TRY(read_entity(r, dimension));
    if (r->n_memberships > 0)
        qsort(r->memberships, r->n_memberships, sizeof *r->memberships, compare_memberships);
    return BTE_OK;
}

/* The head of a 4.1 section: blocks, items, lowest tag, highest tag. */
static int read_n_blocks(struct reader *r, int64_t *n_blocks)
{
    int64_t unused;
    BTE_TRY(read_count(r, "the number of blocks", n_blocks));
    BTE_TRY(read_count(r, "the number of items", &unused));
    BTE_TRY(read_tag(r, "the lowest tag", &unused));
    return read_tag(r, "the highest tag", &unused);
}

static int read_node_tag(struct reader *r)
{
    struct node node = {.vertex = r->n_nodes};
    BTE_TRY(read_tag(r, "a node tag", &node.tag));
    BTE_APPEND(r->nodes, r->n_nodes, node, r->err);
    return BTE_OK;
}

static int read_position(struct reader *r, int n_parameters)
{
    double values[6];
    BTE_TRY(read_doubles(r, "a coordinate", 3 + n_parameters, values));
    if (!isfinite(values[0] + values[1] + values[2]))
        return REJECT(r, "node %lld has no finite position", (long long)r->nodes[r->raw->n_vertices].tag);
    return bte_raw_add_vertex(r->raw, values, r->err);
}

/* In format 2.2, a node on a curve or a surface has one or two parameters after its entity. */
static int skip_parameters(struct reader *r)
{
    int dimension, entity;
    double parameters[2];
    BTE_TRY(read_int(r, "a dimension", &dimension));
    BTE_TRY(read_int(r, "an entity tag", &entity));
    return read_doubles(r, "a parameter", dimension == 1 || dimension == 2 ? dimension : 0, parameters);
}

static int read_node_block(struct reader *r)
{
    int dimension, entity, parametric;
    int64_t count;
    BTE_TRY(read_int(r, "a dimension", &dimension));
    BTE_TRY(read_int(r, "an entity tag", &entity));
    BTE_TRY(read_int(r, "the parametric flag", &parametric));
    BTE_TRY(read_count(r, "the number of nodes", &count));
    if (dimension < 0 || dimension > 3)
        return REJECT(r, "%d is not a dimension", dimension);
    for (int64_t n = 0; n < count; n++)
        BTE_TRY(read_node_tag(r));
    for (int64_t n = 0; n < count; n++)
        BTE_TRY(read_position(r, parametric ? dimension : 0));
    return BTE_OK;
}

static int compare_nodes(const void *left, const void *right)
{
    const struct node *a = left, *b = right;
    return (a->tag > b->tag) - (a->tag < b->tag);
}

static int read_any_nodes(struct reader *r, bool parametric)
{
    const struct bte_place section = r->text->place;
    int64_t count;
    BTE_TRY(r->version_4 ? read_n_blocks(r, &count) : read_count_line(r, "the number of nodes", &count));
    for (int64_t n = 0; n < count; n++)
        if (r->version_4) {
            BTE_TRY(read_node_block(r));
        } else {
            BTE_TRY(read_node_tag(r));
            BTE_TRY(read_position(r, 0));
            if (parametric)
                BTE_TRY(skip_parameters(r));
        }

    if (r->n_nodes > 0)
        qsort(r->nodes, r->n_nodes, sizeof *r->nodes, compare_nodes);
    for (int32_t n = 1; n < r->n_nodes; n++)
        if (r->nodes[n].tag == r->nodes[n - 1].tag)
            return BTE_REJECT(r->err, section, "node %lld is listed twice", (long long)r->nodes[n].tag);
    return BTE_OK;
}

static int read_nodes(struct reader *r)
{
    return read_any_nodes(r, false);
}

static int read_parametric_nodes(struct reader *r)
{
    return read_any_nodes(r, true);
}

static const struct node *find_node(const struct reader *r, int64_t tag)
{
    if (tag >= 1 && tag <= r->n_nodes && r->nodes[tag - 1].tag == tag)
        return &r->nodes[tag - 1];
    const struct node wanted = {.tag = tag};
    return r->n_nodes > 0 ? bsearch(&wanted, r->nodes, r->n_nodes, sizeof wanted, compare_nodes) : NULL;
}

/* Each shape's types up to order 5, with their numbers of nodes: the complete ones, then those with no
 * inner nodes. All list their corners first. */
static const struct {
    int type, n_nodes;
} element_types[BTE_N_SHAPES][9] = {
    [BTE_POINT] = {{15, 1}},
    [BTE_SEGMENT] = {{1, 2}, {8, 3}, {26, 4}, {27, 5}, {28, 6}},
    [BTE_TRIANGLE] = {{2, 3}, {9, 6}, {21, 10}, {23, 15}, {25, 21}, {20, 9}, {22, 12}, {24, 15}},
    [BTE_QUADRILATERAL] =
        {{3, 4}, {10, 9}, {36, 16}, {37, 25}, {38, 36}, {16, 8}, {39, 12}, {40, 16}, {41, 20}},
    [BTE_TETRAHEDRON] = {{4, 4}, {11, 10}, {29, 20}, {30, 35}, {31, 56}, {137, 16}, {32, 22}, {33, 28}},
    [BTE_HEXAHEDRON] =
        {{5, 8}, {12, 27}, {92, 64}, {93, 125}, {94, 216}, {17, 20}, {99, 32}, {100, 44}, {101, 56}},
    [BTE_PRISM] =
        {{6, 6}, {13, 18}, {90, 40}, {91, 75}, {106, 126}, {18, 15}, {111, 24}, {112, 33}, {113, 42}},
    [BTE_PYRAMID] = {
        {7, 5}, {14, 14}, {118, 30}, {119, 55}, {120, 91}, {19, 13}, {125, 21}, {126, 29}, {127, 37}}};

static int read_element_type(struct reader *r, struct bte_raw_element *element)
{
    int type;
    BTE_TRY(read_int(r, "an element type", &type));
    for (element->kind = 0; type > 0 && element->kind < BTE_N_SHAPES; element->kind++)
        for (int t = 0; t < BTE_COUNT(element_types[0]); t++)
            if (element_types[element->kind][t].type == type) {
                element->is_high_order = t > 0;
                r->element_size = element_types[element->kind][t].n_nodes;
                return BTE_OK;
            }
    return REJECT(r,
                  "element type %d is not supported; use segments, triangles, quadrilaterals, tetrahedra, "
                  "hexahedra, prisms or pyramids, of order 1 to 5",
                  type);
}

static int read_element_nodes(struct reader *r, struct bte_raw_element *element)
{
    element->line = (int32_t)r->text->place.line;
    for (int i = 0; i < r->element_size; i++) {
        int64_t tag;
        BTE_TRY(read_tag(r, "an element's node", &tag));
        const struct node *node = find_node(r, tag);
        if (!node)
            return REJECT(r, "element %lld uses node %lld, which does not exist", (long long)element->number,
                          (long long)tag);
        if (i < bte_shapes[element->kind].n_vertices)
            element->vertices[i] = node->vertex;
    }
    return BTE_OK;
}

static int read_element_block_4(struct reader *r)
{
    struct bte_raw_element element = {0};
    int dimension, entity;
    int64_t count;
    BTE_TRY(read_int(r, "a dimension", &dimension));
    BTE_TRY(read_int(r, "an entity tag", &entity));
    BTE_TRY(read_element_type(r, &element));
    BTE_TRY(read_count(r, "the number of elements", &count));

    const int32_t first = find_membership(r, (struct membership){dimension, entity, .order = 0}),
                  end = find_membership(r, (struct membership){dimension, entity, .order = INT32_MAX});
    for (int64_t n = 0; n < count; n++) {
        BTE_TRY(read_tag(r, "an element tag", &element.number));
        BTE_TRY(read_element_nodes(r, &element));
        BTE_TRY(bte_raw_add_element(r->raw, &element, r->err));
        for (int32_t m = first; m < end; m++) /* a tag's sign orients */
            BTE_TRY(bte_raw_join(r->raw, false, (int)llabs(r->memberships[m].group), r->err));
        if (first == end)
            BTE_TRY(bte_raw_join(r->raw, true, entity, r->err));
    }
    return BTE_OK;
}

/* Reads an element of format 2.2 from its tags on. */
static int read_element_2(struct reader *r, struct bte_raw_element *element, int n_tags)
{
    enum { PHYSICAL, ENTITY, OTHER };
    int tags[3] = {0};
    for (int t = 0; t < n_tags; t++)
        BTE_TRY(read_int(r, "an element's tag", &tags[BTE_MIN(t, OTHER)]));
    BTE_TRY(read_element_nodes(r, element));

    /* An element in several groups is written once for each, in a row. */
    const struct bte_raw_element *last =
        r->raw->n_elements ? &r->raw->elements[r->raw->n_elements - 1] : NULL;
    if (!last || last->kind != element->kind ||
        memcmp(last->vertices, element->vertices, sizeof last->vertices) != 0)
        BTE_TRY(bte_raw_add_element(r->raw, element, r->err));
    if (tags[PHYSICAL] != 0)
        return bte_raw_join(r->raw, false, tags[PHYSICAL], r->err);
    return tags[ENTITY] != 0 ? bte_raw_join(r->raw, true, tags[ENTITY], r->err) : BTE_OK;
}

/* Text gives each element its own head; binary gives one to a run of them. */
static int read_element_run_2(struct reader *r, int64_t *remaining)
{
    struct bte_raw_element element = {0};
    int64_t count = 1;
    int n_tags;
    if (!r->binary)
        BTE_TRY(read_tag(r, "an element number", &element.number));
    BTE_TRY(read_element_type(r, &element));
    if (r->binary)
        BTE_TRY(read_count(r, "the number of elements", &count));
    BTE_TRY(read_int(r, "the number of tags", &n_tags));
    for (int64_t n = 0; n < count; n++) {
        if (r->binary)
            BTE_TRY(read_tag(r, "an element number", &element.number));
        BTE_TRY(read_element_2(r, &element, n_tags));
    }
    *remaining -= count;
    return BTE_OK;
}

static int read_elements(struct reader *r)
{
    int64_t remaining;
    if (r->version_4) {
        BTE_TRY(read_n_blocks(r, &remaining));
        for (; remaining > 0; remaining--)
            BTE_TRY(read_element_block_4(r));
    } else {
        BTE_TRY(read_count_line(r, "the number of elements", &remaining));
        while (remaining > 0)
            BTE_TRY(read_element_run_2(r, &remaining));
    }
    return BTE_OK;
}

static int refuse_partitions(struct reader *r)
{
    return REJECT(r, "partitioned meshes are not supported; save the mesh whole");
}

static const char *next_heading(struct reader *r)
{
    return bte_text_at_end(r->text) ? NULL : bte_trim(bte_text_line(r->text));
}

static bool ends_section(const char *line, const char *heading)
{
    return strncmp(line, "$End", 4) == 0 && strcmp(line + 4, heading + 1) == 0;
}

static int read_section(struct reader *r, const char *heading)
{
    static const struct {
        const char *heading;
        int (*read)(struct reader *r);
    } sections[] = {{"$MeshFormat", read_format},
                    {"$PhysicalNames", read_names},
                    {"$Entities", read_entities},
                    {"$Nodes", read_nodes},
                    {"$ParametricNodes", read_parametric_nodes},
                    {"$Elements", read_elements},
                    {"$PartitionedEntities", refuse_partitions}};
    if (heading[0] != '$')
        return REJECT(r, "expected a section such as $Nodes, found '%.40s'", heading);

    /* Format 2.2 may have entities too, in another layout, but its elements name their own groups. */
    const bool needed = r->version_4 || strcmp(heading, "$Entities") != 0;
    bool known = false;
    for (int s = 0; needed && s < BTE_COUNT(sections); s++)
        if (strcmp(heading, sections[s].heading) == 0) {
            BTE_TRY(sections[s].read(r));
            known = true;
        }
    for (const char *line; (line = next_heading(r));) {
        if (ends_section(line, heading))
            return BTE_OK;
        if (known)
            return REJECT(r, "expected $End%s, found '%.40s'", heading + 1, line);
    }
    return REJECT(r, "the file is cut off: expected $End%.40s", heading + 1);
}

bool bte_gmsh_opens(struct bte_text *text)
{
    return !bte_text_at_end(text) &&
           (strncmp(text->cursor, "$MeshFormat", 11) == 0 || strncmp(text->cursor, "$Comments", 9) == 0);
}

static int read_sections(struct reader *r)
{
    if (!bte_gmsh_opens(r->text))
        return REJECT(r, "this is not a Gmsh mesh, which starts with $MeshFormat");
    for (const char *heading; (heading = next_heading(r));)
        BTE_TRY(read_section(r, heading));
    if (r->raw->n_elements == 0)
        return REJECT(r, "the file is cut off or was saved before meshing: it has no elements");
    return BTE_OK;
}

int bte_gmsh_read(struct bte_text *text, struct bte_raw_mesh *raw, struct bte_error *err)
{
    struct reader r = {.text = text, .raw = raw, .err = err};
    const int status = read_sections(&r);
    free(r.nodes);
    free(r.memberships);
    return status;
}
