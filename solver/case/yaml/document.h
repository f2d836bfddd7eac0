/* A YAML file as a tree, with the settings that override it. */
#ifndef BTE_SOLVER_CASE_YAML_DOCUMENT_H
#define BTE_SOLVER_CASE_YAML_DOCUMENT_H

#include <stddef.h>

#include "solver/case/yaml/node.h"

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

#endif
