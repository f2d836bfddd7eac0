/* The sweep as an inner solver. */
#include <math.h>

#include "solver/transport/inner.h"

static size_t schedule_size(const struct bte_transport *t)
{
    return (size_t)t->n_swept_cells * bte_entry_size(t->scheme);
}

static double band_cost(const struct bte_mesh *mesh, double free_path)
{
    (void)mesh, (void)free_path;
    return 1;
}

/* A schedule costs something whatever it carries, and lanes come in whole vectors. */
static double beam_cost(double lanes)
{
    return 8 * (1 + ceil(lanes / 8));
}

const struct bte_inner_solver bte_sweep_solver = {.key = "sweep",
                                                  .title = "the sweep",
                                                  .kernel = &bte_sweep_kernel,
                                                  .schedule_size = schedule_size,
                                                  .band_cost = band_cost,
                                                  .beam_cost = beam_cost};
