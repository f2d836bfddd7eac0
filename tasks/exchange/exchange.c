#include "tasks/exchange/exchange.h"

#include <limits.h>

#include "base/memory.h"
#include "codelets/moments/rank_sum.h"
#include "tasks/exchange/codelet.h"
#include "tasks/runtime/submit.h"

const char *const bte_collective_names[BTE_BEST_COLLECTIVE + 1] = {
    [BTE_ALLGATHER] = "allgather", [BTE_ALLREDUCE] = "allreduce"};

int bte_exchanger_init(struct bte_exchanger *e, const struct bte_runtime *runtime,
                       const struct bte_transport *t, enum bte_collective collective,
                       enum bte_detail max_detail, struct bte_error *err)
{
    const size_t large = (size_t)1 << 17; /* doubles */
    const size_t n_ranks = bte_role(runtime->ranks).n_ranks,
                 size = bte_moments_size(t, max_detail, t->n_bands);
    const size_t sample =
        (size_t)t->n_sampled_cells * t->scheme.dimension * t->n_bands; /* small, and sent once */
    if (collective == BTE_BEST_COLLECTIVE)
        collective = n_ranks > 1 && n_ranks * (size - sample) > large ? BTE_ALLREDUCE : BTE_ALLGATHER;
    *e = (struct bte_exchanger){.runtime = runtime, .collective = collective};
    if (n_ranks == 1 || t->n_swept_cells == 0)
        return BTE_OK;

    const size_t gathered = collective == BTE_ALLGATHER ? n_ranks * size : 0;
    const double room =
        runtime->n_gpus > 0 ? runtime->gpu_memory : bte_memory_limit() / runtime->placement.n_node_ranks;
    if (size > INT_MAX || (double)gathered * sizeof(double) > room / 2)
        return BTE_REJECT(
            err, BTE_NOWHERE,
            "an exchange of %.3g GB is too large; use --collective allreduce, or no band temperatures",
            8e-9 * (double)(size + gathered));
    BTE_TRY(bte_buffer_create(gathered, &e->gathered, err));
    return bte_exchange_reserve(runtime->exchange, size + gathered, err);
}

void bte_exchanger_free(struct bte_exchanger *e)
{
    bte_buffer_destroy(e->gathered);
}

int bte_submit_exchange(const struct bte_exchanger *e, const struct bte_sweeper *sweeper,
                        const struct bte_pass *pass, struct bte_error *err)
{
    const struct bte_transport *t = &sweeper->problem->transport;
    const struct bte_rank_sum_arguments sum = {bte_moments_size(t, pass->detail, t->n_bands),
                                               bte_role(e->runtime->ranks).n_ranks};
    if (sum.n_ranks == 1 || t->n_swept_cells == 0)
        return BTE_OK;

    struct bte_buffer *moments = sweeper->moments[pass->detail];
    const struct bte_exchange_arguments arguments = {e->runtime->exchange, (int)sum.size,
                                                     e->collective == BTE_ALLGATHER};
    struct starpu_data_descr buffers[] = {
        [BTE_EXCHANGE_MOMENTS] = bte_use(moments, arguments.gathers ? STARPU_R : STARPU_RW),
        [BTE_EXCHANGE_GATHERED] = bte_use(e->gathered, STARPU_W),
    };
    BTE_TRY(bte_submit(&(struct bte_task){&bte_exchange_codelet, buffers, 1 + arguments.gathers, &arguments,
                                          sizeof arguments, BTE_ON_FIRST_WORKER},
                       err));
    if (!arguments.gathers)
        return BTE_OK;

    struct starpu_data_descr sum_buffers[BTE_RANK_SUM_N_BUFFERS] = {
        [BTE_RANK_SUM_GATHERED] = bte_use(e->gathered, STARPU_R),
        [BTE_RANK_SUM_MOMENTS] = bte_use(moments, STARPU_W),
    };
    return bte_submit(&(struct bte_task){&bte_rank_sum_codelet, sum_buffers, BTE_COUNT(sum_buffers), &sum,
                                         sizeof sum, BTE_NEAR_FIELDS},
                      err);
}
