/* A case as summaries and checkpoints hold it. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "solver/case/readers.h"

/* A name such as 007, 1e3 or true stays as it is spelt. A group's plain number is still a number. */
static bool is_name(const struct bte_yaml_node *node)
{
    char plain[32];
    snprintf(plain, sizeof plain, "%ld", strtol(node->text, NULL, 10));
    return strcmp(node->text, plain) != 0 &&
           bte_find_name(BTE_NAMES("region", "regions", "boundary", "partner", "between", "column"),
                         node->key) >= 0;
}

static json_t *node_json(const struct bte_yaml_node *node)
{
    double number;
    if (node->kind == BTE_SCALAR && is_name(node))
        return json_string(node->text);
    if (node->kind == BTE_SCALAR && bte_parse_number(node->text, &number))
        return number == floor(number) && fabs(number) < 1e9 ? json_integer((json_int_t)number)
                                                             : json_real(number);
    if (node->kind == BTE_SCALAR && (strcmp(node->text, "true") == 0 || strcmp(node->text, "false") == 0))
        return json_boolean(strcmp(node->text, "true") == 0);
    if (node->kind == BTE_SCALAR)
        return json_string(node->text);
    json_t *json = node->kind == BTE_LIST ? json_array() : json_object();
    for (const struct bte_yaml_node *child = node->children; child < node->children + node->n_children;
         child++)
        if (node->kind == BTE_LIST)
            json_array_append_new(json, node_json(child));
        else
            json_object_set_new(json, child->key, node_json(child));
    return json;
}

json_t *bte_case_json(const struct bte_case *spec, bool uses_mean_temperature)
{
    const struct bte_settings *settings = &spec->settings;
    json_t *json = node_json(&spec->document->root);
    json_object_set_new(json, "angles",
                        spec->chooses_angles ? json_string("auto")
                                             : json_pack("{si si}", "polar", spec->quadrature.n_polar,
                                                         "azimuthal", spec->quadrature.n_azimuthal));
    json_object_set_new(
        json, "solver",
        json_pack("{ss si ss ss sf sf si si}", "equation", bte_equation_names[settings->equation], "order",
                  settings->order, "linear", bte_linear_solver_names[settings->linear], "iteration",
                  bte_iteration_names[settings->iteration], "tolerance", settings->tolerance, "accuracy",
                  settings->accuracy, "max_sweeps", settings->max_sweeps, "restart", settings->restart));
    json_object_set_new(json, "output",
                        json_pack("{sb so*}", "band_temperatures", spec->band_temperatures, "interval",
                                  bte_is_transient(spec) ? json_real(spec->time.frame_interval) : NULL));
    if (spec->start.folder && !bte_is_transient(spec))
        json_object_set_new(json_object_get(json, "solver"), "start", json_string(spec->start.name.text));
    if (uses_mean_temperature)
        json_object_set_new(json, "mean_temperature", json_real(spec->mean_temperature));
    return json;
}
