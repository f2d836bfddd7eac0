/* A few numbers that tell models apart, also where the difference lies in a file that the case names. They
 * agree to rounding on any machine. Checkpoints store them, so a change of definition needs a migration. */
#ifndef BTE_SOLVER_MODEL_FINGERPRINT_H
#define BTE_SOLVER_MODEL_FINGERPRINT_H

#include "solver/model/model.h"

enum bte_trait {
    BTE_MESH_TRAIT,
    BTE_ORDER_TRAIT, /* up to here: the dofs are the same */
    BTE_ANGLES_TRAIT,
    BTE_BAND_COUNT_TRAIT,
    BTE_WALL_KINDS_TRAIT, /* up to here: so are all the unknowns */
    BTE_REGIONS_TRAIT,
    BTE_BANDS_TRAIT,
    BTE_INTERFACES_TRAIT,
    BTE_WALL_VALUES_TRAIT, /* from here on: they depend on how formulas are projected */
    BTE_SOURCES_TRAIT,
    BTE_INITIAL_TRAIT,
    BTE_PROBES_TRAIT,
    BTE_N_TRAITS
};

void bte_measure_traits(const struct bte_model *model, double traits[BTE_N_TRAITS]);

#endif
