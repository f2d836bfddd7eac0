#include "codelets/diffusion/fourier.h"

#include "codelets/common/codelet.h"

BTE_DECLARE_TWINS(bte_fourier);

struct balance {
    const char *pack;
    struct bte_fourier fourier;
    bool with_loads;
    double rate;
    const double *temperature, *power, *wall_loads, *history;
    double *imbalance, *heat, *residual;
};

/* a + b, and what rounding takes from it (Knuth). */
BTE_KERNEL double two_sum(double a, double b, double *lost)
{
    const double sum = a + b, from_b = sum - a;
    *lost = (a - (sum - from_b)) + (b - from_b);
    return sum;
}

/* The sum over a row of its entries x (x - origin), as if in twice the precision (Ogita, Rump and Oishi,
 * 2005). In a cell 10,000 times as long as it is thick, the terms cancel to 1e-8 of their size. */
BTE_KERNEL double sum_row(const char *pack, const struct bte_packed_matrix *matrix, size_t row,
                          const double *x, double origin)
{
    const size_t *row_start = BTE_PACKED(const size_t, pack, matrix->row_start);
    const int32_t *columns = BTE_PACKED(const int32_t, pack, matrix->columns);
    const double *values = BTE_PACKED(const double, pack, matrix->values);
    double sum = 0, lost = 0;
    for (size_t at = row_start[row]; at < row_start[row + 1]; at++) {
        double of_difference, of_sum;
        const double difference = two_sum(x[columns[at]], -origin, &of_difference),
                     term = fma(values[at], difference, 0.0); /* which no compiler fuses with the sum */
        sum = two_sum(sum, term, &of_sum);
        lost += values[at] * of_difference + fma(values[at], difference, -term) + of_sum;
    }
    return sum + lost;
}

BTE_KERNEL const struct bte_outflow *outflow_at(const struct balance *b, const struct bte_outflows *all,
                                                size_t row)
{
    return BTE_PACKED(const struct bte_outflow, b->pack, all->rows) + row;
}

BTE_KERNEL double conduct_out(const struct balance *b, const struct bte_outflows *all, size_t row)
{
    const struct bte_outflow *outflow = outflow_at(b, all, row);
    const double own = b->temperature[outflow->dof];
    return sum_row(b->pack, &all->by_temperature, row, b->temperature, own) +
           (outflow->to_sinks * own -
            (b->with_loads ? sum_row(b->pack, &all->by_load, row, b->wall_loads, 0) : 0));
}

/* Q + div(k grad T) - C rate (T - history) */
BTE_KERNEL void balance_dof(const struct balance *b, size_t row)
{
    const struct bte_outflow *outflow = outflow_at(b, &b->fourier.dofs, row);
    const int32_t dof = outflow->dof;
    const double power = b->with_loads ? b->power[dof] : 0, history = b->with_loads ? b->history[dof] : 0;
    b->imbalance[dof] += power - conduct_out(b, &b->fourier.dofs, row) -
                         outflow->heat_capacity * b->rate * (b->temperature[dof] - history);
    b->residual[dof] = 0;
}

BTE_KERNEL void measure_face(const struct balance *b, size_t row)
{
    b->heat[outflow_at(b, &b->fourier.faces, row)->bdof] = conduct_out(b, &b->fourier.faces, row);
}

BTE_FUSED static void balance_all(const struct balance *b, enum bte_detail detail)
{
    BTE_FOR_EACH(balance_dof, b->fourier.dofs.by_load.n_rows, b);
    if (detail >= BTE_FIELDS)
        BTE_FOR_EACH(measure_face, b->fourier.faces.by_load.n_rows, b);
}

void BTE_TWIN(bte_fourier)(void *buffers[], void *cl_arg)
{
    const struct bte_fourier_arguments *arguments = (const struct bte_fourier_arguments *)cl_arg;
    const struct bte_transport *t = arguments->transport;
    const double *loads = bte_doubles(buffers[BTE_FOURIER_LOADS]);
    double *moments = bte_doubles(buffers[BTE_FOURIER_MOMENTS]);
    const struct balance b = {
        .pack = bte_bytes(buffers[BTE_FOURIER_PACK]),
        .fourier = *arguments->fourier,
        .with_loads = arguments->with_loads,
        .rate = arguments->rate,
        .temperature = bte_doubles(buffers[BTE_FOURIER_UNKNOWNS]) + t->block_start[BTE_LATTICE_BLOCK],
        .power = loads,
        .wall_loads = loads + t->n_dofs,
        .history = bte_doubles(buffers[BTE_FOURIER_HISTORY]),
        .imbalance = moments,
        .heat = moments + bte_moments_layout(t, arguments->detail).heat,
        .residual = bte_doubles(buffers[BTE_FOURIER_RESIDUAL]) + t->block_start[BTE_LATTICE_BLOCK],
    };
    balance_all(&b, arguments->detail);
}

#ifndef __CUDACC__

static struct starpu_perfmodel fourier_model = {.type = STARPU_HISTORY_BASED, .symbol = "starbte_fourier_1"};

struct starpu_codelet bte_fourier_codelet = {
    .name = "fourier",
    BTE_TWIN_FUNCTIONS(bte_fourier),
    .nbuffers = BTE_FOURIER_N_BUFFERS,
    .modes = {[BTE_FOURIER_PACK] = STARPU_R,
              [BTE_FOURIER_LOADS] = STARPU_R,
              [BTE_FOURIER_HISTORY] = STARPU_R,
              [BTE_FOURIER_UNKNOWNS] = STARPU_R,
              [BTE_FOURIER_MOMENTS] = STARPU_RW,
              [BTE_FOURIER_RESIDUAL] = STARPU_RW},
    .model = &fourier_model,
};

#endif
