#include "tasks/profile/usage.h"

#include <math.h>
#include <starpu.h>

#include "base/memory.h"

void bte_usage_start(void)
{
    starpu_profiling_status_set(STARPU_PROFILING_ENABLE); /* which also zeroes its counters */
}

static struct bte_worker_usage measure_worker(int worker)
{
    struct starpu_profiling_worker_info info;
    starpu_profiling_worker_get_info(worker, &info);
    const double total = 1e-6 * starpu_timing_timespec_to_us(&info.total_time),
                 busy = 1e-6 * starpu_timing_timespec_to_us(&info.executing_time);
    return (struct bte_worker_usage){true, starpu_worker_get_type(worker) == STARPU_CUDA_WORKER,
                                     info.executed_tasks, busy, fmax(total - busy, 0)};
}

static void count_bytes(double bytes[BTE_N_TRANSFERS])
{
    for (int bus = 0; bus < starpu_bus_get_count(); bus++) {
        struct starpu_profiling_bus_info info;
        starpu_bus_get_profiling_info(bus, &info);
        const bool from_gpu = starpu_node_get_kind(starpu_bus_get_src(bus)) == STARPU_CUDA_RAM,
                   to_gpu = starpu_node_get_kind(starpu_bus_get_dst(bus)) == STARPU_CUDA_RAM;
        if (from_gpu)
            bytes[to_gpu ? BTE_BETWEEN_GPUS : BTE_FROM_GPU] += (double)info.transferred_bytes;
        else if (to_gpu)
            bytes[BTE_TO_GPU] += (double)info.transferred_bytes;
    }
}

static int make_room(struct bte_usage *usage, int n_ranks, struct bte_error *err)
{
    BTE_ALLOCATE(usage->workers, (size_t)n_ranks * usage->workers_per_rank, err);
    return BTE_OK;
}

int bte_usage_take(const struct bte_ranks *ranks, struct bte_usage *usage, struct bte_error *err)
{
    const int n_workers = (int)starpu_worker_get_count(), n_ranks = bte_n_ranks(ranks);
    *usage = (struct bte_usage){.workers_per_rank = (int)bte_ranks_max(ranks, n_workers)};
    BTE_TRY(bte_ranks_agree(ranks, make_room(usage, n_ranks, err), err));
    for (int worker = 0; worker < n_workers; worker++)
        usage->workers[bte_rank(ranks) * usage->workers_per_rank + worker] = measure_worker(worker);
    count_bytes(usage->bytes);
    starpu_profiling_status_set(STARPU_PROFILING_DISABLE);

    const int per_worker = sizeof *usage->workers / sizeof(double);
    bte_ranks_sum(ranks, (double *)usage->workers, n_ranks * usage->workers_per_rank * per_worker);
    bte_ranks_sum(ranks, usage->bytes, BTE_N_TRANSFERS);
    return BTE_OK;
}
