/* The types of wall, and what each does. */

#include "base/memory.h"
#include "solver/case/readers.h"

static const struct wall_type {
    const char *name;
    const char *needed[3], *optional[3]; /* keys */
    bool is_sink, heats;
    double specularity; /* by default */
} types[] = {
    {"isothermal", .needed = {"temperature"}, .is_sink = true},
    {"convective", .needed = {"temperature", "coefficient"}, .is_sink = true},
    {"diffuse", .optional = {"specularity"}},
    {"specular", .specularity = 1},
    {"flux", .optional = {"heat_flux", "power"}, .heats = true},
    {"periodic", .needed = {"partner"}, .optional = {"temperature_jump"}, .specularity = 1},
};

static int read_type(const struct bte_yaml_node *node, const struct wall_type **type, struct bte_error *err)
{
    const char *names[BTE_COUNT(types) + 1] = {NULL};
    for (int t = 0; t < BTE_COUNT(types); t++)
        names[t] = types[t].name;
    const struct bte_yaml_node *given;
    int index = 0;
    BTE_TRY(bte_expect_map(node,
                           BTE_NAMES("type", "temperature", "coefficient", "heat_flux", "power",
                                     "specularity", "partner", "temperature_jump"),
                           err));
    BTE_TRY(bte_require(node, "type", &given, err));
    BTE_TRY(bte_read_choice(given, names, &index, err));
    *type = &types[index];
    for (const struct bte_yaml_node *child = node->children; child < node->children + node->n_children;
         child++)
        if (child != given && bte_find_name((*type)->needed, child->key) < 0 &&
            bte_find_name((*type)->optional, child->key) < 0)
            return BTE_REJECT(err, child->place, "a wall of type %s takes no '%s'", given->text, child->key);
    for (const char *const *key = (*type)->needed; *key; key++)
        BTE_TRY(bte_require(node, *key, &given, err));
    return BTE_OK;
}

static int read_wall(struct bte_case *spec, const struct bte_yaml_node *node, struct bte_error *err)
{
    const struct wall_type *type;
    const struct bte_yaml_node *specularity = bte_yaml_get(node, "specularity"),
                               *jump = bte_yaml_get(node, "temperature_jump");
    BTE_TRY(read_type(node, &type, err));

    struct bte_wall *wall = &spec->walls[spec->n_walls++];
    *wall = (struct bte_wall){bte_name_of(node),
                              type->name,
                              type->is_sink,
                              .specularity = type->specularity,
                              .specularity_place = specularity ? specularity->place : BTE_NOWHERE,
                              .has_jump = jump != NULL};
    BTE_TRY(bte_read_word(bte_yaml_get(node, "partner"), &wall->partner, err));
    BTE_TRY(bte_read_number(jump, BTE_ANY, &wall->jump, err));
    BTE_TRY(bte_read_number(specularity, BTE_FRACTION, &wall->specularity, err));
    BTE_TRY(bte_read_as_resistance(bte_yaml_get(node, "coefficient"), &wall->resistance, err));
    return type->heats ? bte_read_heating(node, "heat_flux", spec->file, &wall->value, &wall->power, err)
                       : bte_read_formula(bte_yaml_get(node, "temperature"), spec->file, &wall->value, err);
}

int bte_read_walls(struct bte_case *spec, const struct bte_yaml_node *root, struct bte_error *err)
{
    const struct bte_yaml_node *listed = bte_yaml_get(root, "boundaries"),
                               *fallback = bte_yaml_get(root, "default_boundary"),
                               *mean = bte_yaml_get(root, "mean_temperature");
    spec->boundaries_place = (listed ? listed : root)->place;
    BTE_TRY(bte_expect_map(listed, NULL, err));
    const int n_listed = listed ? listed->n_children : 0;
    BTE_ALLOCATE(spec->walls, n_listed + 1, err);
    for (int w = 0; w < n_listed; w++)
        BTE_TRY(read_wall(spec, &listed->children[w], err));
    spec->has_default_wall = fallback != NULL;
    if (fallback)
        BTE_TRY(read_wall(spec, fallback, err));
    if (fallback && spec->walls[n_listed].partner.text)
        return BTE_REJECT(err, fallback->place,
                          "default_boundary cannot be periodic; list each pair under 'boundaries'");

    spec->mean_temperature = 300;
    spec->mean_place = mean ? mean->place : BTE_NOWHERE;
    return bte_read_number(mean, BTE_ANY, &spec->mean_temperature, err);
}
