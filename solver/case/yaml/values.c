#include "solver/case/yaml/values.h"

#include <ctype.h>
#include <string.h>

#include "base/folder.h"
#include "base/memory.h"

static bool is_blank(const struct bte_yaml_node *node)
{
    return node->kind == BTE_SCALAR && node->text[0] == '\0';
}

int bte_expect_map(const struct bte_yaml_node *node, const char *const keys[], struct bte_error *err)
{
    if (!node || is_blank(node))
        return BTE_OK;
    if (node->kind != BTE_MAP)
        return BTE_REJECT(err, node->place,
                          "%s must be a set of 'key: value' pairs, with a space after each colon", node->key);
    for (int c = 0; keys && c < node->n_children; c++) {
        const struct bte_yaml_node *child = &node->children[c];
        if (bte_find_name(keys, child->key) >= 0)
            continue;
        if (is_blank(child) && isdigit((unsigned char)child->key[0]))
            return BTE_REJECT(err, child->place,
                              "a stray '%s' follows a comma; write numbers with a decimal point", child->key);
        return bte_reject_unknown(bte_name_of(child), keys, err);
    }
    return BTE_OK;
}

int bte_require(const struct bte_yaml_node *map, const char *key, const struct bte_yaml_node **child,
                struct bte_error *err)
{
    *child = bte_yaml_get(map, key);
    return *child ? BTE_OK : BTE_REJECT(err, map->place, "%s needs '%s'", map->key, key);
}

int bte_require_one(const struct bte_yaml_node *map, const char *const keys[],
                    const struct bte_yaml_node **child, struct bte_error *err)
{
    int n_found = 0;
    for (int k = 0; keys[k]; k++)
        if (bte_yaml_get(map, keys[k])) {
            *child = bte_yaml_get(map, keys[k]);
            n_found++;
        }
    if (n_found == 1)
        return BTE_OK;
    char choices[200];
    bte_list_names(keys, choices, sizeof choices);
    return BTE_REJECT(err, map->place, "%s needs exactly one of: %s", map->key, choices);
}

int bte_n_items(const struct bte_yaml_node *node)
{
    if (!node || is_blank(node))
        return 0;
    return node->kind == BTE_LIST ? node->n_children : 1;
}

const struct bte_yaml_node *bte_item(const struct bte_yaml_node *node, int index)
{
    return node->kind == BTE_LIST ? &node->children[index] : node;
}

int bte_read_word(const struct bte_yaml_node *node, struct bte_word *word, struct bte_error *err)
{
    *word = node ? (struct bte_word){node->text, node->key, node->place} : (struct bte_word){0};
    if (node && (node->kind != BTE_SCALAR || is_blank(node)))
        return BTE_REJECT(err, node->place, "%s needs a single value", node->key);
    return BTE_OK;
}

int bte_read_words(const struct bte_yaml_node *node, struct bte_words *words, struct bte_error *err)
{
    BTE_ALLOCATE(words->items, bte_n_items(node), err);
    for (; words->count < bte_n_items(node); words->count++)
        BTE_TRY(bte_read_word(bte_item(node, words->count), &words->items[words->count], err));
    return BTE_OK;
}

int bte_read_number(const struct bte_yaml_node *node, enum bte_range range, double *value,
                    struct bte_error *err)
{
    struct bte_word word;
    BTE_TRY(bte_read_word(node, &word, err));
    return bte_to_number(word, range, value, err);
}

int bte_read_integer(const struct bte_yaml_node *node, int least, int most, int *value, struct bte_error *err)
{
    struct bte_word word;
    BTE_TRY(bte_read_word(node, &word, err));
    return bte_to_integer(word, least, most, value, err);
}

int bte_read_flag(const struct bte_yaml_node *node, bool *value, struct bte_error *err)
{
    int index = *value;
    BTE_TRY(bte_read_choice(
        node,
        BTE_NAMES("false", "true", "no", "yes", "False", "True", "FALSE", "TRUE", "No", "Yes", "off", "on"),
        &index, err));
    *value = index % 2;
    return BTE_OK;
}

int bte_read_choice(const struct bte_yaml_node *node, const char *const choices[], int *index,
                    struct bte_error *err)
{
    struct bte_word word;
    BTE_TRY(bte_read_word(node, &word, err));
    return bte_to_choice(word, choices, index, err);
}

int bte_read_axes(const struct bte_yaml_node *node, enum bte_range range, double values[3], int *n_axes,
                  struct bte_error *err)
{
    if (!node)
        return BTE_OK;
    if (node->kind == BTE_MAP)
        return BTE_REJECT(err, node->place, "%s must be a list, as in [x, y, z]", node->key);
    *n_axes = bte_n_items(node);
    if (*n_axes < 1 || *n_axes > 3)
        return BTE_REJECT(err, node->place, "%s needs one to three numbers, not %d", node->key, *n_axes);
    for (int k = 0; k < *n_axes; k++)
        BTE_TRY(bte_read_number(bte_item(node, k), range, &values[k], err));
    return BTE_OK;
}

int bte_read_path(const struct bte_yaml_node *node, const char *case_file, char **path, struct bte_error *err)
{
    struct bte_word name;
    BTE_TRY(bte_read_word(node, &name, err));
    const char *slash = strrchr(case_file, '/');
    const int folder_length = slash && node->text[0] != '/' ? (int)(slash + 1 - case_file) : 0;
    BTE_TRY(bte_format(path, err, "%.*s%s", folder_length, case_file, name.text));
    ((struct bte_yaml_node *)node)->stamp = bte_stamp_file(*path);
    return BTE_OK;
}
