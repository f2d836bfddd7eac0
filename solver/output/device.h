/* The figures by which a device is quoted. */
#ifndef BTE_SOLVER_OUTPUT_DEVICE_H
#define BTE_SOLVER_OUTPUT_DEVICE_H

#include "solver/output/solution.h"

struct bte_region_figures {
    double coldest, hottest, mean; /* K, of its cells */
    double power, volume;
};

/* NULL stands for the whole mesh. */
struct bte_region_figures bte_measure_region(const struct bte_solution *solution,
                                             const struct bte_group *region);

/* K/W: the hottest cell's rise over the sinks, over the power of the sources and the flux walls. NAN unless
 * the case is steady, its sinks have one temperature, and that power is all that drives it. */
double bte_thermal_resistance(const struct bte_solution *solution);

/* The W that leave a wall face for good: by a sink, or a flux that cools. */
double bte_heat_drawn(const struct bte_solution *solution, int32_t face);

#endif
