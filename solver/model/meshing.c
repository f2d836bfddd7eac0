#include "solver/model/meshing.h"

#include <math.h>

#include "base/memory.h"
#include "mesh/generate/refine.h"
#include "mesh/read/read.h"
#include "solver/model/couplings/slits.h"
#include "solver/model/warnings/units.h"

static const struct bte_raw_mesh *raw_of(const struct bte_mesh_plan *plan)
{
    return plan->in_memory ? plan->in_memory : &plan->raw;
}

int bte_plan_mesh(struct bte_mesh_plan *plan, const struct bte_case *spec,
                  const struct bte_raw_mesh *in_memory, struct bte_error *err)
{
    const struct bte_mesh_source *source = &spec->mesh;
    struct bte_scheme *scheme = &plan->scheme;
    *plan = (struct bte_mesh_plan){.in_memory = in_memory,
                                   .scheme = {.order = spec->settings.order, .all_simplices = true}};
    if (source->kind == BTE_MESH_IN_FILE && !in_memory)
        BTE_TRY(bte_mesh_read(source->path, source->place, &plan->raw, err));
    if (source->kind == BTE_MESH_OF_BOX) {
        scheme->dimension = source->box.dimension;
        scheme->all_simplices = source->box.simplices || scheme->dimension == 1;
        scheme->all_bricks = !scheme->all_simplices;
        plan->n_cells = bte_box_n_cells(&source->box);
    } else {
        const struct bte_raw_mesh *raw = raw_of(plan);
        scheme->dimension = BTE_MAX(bte_raw_dimension(raw), 1);
        for (int32_t e = 0; e < raw->n_elements; e++)
            plan->n_cells += bte_shapes[raw->elements[e].kind].dimension == scheme->dimension;
    }
    plan->n_cells = ldexp(plan->n_cells, scheme->dimension * source->n_refinements);
    if (source->n_scale_axes > 1 && source->n_scale_axes < scheme->dimension)
        return BTE_REJECT(err, source->place, "scale needs one number, or one for each of the mesh's 3 axes");
    return BTE_OK;
}

static int generate(const struct bte_mesh_source *source, struct bte_raw_mesh *raw, struct bte_error *err)
{
    if (bte_box_n_cells(&source->box) > BTE_MAX_CELLS / 4.0)
        return BTE_REJECT(err, source->place, "a box may have at most %d cells", BTE_MAX_CELLS / 4);
    raw->file = source->place.file;
    return bte_generate_box(&source->box, raw, err);
}

int bte_make_mesh(struct bte_mesh_plan *plan, const struct bte_case *spec, struct bte_mesh **mesh,
                  struct bte_error *err)
{
    const struct bte_mesh_source *source = &spec->mesh;
    const struct bte_raw_mesh *raw = raw_of(plan);
    if (source->kind == BTE_MESH_OF_BOX)
        BTE_TRY(generate(source, &plan->raw, err));

    /* Checked as it was meshed: refinement would hide that a chord spans several faces. */
    BTE_TRY(bte_mesh_create(raw, source->scale, mesh, err));
    if (source->kind != BTE_MESH_OF_BOX) {
        BTE_TRY(bte_check_mesh_unit(spec, *mesh, err));
        BTE_TRY(bte_check_slits(spec, *mesh, raw->file, err));
    }
    if (source->n_refinements == 0)
        return BTE_OK;
    for (int r = 0; r < source->n_refinements; r++, raw = &plan->raw) {
        BTE_SCOPED_RAW_MESH fine = {0};
        BTE_TRY(bte_refine(raw, &fine, err));
        BTE_SWAP(plan->raw, fine);
    }
    bte_mesh_destroy(*mesh);
    return bte_mesh_create(raw, source->scale, mesh, err);
}
