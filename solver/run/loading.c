#include "solver/run/loading.h"

#include "base/memory.h"
#include "solver/methods/footprint.h"
#include "solver/model/meshing.h"

static int check_fit(const struct bte_case *spec, struct bte_footprint footprint, struct bte_error *err)
{
    return bte_fit_basis(spec, footprint, bte_memory_limit(), &(int){0}, err);
}

static int load_mesh(const struct bte_case *spec, const struct bte_raw_mesh *in_memory, int n_ranks,
                     struct bte_phases *phases, struct bte_mesh **mesh, struct bte_error *err)
{
    struct bte_mesh_plan plan;
    int status = bte_plan_mesh(&plan, spec, in_memory, err);
    bte_end_phase(phases, BTE_PHASE_MESH_FILE);
    if (status == BTE_OK)
        status = check_fit(spec, bte_least_footprint(spec, plan.scheme, plan.n_cells, n_ranks), err);
    if (status == BTE_OK)
        status = bte_make_mesh(&plan, spec, mesh, err);
    bte_raw_free(&plan.raw);
    bte_end_phase(phases, BTE_PHASE_MESH);
    return status;
}

int bte_load_model(struct bte_case *spec, const struct bte_raw_mesh *in_memory, int n_ranks,
                   struct bte_phases *phases, struct bte_model **model, struct bte_error *err)
{
    *model = bte_allocate(1, sizeof **model, err);
    if (!*model) {
        bte_case_destroy(spec);
        return BTE_FAILED;
    }
    struct bte_mesh *mesh = NULL;
    const int status = load_mesh(spec, in_memory, n_ranks, phases, &mesh, err);
    **model = (struct bte_model){.spec = spec, .mesh = mesh};
    BTE_TRY(status);
    BTE_TRY(bte_model_build(*model, phases, err));
    return check_fit(spec, bte_model_footprint(*model, n_ranks), err);
}
