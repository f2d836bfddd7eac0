/* The results that are lists in time. The caller checks the stream for errors. */
#ifndef BTE_SOLVER_OUTPUT_FILES_TABLES_H
#define BTE_SOLVER_OUTPUT_FILES_TABLES_H

#include <stdio.h>

#include "solver/output/snapshot.h"

#define BTE_SERIES_NAME "fields.pvd"
#define BTE_FRAME_FOLDER "frames"
#define BTE_FRAME_NAME BTE_FRAME_FOLDER "/%06zu.vtu"

void bte_write_convergence(const struct bte_snapshot *snapshot, FILE *stream);
void bte_write_probes(const struct bte_snapshot *snapshot, FILE *stream);

/* ParaView's index of the frames. */
void bte_write_frame_index(const struct bte_time_series *series, FILE *stream);

#endif
