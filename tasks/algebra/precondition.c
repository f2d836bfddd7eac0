#include "tasks/algebra/precondition.h"

#include "base/memory.h"
#include "tasks/runtime/submit.h"

int bte_preconditioner_init(struct bte_preconditioner *c, const struct bte_runtime *runtime,
                            const struct bte_sweeper *sweeper, const struct bte_hierarchy *hierarchy,
                            const struct bte_pack *pack, struct bte_error *err)
{
    *c = (struct bte_preconditioner){.hierarchy = hierarchy};
    BTE_TRY(bte_buffer_borrow(pack->bytes, pack->size, &c->pack, err));
    BTE_TRY(bte_scratch_create(bte_precondition_scratch_size(&sweeper->problem->transport, hierarchy),
                               &c->scratch, err));
    struct bte_buffer *buffers[] = {sweeper->pack, c->pack, sweeper->moments[BTE_FIELDS], c->scratch};
    return bte_check_gpu_room(runtime, buffers, BTE_COUNT(buffers),
                              bte_vector_size(&sweeper->problem->transport), "the diffusion correction", err);
}

void bte_preconditioner_free(struct bte_preconditioner *c)
{
    bte_buffer_destroy(c->pack);
    bte_buffer_destroy(c->scratch);
    *c = (struct bte_preconditioner){0};
}

int bte_submit_preconditioner(const struct bte_preconditioner *c, const struct bte_sweeper *sweeper,
                              const struct bte_pass *pass, struct bte_error *err)
{
    const struct bte_precondition_arguments arguments = {&sweeper->problem->transport, c->hierarchy,
                                                         pass->detail, pass->rate};
    struct starpu_data_descr buffers[BTE_PRECONDITION_N_BUFFERS] = {
        [BTE_PRECONDITION_TRANSPORT] = bte_use(sweeper->pack, STARPU_R),
        [BTE_PRECONDITION_HIERARCHY] = bte_use(c->pack, STARPU_R),
        [BTE_PRECONDITION_MOMENTS] = bte_use(sweeper->moments[pass->detail], STARPU_R),
        [BTE_PRECONDITION_RESIDUAL] = bte_use(pass->residual, STARPU_RW),
        [BTE_PRECONDITION_SCRATCH] = bte_use(c->scratch, STARPU_SCRATCH),
    };
    return bte_submit(&(struct bte_task){&bte_precondition_codelet, buffers, BTE_COUNT(buffers), &arguments,
                                         sizeof arguments, BTE_NEAR_FIELDS},
                      err);
}
