#include "solver/materials/interface.h"

#include <math.h>

#include "base/memory.h"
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
        return BTE_REJECT(err, material->name.place,
                          "the highest frequency of %s is %g; frequencies must be in Hz", material->name.text,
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

static int choose_matching(struct bte_interface *interface, const struct bte_material *first,
                           const struct bte_material *second, struct bte_word given, struct bte_error *err)
{
    const bool known = has_frequencies(first) && has_frequencies(second);
    int matching = first->spectrum.n_bands == second->spectrum.n_bands ? BTE_BY_BAND : BTE_POOLED;
    if (known)
        matching = BTE_BY_FREQUENCY;
    BTE_TRY(bte_to_choice(given, bte_matching_names, &matching, err));
    if (matching == BTE_BY_FREQUENCY && !known)
        return BTE_REJECT(err, given.place, "%s has no table with a frequency column",
                          (has_frequencies(first) ? second : first)->name.text);
    if (matching == BTE_BY_FREQUENCY) {
        BTE_TRY(check_hertz(first, err));
        BTE_TRY(check_hertz(second, err));
    }
    interface->matching = matching;
    interface->is_guessed =
        !given.text && !known && first->spectrum.n_bands > 1 && second->spectrum.n_bands > 1;
    return BTE_OK;
}

/* What black bodies on its two sides would find of the resistance, beside the interface's own. */
static double black_resistances(const struct bte_interface *interface, const struct bte_material *materials)
{
    return bte_black_resistance(&materials[interface->materials[0]]) +
           bte_black_resistance(&materials[interface->materials[1]]);
}

static void sum_exchange(struct bte_interface *interface, const struct bte_material *materials)
{
    const double mean_cosine = materials[interface->materials[0]].mean_cosine;
    interface->total = 0;
    for (size_t i = 0; i < bte_exchange_size(interface, materials); i++)
        interface->total += interface->exchange[i];
    interface->resistance =
        fmax(1 / (mean_cosine * interface->total) - black_resistances(interface, materials), 0);
}

/* The largest share of any band's phonons that crosses. */
static double highest_transmission(const struct bte_interface *interface,
                                   const struct bte_material *materials)
{
    double highest = 0;
    for (int side = 0; side < 2; side++) {
        const struct bte_spectrum *near = &materials[interface->materials[side]].spectrum,
                                  *far = &materials[interface->materials[1 - side]].spectrum;
        for (int b = 0; b < near->n_bands; b++) {
            double sum = 0;
            for (int c = 0; c < far->n_bands; c++)
                sum += interface->exchange[side == 0 ? b * far->n_bands + c : c * near->n_bands + b];
            highest = sum > 0 ? fmax(highest, sum / (near->bands[b].heat_capacity * near->bands[b].velocity))
                              : highest;
        }
    }
    return highest;
}

/* As near to the stated resistance as can be, while no band passes more than all of its phonons. */
static void scale_exchange(struct bte_interface *interface, const struct bte_material *materials)
{
    const double black = black_resistances(interface, materials),
                 factor = fmin(1 / (materials[interface->materials[0]].mean_cosine * interface->total *
                                    (interface->stated + black)),
                               1 / highest_transmission(interface, materials));
    for (size_t i = 0; i < bte_exchange_size(interface, materials); i++)
        interface->exchange[i] *= factor;
    sum_exchange(interface, materials);
    if (interface->resistance < interface->stated + 1e-9 * (interface->stated + black)) /* but for rounding */
        interface->resistance = interface->stated;
}

int bte_interface_by_resistance(struct bte_interface *interface, const struct bte_material *materials,
                                double resistance, struct bte_word matching, struct bte_place place,
                                struct bte_error *err)
{
    const struct bte_material *first = &materials[interface->materials[0]],
                              *second = &materials[interface->materials[1]];
    interface->stated = resistance;
    if (!bte_has_bands(first) || !bte_has_bands(second)) {
        interface->resistance = fmax(resistance, black_resistances(interface, materials));
        interface->is_black = !(resistance >= interface->resistance);
        return BTE_OK;
    }
    BTE_ALLOCATE(interface->exchange, bte_exchange_size(interface, materials), err);
    BTE_TRY(choose_matching(interface, first, second, matching, err));
    BTE_TRY(bte_diffuse_mismatch(&first->spectrum, &second->spectrum, interface->matching,
                                 interface->exchange, err));
    sum_exchange(interface, materials);
    if (interface->total == 0)
        return BTE_REJECT(err, place, "%s and %s have no %s in common, so no heat could cross between them",
                          first->name.text, second->name.text, bte_matching_names[interface->matching]);
    if (!isnan(resistance))
        scale_exchange(interface, materials);
    return BTE_OK;
}

int bte_interface_by_transmission(struct bte_interface *interface, const struct bte_material *materials,
                                  struct bte_word transmission, struct bte_error *err)
{
    const struct bte_material *first = &materials[interface->materials[0]],
                              *second = &materials[interface->materials[1]];
    BTE_ALLOCATE(interface->exchange, bte_exchange_size(interface, materials), err);
    BTE_TRY(bte_transmit(first, second, transmission, interface->exchange, &interface->matching, err));
    interface->has_transmission = true;
    interface->stated = NAN;
    interface->shifts_frequency =
        interface->matching == BTE_BY_BAND && frequencies_differ(&first->spectrum, &second->spectrum);
    sum_exchange(interface, materials);
    if (interface->total == 0)
        return BTE_REJECT(
            err, transmission.place,
            "with this transmission nothing crosses; for an insulating wall, leave one side out of the mesh");
    return BTE_OK;
}

int bte_find_interface(const struct bte_interface *interfaces, int count, int first, int second)
{
    int index = 0;
    for (; index < count; index++) {
        const int *known = interfaces[index].materials;
        if ((known[0] == first && known[1] == second) || (known[0] == second && known[1] == first))
            break;
    }
    return index;
}
