/* For BiCGSTAB: each beam's first-order upwind matrix, in place of its schedule. */
#include "base/memory.h"
#include "base/parallel.h"
#include "mesh/vector3.h"
#include "solver/transport/problem.h"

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
    const double *direction =
        BTE_PACKED(const struct bte_beam, c->problem->pack.bytes, t->beams)[beam].direction;
    const size_t n = mesh->n_cells, width = bte_matrix_width(t),
                 entry_size = BTE_ENTRY_LINKS + mesh->max_faces;
    double *flows = (double *)(c->problem->entries + beam * bte_schedule_size(t));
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

int bte_convert_schedules(struct bte_problem *problem, const struct bte_model *model, struct bte_error *err)
{
    struct bte_transport *t = &problem->transport;
    BTE_SCOPED int32_t *schedules = problem->entries;
    problem->entries = NULL;
    t->has_matrices = true;
    BTE_ALLOCATE(problem->entries, t->n_beams * bte_schedule_size(t), err);
    BTE_TRY(bte_pack_add(&problem->pack, model->material, t->n_cells, &t->materials, err));
    return bte_parallel_for(convert_schedule, &(struct conversion){model->mesh, problem, schedules},
                            t->n_beams, bte_grain(t->n_cells), err);
}
