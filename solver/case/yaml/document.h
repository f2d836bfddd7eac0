/* A YAML file as a tree whose nodes know where they were written. */
#ifndef BTE_SOLVER_CASE_YAML_DOCUMENT_H
#define BTE_SOLVER_CASE_YAML_DOCUMENT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum bte_yaml_kind { BTE_SCALAR, BTE_LIST, BTE_MAP };

struct bte_yaml_node {
    enum bte_yaml_kind kind;
    struct bte_place place;
    char *key;  /* in its map; an item of a list has the list's */
    char *text; /* of a scalar */
    int n_children;
    struct bte_yaml_node *children;
};

struct bte_document {
    struct bte_yaml_node root;
    int n_origins;
    char **origins; /* the file's path and each setting, which places point to */
};

/* Free the document also after a failure. Text in memory is read as if it were in a file of that name. */
int bte_document_load(struct bte_document *document, const char *path, struct bte_error *err);
int bte_document_parse(struct bte_document *document, const char *name, const char *text, size_t size,
                       struct bte_error *err);
int bte_document_copy(struct bte_document *to, const struct bte_document *from, struct bte_error *err);
void bte_document_free(struct bte_document *document);

/* Applies "key.path=value". The value is YAML, and an empty one removes the key. A number in the path
 * picks an item of a list, from 0. */
int bte_document_set(struct bte_document *document, const char *setting, struct bte_error *err);

/* NULL if `map` is NULL or lacks the key. */
const struct bte_yaml_node *bte_yaml_get(const struct bte_yaml_node *map, const char *key);

/* Appends an empty map, which may move the parent's other children. Copies `key`. */
int bte_yaml_add(struct bte_yaml_node *parent, const char *key, struct bte_place place,
                 struct bte_yaml_node **child, struct bte_error *err);

/* Frees what a node holds. */
void bte_yaml_free(struct bte_yaml_node *node);

#endif
