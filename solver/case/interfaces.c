#include "solver/materials/interface.h"

#include <math.h>

#include "base/memory.h"
#include "solver/case/yaml/values.h"
#include "solver/materials/transmission.h"

const char *const bte_matching_names[] = {
    [BTE_BY_FREQUENCY] = "frequency", [BTE_BY_BAND] = "band", [BTE_POOLED] = "pooled", NULL};

static bool has_frequencies(const struct bte_material *material)
{
    return !isnan(material->spectrum.bands[0].frequency);
}

/* A table without units in its header may well be in THz. */
static int check_hertz(const struct bte_material *material, struct bte_error *err)
{
    double highest = 0;
    for (int b = 0; b < material->spectrum.n_bands; b++)
        highest = fmax(highest, material->spectrum.bands[b].frequency);
    if (highest < 1e9)
        return BTE_REJECT(err, material->node->place,
                          "the highest frequency of %s is %g; frequencies must be in Hz", material->node->key,
                          highest);
    return BTE_OK;
}

/* Whether bands of the same number lie at frequencies more than 1% apart. */
static bool frequencies_differ(const struct bte_spectrum *first, const struct bte_spectrum *second)
{
    bool differ = false;
    for (int b = 0; b < BTE_MIN(first->n_bands, second->n_bands); b++) {
        const struct bte_band *ours = &first->bands[b], *theirs = &second->bands[b];
        differ |= ours->heat_capacity > 0 && theirs->heat_capacity > 0 &&
                  fabs(ours->frequency - theirs->frequency) > 0.01 * ours->frequency;
    }
    return differ;
}

static int choose_matching(const struct bte_case *spec, struct bte_interface *interface,
                           struct bte_error *err)
{
    const struct bte_material *first = &spec->materials[interface->materials[0]],
                              *second = &spec->materials[interface->materials[1]];
    const struct bte_yaml_node *node = bte_yaml_get(interface->node, "matching");
    const bool known = has_frequencies(first) && has_frequencies(second);
    int matching = first->spectrum.n_bands == second->spectrum.n_bands ? BTE_BY_BAND : BTE_POOLED;
    if (known)
        matching = BTE_BY_FREQUENCY;
    BTE_TRY(bte_read_choice(node, bte_matching_names, &matching, err));
    if (node && matching == BTE_BY_FREQUENCY && !known)
        return BTE_REJECT(err, node->place, "%s has no table with a frequency column",
                          (has_frequencies(first) ? second : first)->node->key);
    for (int i = 0; matching == BTE_BY_FREQUENCY && i < 2; i++)
        BTE_TRY(check_hertz(&spec->materials[interface->materials[i]], err));
    interface->matching = matching;
    interface->is_guessed = !node && !known && first->spectrum.n_bands > 1 && second->spectrum.n_bands > 1;
    return BTE_OK;
}

static int add_interface(struct bte_case *spec, const struct bte_yaml_node *node, int first, int second,
                         struct bte_error *err)
{
    const struct bte_material *materials = spec->materials;
    const size_t size = (size_t)materials[first].spectrum.n_bands * materials[second].spectrum.n_bands;
    BTE_APPEND(spec->interfaces, spec->n_interfaces,
               ((struct bte_interface){.node = node, .materials = {first, second}, .matching = BTE_BY_BAND}),
               err);
    struct bte_interface *interface = &spec->interfaces[spec->n_interfaces - 1];
    BTE_ALLOCATE(interface->exchange, size, err);

    const struct bte_yaml_node *transmission = bte_yaml_get(node, "transmission");
    if (transmission && bte_yaml_get(node, "matching"))
        return BTE_REJECT(err, transmission->place,
                          "a transmission goes band by band, so it takes no 'matching'");
    if (transmission) {
        BTE_TRY(bte_read_transmission(spec, transmission, interface, err));
        interface->shifts_frequency =
            frequencies_differ(&materials[first].spectrum, &materials[second].spectrum);
    } else {
        BTE_TRY(choose_matching(spec, interface, err));
        BTE_TRY(bte_diffuse_mismatch(spec, interface, err));
    }
    for (size_t i = 0; i < size; i++)
        interface->total += interface->exchange[i];
    if (interface->total == 0 && transmission)
        return BTE_REJECT(
            err, transmission->place,
            "with this transmission nothing crosses; for an insulating wall, leave one side out of the mesh");
    if (interface->total == 0)
        return BTE_REJECT(err, (node ? node : materials[second].node)->place,
                          "%s and %s have no %s in common, so no heat could cross between them",
                          materials[first].node->key, materials[second].node->key,
                          bte_matching_names[interface->matching]);
    return BTE_OK;
}

/* The number of interfaces if there is none between these two. */
static int look_up(const struct bte_case *spec, int first, int second)
{
    int index = 0;
    for (; index < spec->n_interfaces; index++) {
        const int *known = spec->interfaces[index].materials;
        if ((known[0] == first && known[1] == second) || (known[0] == second && known[1] == first))
            break;
    }
    return index;
}

int bte_read_interface(struct bte_case *spec, const struct bte_yaml_node *node, struct bte_error *err)
{
    const struct bte_yaml_node *between;
    BTE_TRY(bte_expect_map(node, BTE_NAMES("between", "transmission", "matching"), err));
    BTE_TRY(bte_require(node, "between", &between, err));
    const char *names[BTE_MAX_MATERIALS + 1] = {NULL};
    for (int m = 0; m < spec->n_materials; m++)
        names[m] = spec->materials[m].node->key;

    int pair[2] = {0, 0};
    for (int i = 0; bte_n_items(between) == 2 && i < 2; i++) {
        struct bte_yaml_node name = *bte_item(between, i);
        name.key = "material"; /* for the message */
        BTE_TRY(bte_read_choice(&name, names, &pair[i], err));
    }
    if (pair[0] == pair[1])
        return BTE_REJECT(err, between->place, "between needs the names of two different materials");
    if (look_up(spec, pair[0], pair[1]) < spec->n_interfaces)
        return BTE_REJECT(err, between->place, "the interface between %s and %s is listed twice",
                          names[pair[0]], names[pair[1]]);
    return add_interface(spec, node, pair[0], pair[1], err);
}

int bte_find_interface(struct bte_case *spec, int first, int second, int *index, struct bte_error *err)
{
    *index = look_up(spec, first, second);
    if (*index < spec->n_interfaces)
        return BTE_OK;
    return add_interface(spec, NULL, BTE_MIN(first, second), BTE_MAX(first, second), err);
}
