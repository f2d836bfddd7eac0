/* A node of a YAML tree, which knows where it was written. */
#ifndef BTE_SOLVER_CASE_YAML_NODE_H
#define BTE_SOLVER_CASE_YAML_NODE_H

#include "base/error.h"

enum bte_yaml_kind { BTE_SCALAR, BTE_LIST, BTE_MAP };

struct bte_yaml_node {
    enum bte_yaml_kind kind;
    struct bte_place place;
    char *key;           /* in its map; an item of a list has the list's */
    char *text;          /* of a scalar */
    unsigned long stamp; /* of the file that it names, as that was when the path was read */
    int n_children;
    struct bte_yaml_node *children;
};

/* NULL if `map` is NULL or lacks the key. */
const struct bte_yaml_node *bte_yaml_get(const struct bte_yaml_node *map, const char *key);

/* Appends an empty map, which may move the parent's other children. Copies `key`. */
int bte_yaml_add(struct bte_yaml_node *parent, const char *key, struct bte_place place,
                 struct bte_yaml_node **child, struct bte_error *err);

/* Frees what a node holds. */
void bte_yaml_free(struct bte_yaml_node *node);

#endif
