#include <string.h>

#include "base/memory.h"
#include "solver/case/readers.h"

static int read_probe(const struct bte_yaml_node *node, const char *case_file, struct bte_probe *probe,
                      struct bte_error *err)
{
    probe->name = bte_name_of(node);
    if (node->kind != BTE_MAP)
        return bte_read_axes(node, BTE_ANY, probe->position, &probe->n_axes, err);
    const struct bte_yaml_node *boundaries, *weight = bte_yaml_get(node, "weight");
    BTE_TRY(bte_expect_map(node, BTE_NAMES("boundary", "weight"), err));
    BTE_TRY(bte_require(node, "boundary", &boundaries, err));
    BTE_TRY(bte_read_words(boundaries, &probe->boundaries, err));
    BTE_TRY(bte_read_formula(weight, case_file, &probe->weight, err));
    if (weight && bte_formula_varies_in_time(probe->weight))
        return BTE_REJECT(err, weight->place, "a probe's weight cannot depend on t");
    return BTE_OK;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static int check_columns(const struct bte_case *spec, struct bte_error *err)
{
    BTE_SCOPED const char **names = NULL;
    BTE_ALLOCATE(names, spec->n_probes, err);
    for (int p = 0; p < spec->n_probes; p++)
        names[p] = spec->probes[p].name.text;
    qsort(names, spec->n_probes, sizeof *names, compare_names);
    for (const struct bte_probe *probe = spec->probes; probe < spec->probes + spec->n_probes; probe++) {
        const char *name = probe->name.text, *suffix = strrchr(name, '_');
        bool clashes = strcmp(name, "time") == 0;
        if (suffix && strcmp(suffix, "_energy") == 0) {
            BTE_SCOPED char *stem = NULL;
            BTE_TRY(bte_format(&stem, err, "%.*s", (int)(suffix - name), name));
            clashes = bsearch(&stem, names, spec->n_probes, sizeof *names, compare_names);
        }
        if (clashes)
            return BTE_REJECT(err, probe->name.place,
                              "probes.csv has a column '%s' already; rename this probe", name);
    }
    return BTE_OK;
}

int bte_read_probes(struct bte_case *spec, const struct bte_yaml_node *root, struct bte_error *err)
{
    const struct bte_yaml_node *map = bte_yaml_get(root, "probes");
    BTE_TRY(bte_expect_map(map, NULL, err));
    const int count = map ? map->n_children : 0;
    BTE_ALLOCATE(spec->probes, count, err);
    for (int p = 0; p < count; p++)
        BTE_TRY(read_probe(&map->children[p], spec->file, &spec->probes[spec->n_probes++], err));
    return bte_yaml_get(root, "time") ? check_columns(spec, err) : BTE_OK;
}
