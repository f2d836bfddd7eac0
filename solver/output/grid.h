/* A model's mesh as VTK lists it, with the cells in the order of the mesh's file. */
#ifndef BTE_SOLVER_OUTPUT_GRID_H
#define BTE_SOLVER_OUTPUT_GRID_H

#include "solver/model/model.h"

struct bte_grid {
    int32_t n_vertices, n_cells;
    double (*vertices)[3]; /* m */
    int32_t *connectivity; /* the vertices of each cell in turn */
    int32_t *ends;         /* [cell] of its own among those */
    uint8_t *types;        /* [cell] VTK's number for its shape */
    int32_t *regions;      /* [cell] the number of its region */
    int32_t *materials;    /* [cell]; NULL if there is only one */
};

/* Free it also after a failure. */
int bte_grid_init(struct bte_grid *grid, const struct bte_model *model, struct bte_error *err);
void bte_grid_free(struct bte_grid *grid);

/* Fills the cells' centres [cell][3] and volumes [cell], in that order of cells. Either may be NULL. */
void bte_measure_cells(const struct bte_mesh *mesh, double *centres, double *volumes);

#endif
