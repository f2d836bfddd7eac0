#include "solver/output/figures.h"

#include <math.h>

#include "base/memory.h"
#include "solver/model/time_scales.h"
#include "solver/output/conductivity.h"

static int add(struct bte_figures *figures, double value, double scale, struct bte_error *err)
{
    BTE_APPEND(figures->items, figures->count, ((struct bte_figure){value, scale}), err);
    return BTE_OK;
}

/* K, with the sinks, the jumps and the gradient. */
static double find_range(const struct bte_solution *solution, double origin)
{
    const struct bte_model *model = solution->model;
    const struct bte_boundary *boundary = &model->boundary;
    double coldest = origin, hottest = origin, imposed = model->gradient.span;
    for (int32_t cell = 0; cell < model->mesh->n_cells; cell++) {
        coldest = fmin(coldest, solution->temperature[cell] - model->loads.reference_temperature);
        hottest = fmax(hottest, solution->temperature[cell] - model->loads.reference_temperature);
    }
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++)
        for (int32_t p = face->first_bdof; p < face->end_bdof; p++) {
            const double emitted = face->is_sink ? model->loads.values[model->space.n_dofs + p] : origin;
            coldest = fmin(coldest, emitted);
            hottest = fmax(hottest, emitted);
            imposed = fmax(imposed, fabs(boundary->bdofs[p].jump));
        }
    return fmax(hottest - coldest, imposed);
}

static int add_temperatures(struct bte_figures *figures, const struct bte_solution *solution, double range,
                            struct bte_error *err)
{
    const struct bte_model *model = solution->model;
    double coldest = INFINITY, hottest = -INFINITY;
    for (int32_t cell = 0; cell < model->mesh->n_cells; cell++) {
        const double mean = bte_cell_mean(&model->space, solution->dof_temperature, cell);
        coldest = fmin(coldest, mean);
        hottest = fmax(hottest, mean);
    }
    BTE_TRY(add(figures, coldest, range, err));
    BTE_TRY(add(figures, hottest, range, err));
    for (int p = 0; p < model->spec->n_probes; p++) {
        BTE_TRY(add(figures, bte_probe_value(&model->probes, p, solution->dof_temperature), range, err));
        if (solution->dof_energy)
            BTE_TRY(add(figures, bte_probe_value(&model->probes, p, solution->dof_energy), range, err));
    }
    return BTE_OK;
}

/* W, that an error of so many K would send through the walls that are open to it. */
static double find_heat_noise(const struct bte_model *model, double kelvins)
{
    const struct bte_boundary *boundary = &model->boundary;
    double sum = 0;
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++)
        if (face->is_sink || (face->is_swept && face->partner_side != BTE_NONE))
            sum += kelvins * bte_face_conductance(&model->media, model->mesh, face);
    return sum;
}

/* Other walls pass their loads, whatever the angles. What a rough steady solve leaves out of balance is no
 * error of the angles either, so it is taken from the outflows. */
static int add_flows(struct bte_figures *figures, const struct bte_solution *solution, double noise,
                     struct bte_error *err)
{
    const struct bte_model *model = solution->model;
    const struct bte_boundary *boundary = &model->boundary;
    const struct bte_groups *groups = &model->mesh->boundaries;
    double in = model->loads.heating, out = model->loads.cooling;
    bte_add_wall_heat(boundary, solution->face_heat, &in, &out);
    const double least = model->gradient.heat + noise, passing = fmax(fmax(in, out), least),
                 balance = bte_is_transient(model->spec) || out <= least ? 1 : in / out;
    for (const struct bte_group *group = groups->items; group < groups->items + groups->count; group++) {
        double sum = 0;
        for (int32_t m = 0; m < group->n_members; m++) {
            const struct bte_wall_face *face = bte_wall_at(boundary, group->members[m]);
            const double heat = solution->face_heat[face - boundary->faces];
            sum += face->is_sink || face->partner_side != BTE_NONE ? heat * (heat > 0 ? balance : 1) : 0;
        }
        BTE_TRY(add(figures, sum, passing, err));
    }
    for (int c = 0; c < solution->n_contacts; c++)
        BTE_TRY(add(figures, solution->contacts[c].heat_flow, passing, err));
    return BTE_OK;
}

static int add_all(struct bte_figures *figures, const struct bte_solver *solver, double tolerance,
                   double origin, struct bte_error *err)
{
    __attribute__((cleanup(bte_solution_free))) struct bte_solution solution = {.model = solver->model};
    BTE_TRY(bte_solution_gather(&solution, solver, err));
    const double range =
        find_range(&solution, origin) + 1e-12 * fabs(solver->model->loads.reference_temperature);
    BTE_TRY(add_temperatures(figures, &solution, range, err));
    BTE_TRY(add_flows(figures, &solution, find_heat_noise(solver->model, 1000 * tolerance * range), err));
    struct bte_conductivity conductivity = {0};
    const bool conducts = bte_find_conductivity(&solution, &conductivity) &&
                          (solver->model->bodies.count == 1 || solver->model->gradient.slope > 0);
    return add(figures, conducts ? conductivity.solid : 0, conducts ? fabs(conductivity.solid) : 0, err);
}

int bte_add_figures(struct bte_figures *figures, const struct bte_solver *solver, double tolerance,
                    double origin, struct bte_error *err)
{
    const size_t first = figures->count;
    BTE_TRY(bte_ranks_agree(solver->runtime->ranks, add_all(figures, solver, tolerance, origin, err), err));
    bte_ranks_broadcast(solver->runtime->ranks, figures->items + first,
                        (figures->count - first) * sizeof *figures->items);
    return BTE_OK;
}
