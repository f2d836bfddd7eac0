/* Turns YAML into a document's nodes, within limits that keep that quick. */
#ifndef BTE_SOLVER_CASE_YAML_PARSE_H
#define BTE_SOLVER_CASE_YAML_PARSE_H

#include <stddef.h>

#include "solver/case/yaml/node.h"

enum { BTE_MAX_NESTING = 32 };

/* Fills a node whose key and place are set. If that place has no line, neither have its children's. */
int bte_read_yaml(const char *text, size_t size, struct bte_yaml_node *node, struct bte_error *err);

#endif
