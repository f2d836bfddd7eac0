#include "solver/case/yaml/values.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { MAX_COMPARED = 64 };

/* Letters to insert, remove, change or swap, whatever their case. */
static int edit_distance(const char *a, const char *b)
{
    const int n = (int)strnlen(a, MAX_COMPARED), m = (int)strnlen(b, MAX_COMPARED);
    int cost[MAX_COMPARED + 1][MAX_COMPARED + 1] = {{0}};
    for (int i = 0; i <= n; i++)
        for (int j = 0; j <= m; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const int change = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = BTE_MIN(cost[i - 1][j - 1] + change, BTE_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = BTE_MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[n][m];
}

static void join_names(const char *const names[], char *text, size_t size)
{
    text[0] = '\0';
    for (int n = 0; names[n]; n++) {
        const size_t used = strlen(text);
        snprintf(text + used, size - used, "%s%s", n > 0 ? ", " : "", names[n]);
    }
}

int bte_reject_unknown(struct bte_place place, const char *what, const char *name, const char *const known[],
                       struct bte_error *err)
{
    const char *nearest = NULL;
    int best = (int)strnlen(name, MAX_COMPARED) / 3 + 1;
    for (int k = 0; known[k]; k++)
        if (edit_distance(name, known[k]) < best) {
            best = edit_distance(name, known[k]);
            nearest = known[k];
        }
    if (nearest)
        return BTE_REJECT(err, place, "unknown %s '%.100s'; did you mean '%s'?", what, name, nearest);
    char choices[400];
    join_names(known, choices, sizeof choices);
    return BTE_REJECT(err, place, "unknown %s '%.100s'; the choices are: %s", what, name, choices);
}

static int find_name(const char *const names[], const char *name)
{
    for (int n = 0; names[n]; n++)
        if (strcmp(names[n], name) == 0)
            return n;
    return -1;
}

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
        if (find_name(keys, child->key) >= 0)
            continue;
        if (is_blank(child) && isdigit((unsigned char)child->key[0]))
            return BTE_REJECT(err, child->place,
                              "a stray '%s' follows a comma; write numbers with a decimal point", child->key);
        return bte_reject_unknown(child->place, "key", child->key, keys, err);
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
    join_names(keys, choices, sizeof choices);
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

int bte_read_text(const struct bte_yaml_node *node, const char **text, struct bte_error *err)
{
    if (!node)
        return BTE_OK;
    if (node->kind != BTE_SCALAR || is_blank(node))
        return BTE_REJECT(err, node->place, "%s needs a single value", node->key);
    *text = node->text;
    return BTE_OK;
}

int bte_read_number(const struct bte_yaml_node *node, enum bte_range range, double *value,
                    struct bte_error *err)
{
    const char *text = NULL;
    BTE_TRY(bte_read_text(node, &text, err));
    if (!text)
        return BTE_OK;
    if (!bte_parse_number(text, value))
        return BTE_REJECT(err, node->place, "%s must be a number in SI units, such as 1.5e-9, not '%.100s'",
                          node->key, text);
    if (range == BTE_POSITIVE && *value <= 0)
        return BTE_REJECT(err, node->place, "%s must be positive, not %s", node->key, text);
    if (range == BTE_FRACTION && (*value < 0 || *value > 1))
        return BTE_REJECT(err, node->place, "%s must be from 0 to 1, not %s", node->key, text);
    return BTE_OK;
}

int bte_read_integer(const struct bte_yaml_node *node, int least, int most, int *value, struct bte_error *err)
{
    const char *text = NULL;
    BTE_TRY(bte_read_text(node, &text, err));
    if (!text)
        return BTE_OK;
    double number;
    if (!bte_parse_number(text, &number) || number != floor(number) || number < least || number > most)
        return BTE_REJECT(err, node->place, "%s must be a whole number from %d to %d, not '%.100s'",
                          node->key, least, most, text);
    *value = (int)number;
    return BTE_OK;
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
    const char *text = NULL;
    BTE_TRY(bte_read_text(node, &text, err));
    if (!text)
        return BTE_OK;
    *index = find_name(choices, text);
    return *index >= 0 ? BTE_OK : bte_reject_unknown(node->place, node->key, text, choices, err);
}

int bte_read_axes(const struct bte_yaml_node *node, enum bte_range range, double values[3], int *n_axes,
                  struct bte_error *err)
{
    if (!node)
        return BTE_OK;
    *n_axes = bte_n_items(node);
    if (*n_axes < 1 || *n_axes > 3)
        return BTE_REJECT(err, node->place, "%s needs one to three numbers, not %d", node->key, *n_axes);
    for (int k = 0; k < *n_axes; k++)
        BTE_TRY(bte_read_number(bte_item(node, k), range, &values[k], err));
    return BTE_OK;
}

int bte_read_path(const struct bte_yaml_node *node, const struct bte_document *document, char **path,
                  struct bte_error *err)
{
    const char *name = "", *case_path = document->origins[0], *slash = strrchr(case_path, '/');
    BTE_TRY(bte_read_text(node, &name, err));
    const int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - case_path) : 0;
    return bte_format(path, err, "%.*s%s", folder_length, case_path, name);
}
