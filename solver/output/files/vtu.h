/* fields.vtu: VTK's XML format for unstructured grids, with the cells in the order of the mesh file. */
#ifndef BTE_SOLVER_OUTPUT_FILES_VTU_H
#define BTE_SOLVER_OUTPUT_FILES_VTU_H

#include <stdio.h>

#include "solver/output/snapshot.h"

/* The caller checks the stream for errors. */
void bte_write_vtu(const struct bte_snapshot *snapshot, FILE *stream);

#endif
