#include "solver/case/yaml/node.h"

#include <string.h>

#include "base/memory.h"

void bte_yaml_free(struct bte_yaml_node *node)
{
    for (int c = 0; c < node->n_children; c++)
        bte_yaml_free(&node->children[c]);
    free(node->children);
    free(node->key);
    free(node->text);
}

const struct bte_yaml_node *bte_yaml_get(const struct bte_yaml_node *map, const char *key)
{
    for (int c = 0; map && map->kind == BTE_MAP && c < map->n_children; c++)
        if (strcmp(map->children[c].key, key) == 0)
            return &map->children[c];
    return NULL;
}

int bte_yaml_add(struct bte_yaml_node *parent, const char *key, struct bte_place place,
                 struct bte_yaml_node **child, struct bte_error *err)
{
    BTE_APPEND(parent->children, parent->n_children,
               ((struct bte_yaml_node){.kind = BTE_MAP, .place = place}), err);
    *child = &parent->children[parent->n_children - 1];
    return bte_format(&(*child)->key, err, "%s", key);
}
