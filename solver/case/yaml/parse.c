#include "solver/case/yaml/parse.h"

#include <string.h>
#include <yaml.h>

#include "base/limits.h"
#include "base/memory.h"

enum { MAX_NODES = 100000, MAX_ANCHORS = 1000 };

struct reader {
    const char *text;
    size_t size;
    const char *origin;
    bool numbered; /* whether lines mean anything to the user */
    yaml_document_t *yaml;
    int n_nodes;
    double n_bytes; /* of the keys and values so far */
    struct bte_error *err;
};

static struct bte_place place_of(const struct reader *r, yaml_mark_t mark)
{
    return (struct bte_place){r->origin, r->numbered ? (long)mark.line + 1 : 0};
}

static int reject_size(const struct reader *r, struct bte_place place)
{
    return BTE_REJECT(r->err, place, "more than %d levels or %d values", BTE_MAX_NESTING, MAX_NODES);
}

/* libyaml's loader has no limits, and its time is quadratic in the depth, the anchors and the directives. So
 * the tokens are counted first. Errors of syntax are left for the loader to describe. */
static int check_tokens(struct reader *r, yaml_parser_t *parser)
{
    size_t n_entries = 0, n_anchors = 0;
    int depth = 0;
    for (yaml_token_t token; yaml_parser_scan(parser, &token) && token.type != YAML_NO_TOKEN;) {
        const yaml_token_type_t type = token.type;
        const struct bte_place place = place_of(r, token.start_mark);
        depth += type == YAML_BLOCK_SEQUENCE_START_TOKEN || type == YAML_BLOCK_MAPPING_START_TOKEN ||
                 type == YAML_FLOW_SEQUENCE_START_TOKEN || type == YAML_FLOW_MAPPING_START_TOKEN;
        depth -= type == YAML_BLOCK_END_TOKEN || type == YAML_FLOW_SEQUENCE_END_TOKEN ||
                 type == YAML_FLOW_MAPPING_END_TOKEN;
        n_entries += type == YAML_BLOCK_ENTRY_TOKEN || type == YAML_FLOW_ENTRY_TOKEN ||
                     type == YAML_KEY_TOKEN || type == YAML_VALUE_TOKEN;
        n_anchors += type == YAML_ANCHOR_TOKEN;
        if (type == YAML_TAG_DIRECTIVE_TOKEN) /* its prefix is copied at each use */
            n_anchors += strlen((const char *)token.data.tag_directive.prefix);
        yaml_token_delete(&token);
        if (depth < 0)
            break;
        if (depth > BTE_MAX_NESTING + 1 || n_entries / 3 > MAX_NODES) /* "key: value," has three */
            return reject_size(r, place);
        if (n_anchors > MAX_ANCHORS)
            return BTE_REJECT(r->err, place, "more than %d anchors, or letters in %%TAG prefixes",
                              MAX_ANCHORS);
    }
    return BTE_OK;
}

static int compare_keys(const void *left, const void *right, void *children)
{
    const int a = *(const int *)left, b = *(const int *)right;
    const struct bte_yaml_node *nodes = children;
    const int order = strcmp(nodes[a].key, nodes[b].key);
    return order ? order : a - b;
}

/* Lists a map's children by their keys, and those with one key in their order. */
static int sort_keys(const struct bte_yaml_node *map, int **sorted, struct bte_error *err)
{
    BTE_ALLOCATE(*sorted, map->n_children, err);
    for (int c = 0; c < map->n_children; c++)
        (*sorted)[c] = c;
    qsort_r(*sorted, map->n_children, sizeof **sorted, compare_keys, map->children);
    return BTE_OK;
}

/* The first `n_own` children must differ. Of the merged ones after them, only those with new keys stay. */
static int settle_keys(struct bte_yaml_node *map, int n_own, struct bte_error *err)
{
    BTE_SCOPED int *sorted = NULL;
    BTE_TRY(sort_keys(map, &sorted, err));
    for (int c = map->n_children - 1; c > 0; c--) {
        struct bte_yaml_node *child = &map->children[sorted[c]];
        if (strcmp(child->key, map->children[sorted[c - 1]].key) != 0)
            continue;
        if (sorted[c] < n_own)
            return BTE_REJECT(err, child->place, "'%s' is given twice", child->key);
        bte_yaml_free(child);
        *child = (struct bte_yaml_node){0};
    }
    int n_kept = 0;
    for (int c = 0; c < map->n_children; c++)
        if (map->children[c].key)
            map->children[n_kept++] = map->children[c];
    map->n_children = n_kept;
    return BTE_OK;
}

/* Aliases can make a small file stand for an endless or enormous tree. */
static int count_node(struct reader *r, const yaml_node_t *from, int depth, const struct bte_yaml_node *node)
{
    if (depth > BTE_MAX_NESTING || ++r->n_nodes > MAX_NODES)
        return reject_size(r, node->place);
    r->n_bytes +=
        (double)(strlen(node->key) + (from->type == YAML_SCALAR_NODE ? from->data.scalar.length : 0));
    if (r->n_bytes > BTE_SETTINGS_FILE.bytes)
        return BTE_REJECT(r->err, node->place,
                          "written out in full, the keys and values have more than %g MB",
                          1e-6 * BTE_SETTINGS_FILE.bytes);
    return BTE_OK;
}

static int copy_node(struct reader *r, const yaml_node_t *from, int depth, struct bte_yaml_node *node);

static bool is_merge_key(const yaml_node_t *key)
{
    return strcmp((const char *)key->tag, "tag:yaml.org,2002:merge") == 0 ||
           (key->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
            strcmp((const char *)key->data.scalar.value, "<<") == 0);
}

/* An escape can put a NUL into quoted text, whose rest would then be lost. */
static int check_text(const struct reader *r, const yaml_node_t *scalar, struct bte_place place)
{
    return strlen((const char *)scalar->data.scalar.value) == scalar->data.scalar.length
               ? BTE_OK
               : BTE_REJECT(r->err, place, "the text holds a NUL; in double quotes, write a backslash twice");
}

/* Moves the children of a map, or of each map in a list, to the end of another's. */
static int adopt(struct bte_yaml_node *map, struct bte_yaml_node *merged, struct bte_error *err)
{
    const bool is_list = merged->kind == BTE_LIST;
    for (int m = 0; m < (is_list ? merged->n_children : 1); m++) {
        struct bte_yaml_node *source = is_list ? &merged->children[m] : merged;
        if (source->kind != BTE_MAP)
            return BTE_REJECT(err, merged->place,
                              "'<<' merges a set of 'key: value' pairs, such as *wall, or a list of them");
        for (int c = 0; c < source->n_children; c++) {
            BTE_APPEND(map->children, map->n_children, source->children[c], err);
            source->children[c] = (struct bte_yaml_node){0};
        }
    }
    return BTE_OK;
}

/* By YAML 1.1's merge key, a map's own keys override those that it merges, and earlier merges later ones. */
static int copy_map(struct reader *r, const yaml_node_t *from, int depth, struct bte_yaml_node *map)
{
    __attribute__((cleanup(bte_yaml_free))) struct bte_yaml_node merged = {0};
    map->kind = BTE_MAP;
    for (const yaml_node_pair_t *pair = from->data.mapping.pairs.start; pair < from->data.mapping.pairs.top;
         pair++) {
        const yaml_node_t *key = yaml_document_get_node(r->yaml, pair->key);
        const struct bte_place place = place_of(r, key->start_mark);
        if (key->type != YAML_SCALAR_NODE)
            return BTE_REJECT(r->err, place, "a key must be a name");
        BTE_TRY(check_text(r, key, place));
        struct bte_yaml_node *child = &merged;
        if (!is_merge_key(key)) {
            BTE_TRY(bte_yaml_add(map, (const char *)key->data.scalar.value, place, &child, r->err));
        } else if (merged.key) {
            return BTE_REJECT(r->err, place, "'<<' is given twice; merge a list, such as [*first, *second]");
        } else {
            merged.place = place;
            BTE_TRY(bte_format(&merged.key, r->err, "<<"));
        }
        BTE_TRY(copy_node(r, yaml_document_get_node(r->yaml, pair->value), depth + 1, child));
    }
    const int n_own = map->n_children;
    if (merged.key)
        BTE_TRY(adopt(map, &merged, r->err));
    return settle_keys(map, n_own, r->err);
}

/* Fills a node whose key and place are set. */
static int copy_node(struct reader *r, const yaml_node_t *from, int depth, struct bte_yaml_node *node)
{
    BTE_TRY(count_node(r, from, depth, node));
    struct bte_yaml_node *child;
    if (from->type == YAML_SCALAR_NODE) {
        node->kind = BTE_SCALAR;
        BTE_TRY(check_text(r, from, node->place));
        const char *text = (const char *)from->data.scalar.value;
        const bool null = from->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                          (strcmp(text, "~") == 0 || strcmp(text, "null") == 0);
        return bte_format(&node->text, r->err, "%s", null ? "" : text);
    }
    if (from->type == YAML_SEQUENCE_NODE) {
        node->kind = BTE_LIST;
        for (const yaml_node_item_t *at = from->data.sequence.items.start; at < from->data.sequence.items.top;
             at++) {
            const yaml_node_t *item = yaml_document_get_node(r->yaml, *at);
            BTE_TRY(bte_yaml_add(node, node->key, place_of(r, item->start_mark), &child, r->err));
            BTE_TRY(copy_node(r, item, depth + 1, child));
        }
        return BTE_OK;
    }
    return copy_map(r, from, depth, node);
}

static int reject_syntax(const struct reader *r, const yaml_parser_t *parser)
{
    yaml_mark_t mark = parser->problem_mark;
    if (parser->error == YAML_READER_ERROR) { /* which gives only an offset */
        for (size_t at = 0; at < parser->problem_offset; at++)
            mark.line += r->text[at] == '\n';
        return BTE_REJECT(r->err, place_of(r, mark), "not valid YAML: %s; save it as plain text in UTF-8",
                          parser->problem);
    }
    if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t')
        return BTE_REJECT(r->err, place_of(r, mark), "not valid YAML: indent with spaces, not tabs");
    if (parser->context && r->numbered)
        return BTE_REJECT(r->err, place_of(r, mark), "not valid YAML: %s, %s from line %zu", parser->problem,
                          parser->context, parser->context_mark.line + 1);
    return BTE_REJECT(r->err, place_of(r, mark), "not valid YAML: %s",
                      parser->problem ? parser->problem : "out of memory");
}

/* Copies the next YAML document into `node`; with no node, there must be none. */
static int read_next(struct reader *r, yaml_parser_t *parser, struct bte_yaml_node *node)
{
    yaml_document_t yaml;
    if (!yaml_parser_load(parser, &yaml))
        return reject_syntax(r, parser);
    r->yaml = &yaml;
    const yaml_node_t *root = yaml_document_get_root_node(&yaml);
    int status = BTE_OK;
    if (root && node)
        status = copy_node(r, root, 0, node);
    else if (root && !(root->type == YAML_SCALAR_NODE && root->data.scalar.length == 0))
        status = BTE_REJECT(r->err, place_of(r, root->start_mark), "a second YAML document starts here");
    yaml_document_delete(&yaml);
    r->yaml = NULL;
    return status;
}

static int start_parser(const struct reader *r, yaml_parser_t *parser)
{
    if (!yaml_parser_initialize(parser))
        return BTE_FAIL(r->err, "out of memory");
    yaml_parser_set_input_string(parser, (const unsigned char *)r->text, r->size);
    return BTE_OK;
}

int bte_read_yaml(const char *text, size_t size, struct bte_yaml_node *node, struct bte_error *err)
{
    struct reader r = {text, size, node->place.file, node->place.line > 0, .err = err};
    __attribute__((cleanup(yaml_parser_delete))) yaml_parser_t scanner = {0}, loader = {0};
    BTE_TRY(start_parser(&r, &scanner));
    BTE_TRY(check_tokens(&r, &scanner));
    BTE_TRY(start_parser(&r, &loader));
    BTE_TRY(read_next(&r, &loader, node));
    return read_next(&r, &loader, NULL);
}
