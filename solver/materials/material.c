#include "solver/materials/material.h"

#include <math.h>

bool bte_are_alike(const struct bte_material *first, const struct bte_material *second)
{
    bool alike = first->spectrum.n_bands == second->spectrum.n_bands &&
                 first->bulk.heat_capacity == second->bulk.heat_capacity;
    for (int k = 0; k < 3; k++)
        alike &= first->conductivity[k] == second->conductivity[k];
    for (int b = 0; alike && b < first->spectrum.n_bands; b++) {
        const struct bte_band *ours = &first->spectrum.bands[b], *theirs = &second->spectrum.bands[b];
        alike = ours->velocity == theirs->velocity && ours->relaxation_time == theirs->relaxation_time &&
                ours->heat_capacity == theirs->heat_capacity &&
                !(fabs(ours->frequency - theirs->frequency) > 0);
    }
    return alike;
}
