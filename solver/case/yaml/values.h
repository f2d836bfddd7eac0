/* Typed values from a document's nodes. A NULL node leaves the value at its default. */
#ifndef BTE_SOLVER_CASE_YAML_VALUES_H
#define BTE_SOLVER_CASE_YAML_VALUES_H

#include "base/words.h"
#include "solver/case/yaml/node.h"

/* The key under which a node stands, as a word. */
static inline struct bte_word bte_name_of(const struct bte_yaml_node *node)
{
    return (struct bte_word){node->key, "key", node->place};
}

/* Checks that the node is a map with no other keys; with `keys` NULL, any key will do. */
int bte_expect_map(const struct bte_yaml_node *node, const char *const keys[], struct bte_error *err);
int bte_require(const struct bte_yaml_node *map, const char *key, const struct bte_yaml_node **child,
                struct bte_error *err);

/* Finds the one key of `keys` that the map has. */
int bte_require_one(const struct bte_yaml_node *map, const char *const keys[],
                    const struct bte_yaml_node **child, struct bte_error *err);

/* A single value counts as a list of one. */
int bte_n_items(const struct bte_yaml_node *node);
const struct bte_yaml_node *bte_item(const struct bte_yaml_node *node, int index);

int bte_read_word(const struct bte_yaml_node *node, struct bte_word *word, struct bte_error *err);
int bte_read_words(const struct bte_yaml_node *node, struct bte_words *words, struct bte_error *err);
int bte_read_number(const struct bte_yaml_node *node, enum bte_range range, double *value,
                    struct bte_error *err);
int bte_read_integer(const struct bte_yaml_node *node, int least, int most, int *value,
                     struct bte_error *err);
int bte_read_flag(const struct bte_yaml_node *node, bool *value, struct bte_error *err);
int bte_read_choice(const struct bte_yaml_node *node, const char *const choices[], int *index,
                    struct bte_error *err);

/* One to three numbers. */
int bte_read_axes(const struct bte_yaml_node *node, enum bte_range range, double values[3], int *n_axes,
                  struct bte_error *err);

/* A path relative to the case file's folder, from a node that is not NULL. The caller frees it. It stamps the
 * node. */
int bte_read_path(const struct bte_yaml_node *node, const char *case_file, char **path,
                  struct bte_error *err);

#endif
