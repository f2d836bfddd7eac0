/* Rough times of a model, in seconds, by which its steps are judged. */
#ifndef BTE_SOLVER_MODEL_TIME_SCALES_H
#define BTE_SOLVER_MODEL_TIME_SCALES_H

#include "solver/model/couplings/boundary.h"
#include "solver/model/media.h"

/* W/K from a cell through its wall face, if that were isothermal or is convective. */
double bte_face_conductance(const struct bte_media *media, const struct bte_mesh *mesh,
                            const struct bte_wall_face *face);

/* In which such walls all round would take out the body's heat. */
double bte_drain_time(const struct bte_media *media, const struct bte_boundary *boundary);

/* For which a phonon keeps its direction, before the bulk or a rough wall scatters it: the mean over the heat
 * capacity, in the material where that is longest. It is 0 if none is swept. */
double bte_flight_time(const struct bte_media *media, const struct bte_boundary *boundary);

/* In which the temperature evens out. */
double bte_settling_time(const struct bte_media *media, const struct bte_boundary *boundary);

#endif
