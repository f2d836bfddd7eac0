#include "solver/output/checkpoint/compatibility.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "solver/model/fingerprint.h"
#include "solver/output/files/summary.h"

static const struct {
    const char *key, *difference;
} trait_names[BTE_N_TRAITS] = {
    [BTE_MESH_TRAIT] = {"mesh", "the mesh differs"},
    [BTE_ORDER_TRAIT] = {"order", "solver.order differs"},
    [BTE_ANGLES_TRAIT] = {"angles", "the angles differ"},
    [BTE_BAND_COUNT_TRAIT] = {"band_count", "the number of bands differs"},
    [BTE_WALL_KINDS_TRAIT] = {"wall_kinds", "the types of the boundaries differ"},
    [BTE_REGIONS_TRAIT] = {"regions", "the regions' materials differ"},
    [BTE_BANDS_TRAIT] = {"bands", "the materials' bands differ"},
    [BTE_INTERFACES_TRAIT] = {"interfaces", "the interfaces' transmissions differ"},
    [BTE_WALL_VALUES_TRAIT] = {"wall_values", "the values on the boundaries differ"},
    [BTE_SOURCES_TRAIT] = {"sources", "the sources differ"},
    [BTE_INITIAL_TRAIT] = {"initial", "the initial temperature differs"},
    [BTE_PROBES_TRAIT] = {"probes", "the probes' weights differ"},
};

json_t *bte_identify(const struct bte_model *model)
{
    double values[BTE_N_TRAITS];
    bte_measure_traits(model, values);
    json_t *traits = json_object();
    for (int trait = 0; trait < BTE_N_TRAITS; trait++)
        json_object_set_new(traits, trait_names[trait].key, json_real(values[trait]));
    return json_pack("{so so}", "case", bte_case_json(model), "traits", traits);
}

/* A resumed run may end later, step and iterate differently and write more. Files may move: the traits see
 * into them.
 */
static bool may_change(const char *path, const json_t *value)
{
    static const char *const files[] = {".file", ".table", ".points", ".transmission"};
    const char *last = strrchr(path, '.');
    for (int f = 0; last && f < BTE_COUNT(files); f++)
        if (strcmp(last, files[f]) == 0 && json_is_string(value))
            return true;
    return strcmp(path, "output") == 0 || strcmp(path, "time.end") == 0 ||
           strcmp(path, "time.tolerance") == 0 ||
           (strncmp(path, "solver.", strlen("solver.")) == 0 && strcmp(path, "solver.order") != 0);
}

/* Older checkpoints hold a name such as 1e3 or true as the value that it looks like. */
static bool is_respelt(const json_t *was, const json_t *is)
{
    const char *name = json_string_value(is);
    double number;
    if (name && json_is_boolean(was))
        return strcmp(name, json_is_true(was) ? "true" : "false") == 0;
    return name && json_is_number(was) && bte_parse_number(name, &number) && number == json_number_value(was);
}

static bool find_difference(const char *path, json_t *was, json_t *is, struct bte_comparison *result);

static bool differs_within(const char *path, const char *key, json_t *was, json_t *is,
                           struct bte_comparison *result)
{
    char inner[256];
    snprintf(inner, sizeof inner, "%s%s%s", path, *path ? "." : "", key);
    return find_difference(inner, was, is, result);
}

/* Also by their order, since that numbers the materials and the columns of probes.csv. */
static bool maps_differ(const char *path, json_t *was, json_t *is, struct bte_comparison *result)
{
    const bool is_ordered = strcmp(path, "materials") == 0 || strcmp(path, "probes") == 0;
    const char *key;
    json_t *value;
    json_object_foreach (was, key, value)
        if (differs_within(path, key, value, json_object_get(is, key), result))
            return true;
    void *in_order = json_object_iter(was);
    json_object_foreach (is, key, value) {
        if (!json_object_get(was, key) && differs_within(path, key, NULL, value, result))
            return true;
        if (is_ordered && in_order && strcmp(key, json_object_iter_key(in_order)) != 0)
            return snprintf(result->difference, sizeof result->difference, "the %s are in another order",
                            path) > 0;
        in_order = json_object_iter_next(was, in_order);
    }
    return false;
}

static bool find_difference(const char *path, json_t *was, json_t *is, struct bte_comparison *result)
{
    if (may_change(path, was ? was : is))
        return false;
    if (json_is_object(was) && json_is_object(is))
        return maps_differ(path, was, is, result);
    if (json_is_array(was) && json_is_array(is) && json_array_size(was) == json_array_size(is)) {
        for (size_t i = 0; i < json_array_size(was); i++) {
            char index[24];
            snprintf(index, sizeof index, "%zu", i);
            if (differs_within(path, index, json_array_get(was, i), json_array_get(is, i), result))
                return true;
        }
        return false;
    }
    if (json_equal(was, is) || is_respelt(was, is))
        return false;
    const size_t style = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);
    BTE_SCOPED char *old_text = json_dumps(was, style), *new_text = json_dumps(is, style);
    snprintf(result->difference, sizeof result->difference, "%.200s was %.120s, and is now %.120s", path,
             old_text ? old_text : "not given", new_text ? new_text : "not given");
    return true;
}

/* Version 0.1.0 sampled formulas in place of integrating them, so the case alone can vouch for its loads. */
static bool shares_trait(const json_t *stored, const json_t *present, int trait)
{
    const char *version = json_string_value(json_object_get(stored, "version"));
    if (trait >= BTE_WALL_VALUES_TRAIT && version && strcmp(version, "0.1.0") == 0)
        return true;
    const double was = json_number_value(
                     json_object_get(json_object_get(stored, "traits"), trait_names[trait].key)),
                 is = json_number_value(
                     json_object_get(json_object_get(present, "traits"), trait_names[trait].key));
    return fabs(was - is) <= 1e-11 * fabs(is);
}

struct bte_comparison bte_compare(const json_t *stored, const json_t *present)
{
    int trait = 0;
    while (trait < BTE_N_TRAITS && shares_trait(stored, present, trait))
        trait++;
    struct bte_comparison result = {trait <= BTE_ORDER_TRAIT        ? BTE_UNLIKE
                                    : trait <= BTE_WALL_KINDS_TRAIT ? BTE_SAME_DOFS
                                                                    : BTE_SAME_UNKNOWNS,
                                    ""};

    /* A key says more than a trait, unless it would hide why the unknowns do not fit. */
    const bool keys_differ =
        trait > BTE_WALL_KINDS_TRAIT &&
        find_difference("", json_object_get(stored, "case"), json_object_get(present, "case"), &result);
    if (!keys_differ && trait < BTE_N_TRAITS)
        snprintf(result.difference, sizeof result.difference, "%s", trait_names[trait].difference);
    else if (!keys_differ)
        result.likeness = BTE_SAME_CASE;
    return result;
}
