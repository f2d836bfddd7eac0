#include "codelets/moments/band_temperature.h"

#include "codelets/common/codelet.h"

BTE_DECLARE_TWINS(bte_band_temperature);

struct band_sum {
    const double *partial;
    double *total;
    size_t partial_columns, total_columns;
};

BTE_KERNEL void add_entry(const struct band_sum *sum, size_t i)
{
    sum->total[i] += sum->partial[i];
}

BTE_KERNEL void add_row(const struct band_sum *sum, size_t row)
{
    for (size_t band = 0; band < sum->partial_columns; band++)
        sum->total[row * sum->total_columns + band] += sum->partial[row * sum->partial_columns + band];
}

void BTE_TWIN(bte_band_temperature)(void *buffers[], void *cl_arg)
{
    const struct bte_band_arguments *arguments = (const struct bte_band_arguments *)cl_arg;
    const struct bte_transport *t = arguments->transport;
    const struct bte_moments layout = bte_moments_layout(t, arguments->detail);
    double *total = bte_doubles(buffers[BTE_BAND_TOTAL]);
    if (arguments->starts_total)
        bte_clear(total, bte_moments_size(t, arguments->detail, t->n_bands));

    for (int p = 0; p < arguments->n_partials; p++) {
        struct band_sum sum = {bte_doubles(buffers[BTE_BAND_PARTIALS + p]), total, (size_t)arguments->n_bands,
                               (size_t)t->n_bands};
        BTE_FOR_EACH(add_entry, layout.by_band, &sum);
        sum.partial += layout.by_band;
        sum.total += layout.by_band + arguments->first_band;
        BTE_FOR_EACH(add_row, layout.n_rows, &sum);
    }
}

#ifndef __CUDACC__

static struct starpu_perfmodel band_model = {.type = STARPU_HISTORY_BASED,
                                             .symbol = "starbte_band_temperature_1"};

struct starpu_codelet bte_band_temperature_codelet = {
    .name = "band_temperature",
    BTE_TWIN_FUNCTIONS(bte_band_temperature),
    .nbuffers = STARPU_VARIABLE_NBUFFERS,
    .model = &band_model,
};

#endif
