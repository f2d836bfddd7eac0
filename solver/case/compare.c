/* Compares two cases as they were written, and the files that they name. */
#include <string.h>

#include "solver/case/readers.h"

static const struct bte_yaml_node *next_kept(const struct bte_yaml_node *parent, int *index,
                                             const char *const ignored[])
{
    while (*index < parent->n_children) {
        const struct bte_yaml_node *child = &parent->children[(*index)++];
        if (bte_find_name(ignored, child->key) < 0)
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
        return strcmp(a->text, b->text) == 0 && a->stamp == b->stamp;
    for (int i = 0, j = 0;;) {
        const struct bte_yaml_node *left = next_kept(a, &i, ignored), *right = next_kept(b, &j, ignored);
        if (!left || !right)
            return left == right;
        if (!are_alike(left, right, BTE_NAMES(NULL)))
            return false;
    }
}

static const struct bte_yaml_node *find_wall(const struct bte_case *spec, int wall)
{
    const struct bte_yaml_node *root = &spec->document->root;
    return wall < bte_n_listed_walls(spec) ? &bte_yaml_get(root, "boundaries")->children[wall]
                                           : bte_yaml_get(root, "default_boundary");
}

bool bte_have_same_mesh(const struct bte_case *spec, const struct bte_case *other)
{
    const struct bte_yaml_node *a = bte_yaml_get(&spec->document->root, "mesh"),
                               *b = bte_yaml_get(&other->document->root, "mesh");
    return a && b ? are_alike(a, b, BTE_NAMES(NULL)) : a == b;
}

bool bte_differ_only_in_loads(const struct bte_case *spec, const struct bte_case *other)
{
    bool alike = spec->n_walls == other->n_walls && spec->has_default_wall == other->has_default_wall &&
                 are_alike(&spec->document->root, &other->document->root,
                           BTE_NAMES("sources", "boundaries", "default_boundary"));
    for (int w = 0; alike && w < spec->n_walls; w++)
        alike = are_alike(find_wall(spec, w), find_wall(other, w),
                          BTE_NAMES("temperature", "heat_flux", "power"));
    return alike;
}
