/* The functions that a field is made of: at order 2 one for each vertex of each cell, and at order 1 one
 * for each cell. A "dof" is one of them. Dofs are numbered cell by cell. */
#ifndef BTE_SOLVER_MODEL_SPACE_H
#define BTE_SOLVER_MODEL_SPACE_H

#include "codelets/transport/geometry.h"
#include "mesh/mesh.h"

struct bte_space {
    const struct bte_mesh *mesh; /* borrowed */
    struct bte_scheme scheme;
    int32_t n_dofs;
    struct bte_cell_run runs[BTE_MAX_CELL_RUNS];
    int32_t *first_dof; /* [n_cells + 1] */
    double *dof_share;  /* [dof] int p / volume: its weight in the cell's mean */
};

/* A cell or a face: its dofs and its quadrature points. */
struct bte_patch {
    int32_t first_dof; /* of the cell */
    int n_dofs, n_samples;
    int dofs[BTE_MAX_DOFS]; /* counted within the cell */
    struct bte_sample samples[BTE_MAX_SAMPLES];
};

/* Free the space also after a failure. */
int bte_space_init(struct bte_space *space, const struct bte_mesh *mesh, int order, struct bte_error *err);
void bte_space_free(struct bte_space *space);

static inline int bte_cell_n_dofs(const struct bte_space *space, int32_t cell)
{
    return space->first_dof[cell + 1] - space->first_dof[cell];
}

static inline int32_t bte_dof_cell(const struct bte_space *space, int32_t dof)
{
    return bte_cell_of_dof(space->runs, dof);
}

/* Writes a side's dofs, counted within its cell, and returns how many there are. */
int bte_side_dofs(const struct bte_space *space, int32_t side, int dofs[BTE_MAX_FACE_DOFS]);

/* For an inner side: across[i] is the neighbour's dof that meets this cell's dof i. */
void bte_side_match_dofs(const struct bte_space *space, int32_t side, int across[BTE_MAX_DOFS]);

void bte_cell_patch(const struct bte_space *space, int32_t cell, struct bte_patch *patch);
void bte_side_patch(const struct bte_space *space, int32_t side, struct bte_patch *patch);

/* mass[i * n_dofs + j] = int p_i p_j, over the patch's dofs. */
void bte_patch_mass(const struct bte_patch *patch, double *mass);
void bte_cell_mass(const struct bte_space *space, int32_t cell, double *mass);

double bte_cell_mean(const struct bte_space *space, const double *field, int32_t cell);
double bte_space_mean(const struct bte_space *space, const double *field);

/* Adds to a field [dof] a constant, and a value for each cell in the order of the mesh's file. */
void bte_add_cell_values(const struct bte_space *space, const double *values, double constant, double *field);

#endif
