/* A material. It knows no mesh. */
#ifndef BTE_SOLVER_MATERIALS_MATERIAL_H
#define BTE_SOLVER_MATERIALS_MATERIAL_H

#include "base/words.h"
#include "solver/materials/spectrum.h"

enum { BTE_MAX_MATERIALS = 255 };

struct bte_material {
    struct bte_word name;
    struct bte_spectrum spectrum;
    struct bte_bulk bulk;
};

#endif
