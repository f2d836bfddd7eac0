/* Typed values from a document's nodes. A NULL node leaves the value at its default. */
#ifndef BTE_SOLVER_CASE_YAML_VALUES_H
#define BTE_SOLVER_CASE_YAML_VALUES_H

#include "solver/case/yaml/document.h"

/* A NULL-terminated list of names. */
#define BTE_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

enum bte_range { BTE_ANY, BTE_POSITIVE, BTE_FRACTION };

/* Rejects a name that is not among `known`, suggesting the nearest or else listing them. */
int bte_reject_unknown(struct bte_place place, const char *what, const char *name, const char *const known[],
                       struct bte_error *err);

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

int bte_read_text(const struct bte_yaml_node *node, const char **text, struct bte_error *err);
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

/* A path relative to the folder of `document`'s file. The caller frees it. */
int bte_read_path(const struct bte_yaml_node *node, const struct bte_document *document, char **path,
                  struct bte_error *err);

#endif
