#include "codelets/moments/rank_sum.h"

#include "codelets/common/codelet.h"

BTE_DECLARE_TWINS(bte_rank_sum);

struct rank_sum {
    struct bte_rank_sum_arguments arguments;
    const double *gathered;
    double *moments;
};

BTE_KERNEL void sum_ranks(const struct rank_sum *s, size_t i)
{
    double sum = 0;
    for (int rank = 0; rank < s->arguments.n_ranks; rank++)
        sum += s->gathered[rank * s->arguments.size + i];
    s->moments[i] = sum;
}

void BTE_TWIN(bte_rank_sum)(void *buffers[], void *cl_arg)
{
    const struct rank_sum sum = {*(const struct bte_rank_sum_arguments *)cl_arg,
                                 bte_doubles(buffers[BTE_RANK_SUM_GATHERED]),
                                 bte_doubles(buffers[BTE_RANK_SUM_MOMENTS])};
    BTE_FOR_EACH(sum_ranks, sum.arguments.size, &sum);
}

#ifndef __CUDACC__

static struct starpu_perfmodel rank_sum_model = {.type = STARPU_HISTORY_BASED,
                                                 .symbol = "starbte_rank_sum_1"};

struct starpu_codelet bte_rank_sum_codelet = {
    .name = "rank_sum",
    BTE_TWIN_FUNCTIONS(bte_rank_sum),
    .nbuffers = BTE_RANK_SUM_N_BUFFERS,
    .modes = {[BTE_RANK_SUM_GATHERED] = STARPU_R, [BTE_RANK_SUM_MOMENTS] = STARPU_W},
    .model = &rank_sum_model,
};

#endif
