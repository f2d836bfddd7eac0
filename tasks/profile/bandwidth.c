#include "tasks/profile/bandwidth.h"

#include <math.h>

#include "base/memory.h"
#include "tasks/algebra/vector.h"
#include "tasks/runtime/submit.h"

/* Doubles in all the x, and in all the y: 512 MiB together, which is beyond any cache. */
enum { TOTAL_SIZE = 1 << 25, N_ROUNDS = 3 };

struct pair {
    struct bte_buffer *x, *y;
};

static int fill(const struct bte_vector_space *space, struct bte_buffer **vector, struct bte_error *err)
{
    BTE_TRY(bte_vector_create(space, vector, err));
    return bte_submit_combination(space, *vector, 0, NULL, NULL, 0, err);
}

static int time_pairs(const struct bte_vector_space *space, struct pair pairs[], int n_pairs, int n_passes,
                      double *seconds, struct bte_error *err)
{
    for (struct pair *pair = pairs; pair < pairs + n_pairs; pair++) {
        BTE_TRY(fill(space, &pair->x, err));
        BTE_TRY(fill(space, &pair->y, err));
    }
    BTE_TRY(bte_runtime_wait(err));
    for (int round = 0; round < N_ROUNDS; round++) {
        const double start = bte_now();
        for (int task = 0; task < n_passes * n_pairs; task++) {
            struct pair *pair = &pairs[task % n_pairs];
            BTE_TRY(bte_submit_combination(space, pair->y, 1, &pair->x, &(double){1}, 1, err));
        }
        BTE_TRY(bte_runtime_wait(err));
        *seconds = fmin(*seconds, (bte_now() - start) / n_passes);
    }
    return BTE_OK;
}

int bte_measure_bandwidth(const struct bte_runtime *runtime, double *bytes_per_second, struct bte_error *err)
{
    const int n_pairs = runtime->n_gpus > 0 ? 1 : runtime->n_cpus;
    const struct bte_layout layout = {.size = TOTAL_SIZE / n_pairs}; /* combinations need no more */
    const struct bte_vector_space space = {.layout = &layout};
    BTE_TRY(bte_check_gpu_room(runtime, NULL, 0, 2 * layout.size, "the measurement of bandwidth", err));
    BTE_SCOPED struct pair *pairs = NULL;
    BTE_ALLOCATE(pairs, n_pairs, err);
    /* Only a lone core is so slow that one pass hides the cost of waiting for it. */
    const int n_passes = runtime->n_gpus > 0 || n_pairs > 1 ? 12 : 1;
    double seconds = INFINITY;
    const int status = time_pairs(&space, pairs, n_pairs, n_passes, &seconds, err);
    for (struct pair *pair = pairs; pair < pairs + n_pairs; pair++) {
        bte_buffer_destroy(pair->x);
        bte_buffer_destroy(pair->y);
    }
    *bytes_per_second = 3.0 * sizeof(double) * (double)layout.size * n_pairs / seconds;
    return status;
}
