/* How much host memory a solve will take, known before it is taken. */
#ifndef BTE_SOLVER_METHODS_FOOTPRINT_H
#define BTE_SOLVER_METHODS_FOOTPRINT_H

#include "solver/model/model.h"

/* Bytes on one rank. */
struct bte_footprint {
    double fixed;  /* all but the GMRES basis */
    double vector; /* one vector of that basis */
};

/* `band_share` and `beam_share` are the parts of the bands and beams that the rank sweeps. */
struct bte_footprint bte_model_footprint(const struct bte_model *model, double band_share, double beam_share,
                                         int n_workers);

/* The longest GMRES basis, up to the case's restart, that fits in `available` bytes. Rejects a case that
 * leaves no room for a useful one. */
int bte_fit_basis(const struct bte_case *spec, struct bte_footprint footprint, double available, int *restart,
                  struct bte_error *err);

/* Early refusals of what cannot fit however the ranks share it, before time is spent on it. */
int bte_check_box_fits(const struct bte_case *spec, int n_ranks, struct bte_error *err);
int bte_check_refinement_fits(const struct bte_case *spec, const struct bte_raw_mesh *raw, int n_ranks,
                              struct bte_error *err);
int bte_check_mesh_fits(const struct bte_case *spec, const struct bte_mesh *mesh, int n_ranks,
                        struct bte_error *err);

#endif
