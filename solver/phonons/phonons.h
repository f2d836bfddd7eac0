/* The phonon modes of a crystal at one temperature, as a first-principles program found them. */
#ifndef BTE_SOLVER_PHONONS_H
#define BTE_SOLVER_PHONONS_H

#include "base/notice.h"
#include "solver/case/materials/spectrum.h"

struct bte_phonon_request {
    const char *path;
    struct bte_place named_at;
    double temperature; /* K; 0 for the source's only one, or else 300 K */
    int dimension;      /* 3, or 2 for a sheet in the xy plane */
    struct bte_listener listener;
};

struct bte_phonons {
    const char *program;
    int dimension;
    double temperature;        /* K */
    struct bte_spectrum modes; /* each stands for all that symmetry makes equal to it */
    double conductivity[3][3]; /* W/m/K; sum of C v v tau over the whole zone, with all three axes */
};

/* Frees a zero-initialised local on every way out of its scope. */
#define BTE_SCOPED_PHONONS __attribute__((cleanup(bte_phonons_free))) struct bte_phonons

void bte_phonons_free(struct bte_phonons *phonons);

/* Takes a folder for ShengBTE's, an HDF5 file for phono3py's and any other file for ALAMODE's. Warns of a
 * crystal that the isotropic model does not suit. */
int bte_phonons_read(const struct bte_phonon_request *request, struct bte_phonons *phonons,
                     struct bte_error *err);

/* The conductivities along the principal axes within the phonons' dimension, in rising order. */
void bte_principal_conductivities(const struct bte_phonons *phonons, double values[3]);

#endif
