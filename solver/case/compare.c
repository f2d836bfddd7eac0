/* Changes what drives a case, and leaves the rest where the model points to it. */
#include <string.h>

#include "base/memory.h"
#include "solver/case/case.h"
#include "solver/case/yaml/values.h"

static const struct bte_yaml_node *next_kept(const struct bte_yaml_node *parent, int *index,
                                             const char *const ignored[])
{
    while (*index < parent->n_children) {
        const struct bte_yaml_node *child = &parent->children[(*index)++];
        int name = 0;
        while (ignored[name] && strcmp(ignored[name], child->key) != 0)
            name++;
        if (!ignored[name])
            return child;
    }
    return NULL;
}

/* But for the children with the keys in `ignored`. */
static bool are_alike(const struct bte_yaml_node *a, const struct bte_yaml_node *b,
                      const char *const ignored[])
{
    if (a->kind != b->kind || strcmp(a->key, b->key) != 0)
        return false;
    if (a->kind == BTE_SCALAR)
        return strcmp(a->text, b->text) == 0;
    for (int i = 0, j = 0;;) {
        const struct bte_yaml_node *left = next_kept(a, &i, ignored), *right = next_kept(b, &j, ignored);
        if (!left || !right)
            return left == right;
        if (!are_alike(left, right, BTE_NAMES(NULL)))
            return false;
    }
}

bool bte_differ_only_in_drive(const struct bte_case *spec, const struct bte_case *other)
{
    bool alike = spec->n_walls == other->n_walls && spec->has_default_wall == other->has_default_wall &&
                 are_alike(&spec->document.root, &other->document.root,
                           BTE_NAMES("sources", "boundaries", "default_boundary"));
    for (int w = 0; alike && w < spec->n_walls; w++)
        alike = are_alike(spec->walls[w].node, other->walls[w].node, BTE_NAMES("temperature", "heat_flux"));
    return alike;
}

void bte_swap_drives(struct bte_case *spec, struct bte_case *other)
{
    BTE_SWAP(spec->document, other->document);
    BTE_SWAP(spec->sources, other->sources);
    BTE_SWAP(spec->n_sources, other->n_sources);
    for (int w = 0; w < spec->n_walls; w++)
        BTE_SWAP(spec->walls[w].value, other->walls[w].value);
}

void bte_retire_drive(struct bte_case *spec, struct bte_case *other)
{
    if (spec->first_document.n_origins == 0)
        BTE_SWAP(spec->first_document, other->document);
    bte_case_free(other);
}
