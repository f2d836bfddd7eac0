/* The operator -div(k grad T) + a T, from its coefficients, a cell's rows at a time. At order 2 it has the
 * symmetric interior penalty flux, and at order 1 a flux between two points. It knows no phonons. */
#ifndef BTE_SOLVER_DIFFUSION_DIFFUSION_H
#define BTE_SOLVER_DIFFUSION_DIFFUSION_H

#include "solver/model/couplings/boundary.h"

struct bte_diffusion_medium {
    double conductivity[3];  /* W/m/K along x, y and z */
    double absorption;       /* W/m^3/K */
    double jump_conductance; /* W/m^2/K that its inner faces have beside the scheme's own; may be 0 */
};

/* It borrows all of these. */
struct bte_diffusion {
    const struct bte_boundary *boundary; /* an exterior face that it lacks is insulated */
    const struct bte_diffusion_medium *media;
    const uint8_t *medium_of; /* [cell] */

    /* [wall face] W/m^2/K from the cell's value on the face to its partner's, or to 0 K if it has none. A
     * transparent face counts as an inner one. */
    const double *face_conductance;

    int32_t anchor_cell;       /* or BTE_NO_CELL */
    double anchor_conductance; /* W/K from its mean to 0 K */
};

/* In W/K. Rows are the cell's dofs. */
struct bte_diffusion_rows {
    double own[BTE_MAX_DOFS][BTE_MAX_DOFS];                   /* columns are its own dofs */
    double across[BTE_MAX_LINKS][BTE_MAX_DOFS][BTE_MAX_DOFS]; /* those of the cell beyond each face */
};

void bte_diffusion_rows(const struct bte_diffusion *diffusion, int32_t cell, struct bte_diffusion_rows *rows);

#endif
