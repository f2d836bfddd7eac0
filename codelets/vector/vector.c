#include "codelets/vector/vector.h"

#include "base/memory.h"
#include "codelets/common/codelet.h"

BTE_DECLARE_TWINS(bte_combine);
BTE_DECLARE_TWINS(bte_dot);

/* A CPU takes stretches that fit its cache, so that the inner loops vectorise. */
#ifdef __CUDACC__
enum { STRETCH = 1 };
#else
enum { STRETCH = 1024 };
#endif

static void find_terms(void *buffers[], int n_terms, const double *terms[BTE_VECTOR_BATCH])
{
    for (int term = 0; term < n_terms; term++)
        terms[term] = bte_doubles(buffers[term]);
}

struct combination {
    struct bte_combine_arguments arguments;
    double *target;
    const double *terms[BTE_VECTOR_BATCH];
};

BTE_KERNEL void combine_stretch(const struct combination *c, size_t stretch)
{
    const size_t start = stretch * STRETCH, count = BTE_MIN((size_t)STRETCH, c->arguments.size - start);
    const double keep = c->arguments.keep;
    double sum[STRETCH];
    for (size_t i = 0; i < count; i++)
        sum[i] = keep == 0 ? 0 : keep * c->target[start + i];
    for (int term = 0; term < c->arguments.n_terms; term++)
        for (size_t i = 0; i < count; i++)
            sum[i] += c->arguments.factors[term] * c->terms[term][start + i];
    for (size_t i = 0; i < count; i++)
        c->target[start + i] = sum[i];
}

BTE_WIDE static void combine(const struct combination *c)
{
    BTE_FOR_EACH(combine_stretch, BTE_CEIL_DIV(c->arguments.size, STRETCH), c);
}

void BTE_TWIN(bte_combine)(void *buffers[], void *cl_arg)
{
    struct combination c = {
        *(const struct bte_combine_arguments *)cl_arg, bte_doubles(buffers[BTE_COMBINE_TARGET]), {NULL}};
    find_terms(buffers + BTE_COMBINE_TERMS, c.arguments.n_terms, c.terms);
    combine(&c);
}

struct products {
    struct bte_dot_ranges ranges;
    int n_terms;
    const float *weights;
    const double *vector, *terms[BTE_VECTOR_BATCH];
    double *scratch, *results;
};

#ifdef __CUDACC__

enum { SUM_THREADS = 1024 };

/* Each thread sums a chain of entries a grid apart; then a block for each term sums the chains. */
BTE_KERNEL void sum_chain(const struct products *p, size_t chain)
{
    double sums[BTE_VECTOR_BATCH] = {0};
    for (int range = 0; range < BTE_N_OWNERS; range++)
        for (size_t i = p->ranges.start[range] + chain; i < p->ranges.end[range]; i += BTE_DOT_CHAINS) {
            const double weighted = p->weights[i] * p->vector[i];
            BTE_UNROLL
            for (int term = 0; term < BTE_VECTOR_BATCH; term++)
                if (term < p->n_terms)
                    sums[term] += weighted * p->terms[term][i];
        }
    BTE_UNROLL
    for (int term = 0; term < BTE_VECTOR_BATCH; term++)
        p->scratch[term * BTE_DOT_CHAINS + chain] = sums[term];
}

__global__ void sum_chains(const BTE_GRID_CONSTANT struct products p)
{
    __shared__ double sums[SUM_THREADS];
    double sum = 0;
    for (int chain = threadIdx.x; chain < BTE_DOT_CHAINS; chain += SUM_THREADS)
        sum += p.scratch[blockIdx.x * BTE_DOT_CHAINS + chain];
    sums[threadIdx.x] = sum;
    for (int half = SUM_THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        p.results[blockIdx.x] = sums[0];
}

static void sum_products(const struct products *p)
{
    BTE_FOR_EACH(sum_chain, BTE_DOT_CHAINS, p);
    sum_chains<<<p->n_terms, SUM_THREADS, 0, starpu_cuda_get_local_stream()>>>(*p);
    bte_check_cuda(cudaGetLastError());
}

#else

/* Independent sums, so that the loop vectorises. */
BTE_INLINE double dot_stretch(const double *a, const double *b, size_t count)
{
    enum { SUMS = 16 };
    double sums[SUMS] = {0}, total = 0;
    size_t i = 0;
    for (; i + SUMS <= count; i += SUMS)
        for (int s = 0; s < SUMS; s++)
            sums[s] += a[i + s] * b[i + s];
    for (; i < count; i++)
        total += a[i] * b[i];
    for (int s = 0; s < SUMS; s++)
        total += sums[s];
    return total;
}

BTE_WIDE static void sum_products(const struct products *p)
{
    for (int range = 0; range < BTE_N_OWNERS; range++)
        for (size_t start = p->ranges.start[range]; start < p->ranges.end[range]; start += STRETCH) {
            const size_t count = BTE_MIN((size_t)STRETCH, p->ranges.end[range] - start);
            double weighted[STRETCH];
            for (size_t i = 0; i < count; i++)
                weighted[i] = p->weights[start + i] * p->vector[start + i];
            for (int term = 0; term < p->n_terms; term++)
                p->results[term] += dot_stretch(weighted, p->terms[term] + start, count);
        }
}

#endif

void BTE_TWIN(bte_dot)(void *buffers[], void *cl_arg)
{
    const struct bte_dot_arguments *arguments = (const struct bte_dot_arguments *)cl_arg;
    struct products p = {.ranges = arguments->ranges,
                         .n_terms = arguments->n_terms,
                         .weights = (const float *)bte_buffer_data(buffers[BTE_DOT_WEIGHTS]),
                         .vector = bte_doubles(buffers[BTE_DOT_VECTOR]),
                         .scratch = bte_doubles(buffers[BTE_DOT_SCRATCH]),
                         .results = bte_doubles(buffers[BTE_DOT_RESULTS])};
    find_terms(buffers + BTE_DOT_TERMS, p.n_terms, p.terms);
    bte_clear(p.results, BTE_VECTOR_BATCH);
    sum_products(&p);
}

#ifndef __CUDACC__

static struct starpu_perfmodel combine_model = {.type = STARPU_HISTORY_BASED, .symbol = "starbte_combine_1"};
static struct starpu_perfmodel dot_model = {.type = STARPU_HISTORY_BASED, .symbol = "starbte_dot_1"};

struct starpu_codelet bte_combine_codelet = {
    .name = "combine",
    BTE_TWIN_FUNCTIONS(bte_combine),
    .nbuffers = STARPU_VARIABLE_NBUFFERS,
    .model = &combine_model,
};

struct starpu_codelet bte_dot_codelet = {
    .name = "dot",
    BTE_TWIN_FUNCTIONS(bte_dot),
    .nbuffers = STARPU_VARIABLE_NBUFFERS,
    .model = &dot_model,
};

#endif
