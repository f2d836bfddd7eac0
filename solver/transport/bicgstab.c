/* BiCGSTAB as an inner solver. Each beam has its first-order upwind matrix, in place of its schedule. */
#include "codelets/bicgstab/bicgstab.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "mesh/vector3.h"
#include "solver/transport/inner.h"

static size_t matrix_size(const struct bte_transport *t)
{
    return ((size_t)t->n_cells * bte_matrix_width(t) * 3 + 1) / 2 * 2;
}

struct conversion {
    const struct bte_mesh *mesh;
    const struct bte_problem *problem;
    const int32_t *schedules;
};

static int convert_schedule(void *context, int beam, struct bte_error *err)
{
    (void)err;
    const struct conversion *c = context;
    const struct bte_mesh *mesh = c->mesh;
    const struct bte_transport *t = &c->problem->transport;
    const double *direction = c->problem->arrays.beams[beam].direction;
    const size_t n = mesh->n_cells, width = bte_matrix_width(t), entry_size = bte_entry_size(t->scheme);
    double *flows = (double *)(c->problem->entries + beam * t->schedules.size);
    int32_t *columns = (int32_t *)(flows + width * n);

    for (const int32_t *entry = c->schedules + beam * n * entry_size, *end = entry + n * entry_size;
         entry < end; entry += entry_size) {
        const int32_t cell = entry[BTE_ENTRY_CELL];
        size_t at = cell;
        for (int face = 0; face < mesh->max_faces; face++)
            if (entry[BTE_ENTRY_LINKS + face] != BTE_EMPTY_SLOT) {
                flows[at] =
                    -bte_dot(direction, mesh->normal[bte_side(mesh, cell, face)]) / mesh->volume[cell];
                columns[at] = entry[BTE_ENTRY_LINKS + face] - BTE_FIRST_CELL_SLOT;
                at += n;
            }
        for (; at < width * n; at += n)
            columns[at] = cell;
    }
    return BTE_OK;
}

static int convert(struct bte_problem *problem, const struct bte_mesh *mesh, struct bte_error *err)
{
    struct bte_transport *t = &problem->transport;
    BTE_SCOPED int32_t *schedules = problem->entries;
    t->schedules.size = matrix_size(t);
    BTE_ALLOCATE(problem->entries, t->n_beams * t->schedules.size, err);
    return bte_parallel_for(convert_schedule, &(struct conversion){mesh, problem, schedules}, t->n_beams,
                            bte_grain(t->n_cells), err);
}

/* It iterates longer the more cells a free path crosses. */
static double band_cost(const struct bte_mesh *mesh, double free_path)
{
    return 2 + pow(mesh->n_cells, 1.0 / mesh->dimension) *
                   fmin(12 * free_path / (mesh->upper[0] - mesh->lower[0]), 2);
}

static double beam_cost(double lanes)
{
    return lanes;
}

const struct bte_inner_solver bte_bicgstab_solver = {.key = "bicgstab",
                                                     .title = "BiCGSTAB",
                                                     .kernel = &bte_bicgstab_kernel,
                                                     .keeps_every_cell = true,
                                                     .schedule_size = matrix_size,
                                                     .convert = convert,
                                                     .band_cost = band_cost,
                                                     .beam_cost = beam_cost};
