/* How ranks divide the (band, direction) pairs among them. */
#ifndef BTE_SOLVER_TRANSPORT_DECOMPOSITION_H
#define BTE_SOLVER_TRANSPORT_DECOMPOSITION_H

#include "solver/model/model.h"

enum bte_split { BTE_SPLIT_DIRECTIONS, BTE_SPLIT_BANDS, BTE_SPLIT_BOTH, BTE_BEST_SPLIT };

extern const char *const bte_split_names[BTE_BEST_SPLIT + 1];

/* The pairs that one rank sweeps: a range of bands along whole orbits of beams. It may be empty. */
struct bte_decomposition {
    enum bte_split split; /* as asked for, or as found best */
    int first_band, n_bands;
    int n_beams;
    int *beams; /* orbit by orbit; the owner frees them */
};

/* Makes the busiest rank's cost least. Not collective. */
int bte_decompose(const struct bte_model *model, enum bte_split split, int rank, int n_ranks,
                  struct bte_decomposition *share, struct bte_error *err);

#endif
