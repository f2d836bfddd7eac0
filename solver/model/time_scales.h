/* Rough times of a model, in seconds, by which its steps are judged. */
#ifndef BTE_SOLVER_MODEL_TIME_SCALES_H
#define BTE_SOLVER_MODEL_TIME_SCALES_H

#include "solver/model/couplings/boundary.h"
#include "solver/model/media.h"

/* In which black walls all round would take out the body's heat. */
double bte_drain_time(const struct bte_media *media, const struct bte_boundary *boundary);

/* For which a phonon keeps its direction, before the bulk or a rough wall scatters it: the mean over the heat
 * capacity, in the material where that is longest. */
double bte_flight_time(const struct bte_media *media, const struct bte_boundary *boundary);

#endif
