#include "tasks/runtime.h"

#include <errno.h>
#include <math.h>
#include <pmmintrin.h>
#include <starpu.h>
#include <string.h>
#include <time.h>

#include "base/folder.h"
#include "base/memory.h"
#include "codelets/common/fault.h"
#include "codelets/sweep.h"
#include "tasks/policies/models.h"
#include "tasks/policies/policy.h"
#include "tasks/runtime/simulation.h"
#include "tasks/runtime/threads.h"

#ifdef BTE_WITH_CUDA
#define NO_GPU_REASON ""
#else
#define NO_GPU_REASON ": this build has no CUDA"
#endif

static int choose_workers(struct bte_runtime *runtime, struct starpu_conf *conf, struct bte_error *err)
{
    const struct bte_placement *placement = &runtime->placement;
    if (conf->ncuda > placement->n_gpus)
        return BTE_REJECT(err, BTE_NOWHERE, "%d GPU workers were asked for, but %d GPUs are available%s",
                          conf->ncuda, placement->n_gpus, NO_GPU_REASON);
    if (conf->ncpus > STARPU_MAXCPUS)
        return BTE_REJECT(err, BTE_NOWHERE, "this StarPU was built for at most %d CPU workers",
                          STARPU_MAXCPUS);
    if (conf->ncuda < 0)
        conf->ncuda = placement->n_gpus;
    if (conf->ncpus < 0) /* each GPU takes a core to drive it */
        conf->ncpus = BTE_MIN(BTE_MAX(placement->n_cores - conf->ncuda, conf->ncuda == 0), STARPU_MAXCPUS);
    if (conf->ncpus + conf->ncuda == 0)
        return BTE_REJECT(err, BTE_NOWHERE, "no workers: ask for at least one CPU or GPU");
    conf->nopencl = 0;

    conf->use_explicit_workers_cuda_gpuid = true;
    for (int worker = 0; worker < conf->ncuda; worker++)
        conf->workers_cuda_gpuid[worker] = placement->gpus[worker];
    runtime->bound = conf->ncpus + conf->ncuda <= placement->n_cores;
    conf->use_explicit_workers_bindid = runtime->bound;
    for (int worker = 0; runtime->bound && worker < STARPU_NMAXWORKERS; worker++)
        conf->workers_bindid[worker] = placement->cores[worker % placement->n_cores];
    return BTE_OK;
}

/* Intensities decay to nothing far from a source, and many processors are very slow on subnormal numbers. */
static void flush_subnormals(void *unused)
{
    (void)unused;
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}

/* StarPU puts small buffers in chunks of 32 MB, which one task's can pin down although they are nearly empty.
 * Returns the bytes that a task must leave for that. A GPU that cannot spare them does without chunks. */
static double limit_gpu_memory(const struct bte_placement *placement)
{
    const double megabyte = 1 << 20, chunks = 16 * 32 * megabyte;
    char share[32];
    snprintf(share, sizeof share, "%.0f", 0.8 * placement->gpu_memory / placement->ranks_per_gpu / megabyte);
    if (placement->ranks_per_gpu > 1)
        setenv("STARPU_LIMIT_CUDA_MEM", share, false);
    const int limit = starpu_getenv_number("STARPU_LIMIT_CUDA_MEM");
    if ((limit >= 0 ? limit * megabyte : placement->gpu_memory) > 8 * chunks)
        return chunks;
    setenv("STARPU_SUBALLOCATOR", "0", true);
    return 0;
}

static int start_starpu(struct bte_runtime *runtime, const struct bte_runtime_request *request,
                        struct starpu_conf *conf, struct bte_error *err)
{
    conf->precedence_over_environment_variables = true;
    conf->catch_signals = false;
    setenv("STARPU_SILENT", "1", false);
    if (!runtime->bound)
        setenv("STARPU_WORKERS_NOBIND", "1", true);
    const double reserve = conf->ncuda > 0 ? limit_gpu_memory(&runtime->placement) : 0;
    const int n_gpus = conf->ncuda, code = starpu_init(conf);
    if (code != 0)
        return BTE_FAIL(err, "cannot start StarPU: %s", strerror(-code));
    bte_let_workers_nap();
    starpu_execute_on_each_worker(flush_subnormals, NULL, STARPU_CPU);
    starpu_malloc_set_align(64); /* a cache line, and the widest vector */
    runtime->pins =
        reserve == 0 || request->shares_tiles; /* it is slow, and pays only if buffers keep moving */
    if (!runtime->pins)
        starpu_malloc_on_node_set_default_flags(STARPU_MAIN_RAM, STARPU_MALLOC_COUNT);
    starpu_pause();

    runtime->n_cpus = (int)starpu_cpu_worker_get_count();
    runtime->n_gpus = (int)starpu_cuda_worker_get_count();
    runtime->policy = starpu_sched_get_sched_policy()->policy_name;
    runtime->gpu_memory = INFINITY;
    for (int gpu = 0; gpu < runtime->n_gpus; gpu++) {
        const unsigned node =
            starpu_worker_get_memory_node(starpu_worker_get_by_type(STARPU_CUDA_WORKER, gpu));
        runtime->gpu_memory = fmin(runtime->gpu_memory, (double)starpu_memory_get_total(node) - reserve);
    }
    if (runtime->n_gpus < n_gpus)
        return BTE_FAIL(err, "StarPU started %d of the %d GPU workers", runtime->n_gpus, n_gpus);
    return BTE_OK;
}

/* StarPU writes the trace when it stops, and then converts it for ViTE. */
static int ask_for_fxt_trace(const char *folder, int rank, struct bte_error *err)
{
    BTE_SCOPED char *own_folder = NULL;
    BTE_TRY(bte_format(&own_folder, err, "%s/starpu/rank-%d", folder, rank));
    if (!bte_make_folder(own_folder))
        return BTE_FAIL(err, "cannot write StarPU's trace to %s: %s", own_folder, strerror(errno));
    setenv("STARPU_FXT_TRACE", "1", true);
    setenv("STARPU_FXT_PREFIX", own_folder, true);
    setenv("STARPU_GENERATE_TRACE", "1", false);
    return BTE_OK;
}

static int configure(struct bte_runtime *runtime, const struct bte_runtime_request *request,
                     struct starpu_conf *conf, struct bte_error *err)
{
    if (starpu_is_initialized())
        return BTE_FAIL(err, "StarPU is already running in this process");
    if (!bte_sweep_simd())
        return BTE_REJECT(err, BTE_NOWHERE, "STARBTE_SIMD must be sse2, avx2 or avx512");
    BTE_TRY(bte_find_model_folder(err));
    if (request->trace_folder && bte_starpu_has_fxt())
        BTE_TRY(ask_for_fxt_trace(request->trace_folder, bte_rank(runtime->ranks), err));
    BTE_TRY(bte_simulation_start(&runtime->placement, err));
    BTE_TRY(choose_workers(runtime, conf, err));
    return bte_find_policy(request->policy ? request->policy : conf->sched_policy_name, conf->ncuda,
                           &conf->sched_policy, err);
}

int bte_runtime_start(struct bte_runtime *runtime, const struct bte_ranks *ranks,
                      const struct bte_runtime_request *request, struct bte_error *err)
{
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    if (request->n_cpus != BTE_DEFAULT_COUNT)
        conf.ncpus = request->n_cpus;
    if (request->n_gpus != BTE_DEFAULT_COUNT)
        conf.ncuda = request->n_gpus;

    *runtime = (struct bte_runtime){.ranks = ranks};
    BTE_TRY(bte_place_rank(ranks, conf.ncuda != 0, &runtime->placement, err));
    BTE_TRY(bte_ranks_agree(ranks, configure(runtime, request, &conf, err), err));
    int status = bte_exchange_create(ranks, request->exchange, &runtime->placement, conf.ncuda,
                                     &runtime->exchange, err);

    /* A node's first start measures its buses into a file, which its other ranks must then only read. */
    const bool leads_node = runtime->placement.node_rank == 0;
    if (status == BTE_OK)
        status =
            bte_ranks_agree(ranks, leads_node ? start_starpu(runtime, request, &conf, err) : BTE_OK, err);
    if (status == BTE_OK)
        status =
            bte_ranks_agree(ranks, leads_node ? BTE_OK : start_starpu(runtime, request, &conf, err), err);
    if (status != BTE_OK)
        bte_runtime_stop(runtime);
    return status;
}

void bte_runtime_stop(struct bte_runtime *runtime)
{
    bte_exchange_destroy(runtime->exchange);
    runtime->exchange = NULL;
    if (starpu_is_initialized()) {
        starpu_resume();
        starpu_shutdown();
    }
    bte_simulation_stop();
}

void bte_runtime_wake(void)
{
    bte_avoid_gpu_drivers();
    starpu_resume();
}

void bte_runtime_sleep(void)
{
    bte_restore_affinity();
    starpu_pause();
}

int bte_runtime_wait(struct bte_error *err)
{
    starpu_task_wait_for_all();
    const char *fault = bte_take_fault();
    return fault ? BTE_FAIL(err, "a task failed: %s", fault) : BTE_OK;
}

double bte_now(void)
{
    if (bte_is_simulated)
        return 1e-6 * starpu_timing_now();
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

const char *bte_gpu_name(int index)
{
#ifdef BTE_WITH_CUDA
    if (index < (int)starpu_cuda_worker_get_count())
        return starpu_cuda_get_device_properties(starpu_worker_get_by_type(STARPU_CUDA_WORKER, index))->name;
#endif
    (void)index;
    return NULL;
}

void bte_starpu_version(int version[3])
{
    starpu_get_version(&version[0], &version[1], &version[2]);
}

bool bte_starpu_has_fxt(void)
{
#ifdef STARPU_USE_FXT
    return true;
#else
    return false;
#endif
}
