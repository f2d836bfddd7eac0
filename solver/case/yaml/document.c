#include "solver/case/yaml/document.h"

#include <jansson.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "solver/case/yaml/parse.h"

static int add_origin(struct bte_document *document, const char *prefix, const char *text,
                      struct bte_place *place, struct bte_error *err)
{
    BTE_APPEND(document->origins, document->n_origins, NULL, err);
    BTE_TRY(bte_format(&document->origins[document->n_origins - 1], err, "%s%s", prefix, text));
    *place = (struct bte_place){document->origins[document->n_origins - 1], 0};
    return BTE_OK;
}

static int start(struct bte_document *document, const char *name, struct bte_error *err)
{
    *document = (struct bte_document){.root.kind = BTE_MAP};
    BTE_TRY(add_origin(document, "", name, &document->root.place, err));
    document->root.place.line = 1;
    return bte_format(&document->root.key, err, "the case");
}

int bte_document_load(struct bte_document *document, const char *path, struct bte_error *err)
{
    BTE_SCOPED_TEXT file = {0};
    BTE_TRY(start(document, path, err));
    BTE_TRY(bte_text_open(&file, path, BTE_SETTINGS_FILE, BTE_NOWHERE, err));
    return bte_read_yaml(file.cursor, file.end - file.cursor, &document->root, err);
}

int bte_document_parse(struct bte_document *document, const char *name, const char *text, size_t size,
                       struct bte_error *err)
{
    BTE_SCOPED_TEXT file = {0};
    BTE_TRY(start(document, name, err));
    BTE_TRY(bte_text_copy(&file, name, text, size, BTE_SETTINGS_FILE, err));
    return bte_read_yaml(file.cursor, file.end - file.cursor, &document->root, err);
}

/* A copy gets only the origins that nodes still point to, or a long series of settings would pile them up. */
struct copy {
    struct bte_document *to;
    const struct bte_document *from;
    const char **origins; /* [origin of `from`] its copy, or NULL until a node needs it */
};

static int move_place(const struct copy *copy, struct bte_place *place, struct bte_error *err)
{
    int o = 0;
    while (o < copy->from->n_origins && place->file != copy->from->origins[o])
        o++;
    if (o == copy->from->n_origins)
        return BTE_OK;
    struct bte_place origin = {copy->origins[o], 0};
    if (!origin.file)
        BTE_TRY(add_origin(copy->to, "", place->file, &origin, err));
    place->file = copy->origins[o] = origin.file;
    return BTE_OK;
}

/* Fills a node whose key is set. */
static int copy_node(const struct copy *copy, const struct bte_yaml_node *original,
                     struct bte_yaml_node *node, struct bte_error *err)
{
    node->kind = original->kind;
    node->place = original->place;
    BTE_TRY(move_place(copy, &node->place, err));
    for (int c = 0; c < original->n_children; c++) {
        struct bte_yaml_node *child;
        BTE_TRY(bte_yaml_add(node, original->children[c].key, BTE_NOWHERE, &child, err));
        BTE_TRY(copy_node(copy, &original->children[c], child, err));
    }
    return original->text ? bte_format(&node->text, err, "%s", original->text) : BTE_OK;
}

int bte_document_copy(struct bte_document *to, const struct bte_document *from, struct bte_error *err)
{
    BTE_SCOPED const char **origins = NULL;
    BTE_TRY(start(to, from->origins[0], err));
    BTE_ALLOCATE(origins, from->n_origins, err);
    origins[0] = to->origins[0];
    return copy_node(&(struct copy){to, from, origins}, &from->root, &to->root, err);
}

void bte_document_free(struct bte_document *document)
{
    bte_yaml_free(&document->root);
    for (int o = 0; o < document->n_origins; o++)
        free(document->origins[o]);
    free(document->origins);
}

/* Finds the child that a step of a path names, adding it to a map that lacks it. */
static int descend(struct bte_yaml_node *parent, const char *step, struct bte_place place,
                   struct bte_yaml_node **child, struct bte_error *err)
{
    if (parent->kind == BTE_SCALAR)
        return BTE_REJECT(err, place, "'%s' is a single value, so it has no '%s'", parent->key, step);
    if (parent->kind == BTE_MAP) {
        *child = (struct bte_yaml_node *)bte_yaml_get(parent, step);
        return *child ? BTE_OK : bte_yaml_add(parent, step, place, child, err);
    }
    double index;
    if (!bte_parse_number(step, &index) || index < 0 || index >= parent->n_children || index != (int)index)
        return BTE_REJECT(err, place, "'%s' has %d items, numbered from 0; '%s' is not one", parent->key,
                          parent->n_children, step);
    *child = &parent->children[(int)index];
    return BTE_OK;
}

/* Keys go into the results' JSON. libyaml checks those that it reads, but a setting's path bypasses it. */
static bool is_utf8(const char *text)
{
    json_t *string = json_string(text);
    const bool valid = string != NULL;
    json_decref(string);
    return valid;
}

int bte_document_set(struct bte_document *document, const char *setting, struct bte_error *err)
{
    struct bte_place place;
    BTE_TRY(add_origin(document, "--set ", setting, &place, err));
    const char *value = strchr(setting, '=');
    if (!value || value == setting)
        return BTE_REJECT(err, place, "expected key.path=value");
    BTE_SCOPED char *path = NULL;
    BTE_TRY(bte_format(&path, err, "%.*s", (int)(value++ - setting), setting));
    if (!is_utf8(path))
        return BTE_REJECT(err, place, "the key is not in UTF-8");

    struct bte_yaml_node *parent = &document->root, *node = parent;
    int depth = 0;
    for (char *rest = path; rest;) {
        if (++depth > BTE_MAX_NESTING)
            return BTE_REJECT(err, place, "more than %d levels", BTE_MAX_NESTING);
        parent = node;
        BTE_TRY(descend(parent, bte_trim(strsep(&rest, ".")), place, &node, err));
    }
    if (*value == '\0') {
        if (node->place.file == place.file) /* it was made just now */
            return BTE_REJECT(err, place, "there is no '%s' to remove", node->key);
        bte_yaml_free(node);
        memmove(node, node + 1, (--parent->n_children - (node - parent->children)) * sizeof *node);
        return BTE_OK;
    }
    struct bte_yaml_node old = *node;
    *node = (struct bte_yaml_node){.kind = BTE_MAP, .place = place, .key = old.key};
    old.key = NULL;
    bte_yaml_free(&old);
    return bte_read_yaml(value, strlen(value), node, err);
}
