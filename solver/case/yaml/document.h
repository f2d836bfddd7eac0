/* A YAML file as a tree whose nodes know where they were written. */
#ifndef BTE_SOLVER_DOCUMENT_H
#define BTE_SOLVER_DOCUMENT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum bte_node_kind { BTE_SCALAR, BTE_LIST, BTE_MAP };

struct bte_node {
    enum bte_node_kind kind;
    struct bte_place place;
    char *key;  /* in its map; an item of a list has the list's */
    char *text; /* of a scalar */
    int n_children;
    struct bte_node *children;
};

struct bte_document {
    struct bte_node root;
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
const struct bte_node *bte_node_get(const struct bte_node *map, const char *key);

/* Appends an empty map, which may move the parent's other children. Copies `key`. */
int bte_node_add(struct bte_node *parent, const char *key, struct bte_place place, struct bte_node **child,
                 struct bte_error *err);

/* Frees what a node holds. */
void bte_node_free(struct bte_node *node);

#endif
