/* Sums the partial moments of a group of bands over directions, into the rank's moments. */
#ifndef BTE_CODELETS_MOMENTS_BAND_TEMPERATURE_H
#define BTE_CODELETS_MOMENTS_BAND_TEMPERATURE_H

#include "codelets/moments/moments.h"

enum {
    BTE_BAND_TOTAL,   /* with a column for every band; written if `starts_total`, else added to */
    BTE_BAND_PARTIALS /* n_partials of them, with a column for each band of the group */
};

struct bte_band_arguments {
    const struct bte_transport *transport;
    enum bte_detail detail;
    int first_band, n_bands, n_partials;
    bool starts_total;
};

BTE_EXTERN struct starpu_codelet bte_band_temperature_codelet;

#endif
