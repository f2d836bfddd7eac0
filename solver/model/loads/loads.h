/* A model's sources, the temperatures and fluxes of its walls, and its start. Not collective. */
#ifndef BTE_SOLVER_MODEL_LOADS_H
#define BTE_SOLVER_MODEL_LOADS_H

#include "solver/case/case.h"
#include "solver/model/couplings/boundary.h"
#include "solver/model/loads/domain.h"

/* A source, a wall that has a value, or the array of power densities, which has no formula. It borrows from
 * the case. */
struct bte_load {
    enum { BTE_HEAT_SOURCE, BTE_WALL_FLUX, BTE_WALL_TEMPERATURE, BTE_CELL_POWER } kind;
    int index; /* among the case's sources, or its walls */
    const struct bte_formula *formula;
    const struct bte_formula *modulation; /* NULL unless the formula is constant in time, and has one */
    bool has_power;                       /* the modulation is in W, and the formula only a shape */
    bool is_nil;                          /* its formula is constant in time, and 0 on all of its patches */
    bool varies;                          /* in a transient case */
    struct bte_domain domain;             /* empty unless it varies */
    double *shape;                        /* the formula's values there, if it has a modulation; or NULL */
    double power;                         /* W at time 0, unless it is a temperature */
};

/* Together the loads have a value for each dof, its power density in W/m^3, and then one for each boundary
 * dof: the K of a sink, the W/m^2 of any other wall, and across a period the K of its jump. */
struct bte_loads {
    const struct bte_boundary *boundary; /* borrowed */
    double end;                          /* of the run; 0 if it is steady */
    int count;
    struct bte_load *items; /* the sources come first */
    size_t n_values;
    double *values;          /* at time 0 */
    double *constant;        /* those, less the loads that vary; NULL if none does */
    bool heats_cells;        /* at any time, or in the earlier result that the run starts from */
    double heating, cooling; /* W that the cells' values put in and take out, at time 0 */

    double reference_temperature; /* K; the solver works in differences from it */
    double *initial;              /* [dof] K from the reference; NULL if steady, or started from a result */
};

/* Leaves the walls' temperatures measured from 0 K, and no start. Free the loads also after a failure. */
int bte_loads_init(struct bte_loads *loads, const struct bte_case *spec, const struct bte_boundary *boundary,
                   struct bte_error *err);
void bte_loads_free(struct bte_loads *loads);

static inline bool bte_loads_vary(const struct bte_loads *loads)
{
    return loads->constant;
}

/* Writes their mean values over a span, or those at an instant. Only the loads that vary are projected again.
 */
int bte_average_loads(const struct bte_loads *loads, struct bte_span span, double *values,
                      struct bte_error *err);

/* The mean over a wall face, among some values. */
double bte_face_load(const struct bte_boundary *boundary, const double *values,
                     const struct bte_wall_face *face);

/* Adds to the temperatures of the sinks among some values. */
void bte_shift_sinks(const struct bte_boundary *boundary, double *values, double kelvins);

/* As bte_formula_smooth_until, for all the loads. */
double bte_loads_smooth_until(const struct bte_loads *loads, struct bte_span span);

/* The mean W that a source or a flux wall puts in. */
int bte_load_power(const struct bte_loads *loads, const struct bte_load *load, struct bte_span span,
                   double *power, struct bte_error *err);

/* The W that a power density [dof] puts in, and takes out. */
void bte_sum_power(const struct bte_space *space, const double *density, double *heating, double *cooling);

#endif
