/* The phonon modes of a crystal at one temperature, as a first-principles program found them. */
#ifndef BTE_SOLVER_CONVERT_PHONONS_H
#define BTE_SOLVER_CONVERT_PHONONS_H

#include "base/notice.h"
#include "solver/materials/spectrum.h"

struct bte_phonon_request {
    const char *path;
    struct bte_place named_at;
    double temperature; /* K; 0 for the source's only one, or else 300 K */
    int dimension;      /* 3, or 2 for a sheet */
    struct bte_listener listener;
};

struct bte_phonons {
    const char *program;
    int dimension;
    double temperature; /* K */
    /* Each stands for all that symmetry makes equal to it. One with no lifetime has no velocity either. */
    struct bte_spectrum modes;
    double principal[3]; /* W/m/K: the `dimension` principal conductivities, in rising order */
};

/* Frees a zero-initialised local on every way out of its scope. */
#define BTE_SCOPED_PHONONS __attribute__((cleanup(bte_phonons_free))) struct bte_phonons

void bte_phonons_free(struct bte_phonons *phonons);

/* Takes a folder for ShengBTE's, an HDF5 file for phono3py's and any other file for ALAMODE's. Warns of a
 * crystal that the isotropic model does not suit. */
int bte_phonons_read(const struct bte_phonon_request *request, struct bte_phonons *phonons,
                     struct bte_error *err);

#endif
