#include "tasks/runtime/runtime.h"

#include <errno.h>
#include <math.h>
#include <pmmintrin.h>
#include <starpu.h>
#include <string.h>

#include "base/folder.h"
#include "base/memory.h"
#include "codelets/common/fault.h"
#include "codelets/sweep/sweep.h"
#include "tasks/policies/models.h"
#include "tasks/policies/policy.h"
#include "tasks/runtime/buses.h"
#include "tasks/runtime/simulation.h"
#include "tasks/runtime/threads.h"

#ifdef BTE_WITH_CUDA
#define NO_GPU_REASON ""
#else
#define NO_GPU_REASON ": this build has no CUDA"
#endif

/* StarPU keeps its arrays by CUDA's device number, and does not check those that it is given. */
static int check_device_limit(const struct bte_placement *placement, int n_gpus, struct bte_error *err)
{
    if (n_gpus == 0 || placement->gpus[n_gpus - 1] < STARPU_MAXCUDADEVS)
        return BTE_OK;
    return BTE_FAIL(
        err,
        "GPU %d is beyond the %d that this StarPU can drive. Show each rank only its own GPUs, with "
        "CUDA_VISIBLE_DEVICES or Slurm's --gpus-per-task; or build StarPU with a larger "
        "--enable-maxcudadev",
        placement->gpus[n_gpus - 1], STARPU_MAXCUDADEVS);
}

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
    BTE_TRY(check_device_limit(placement, conf->ncuda, err));
    conf->nopencl = conf->nhip = 0;

    conf->use_explicit_workers_cuda_gpuid = true;
    for (int worker = 0; worker < conf->ncuda; worker++)
        conf->workers_cuda_gpuid[worker] = placement->gpus[worker];
    /* Lone processes that each take a few cores, as those of a pool do, would all be bound to the first. */
    const bool leaves_cores =
        bte_n_ranks(runtime->ranks) == 1 && conf->ncuda == 0 && conf->ncpus < placement->n_cores;
    runtime->is_crowded = conf->ncpus + conf->ncuda > placement->n_cores;
    runtime->bound = !runtime->is_crowded && !leaves_cores;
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
static double limit_gpu_memory(const struct bte_placement *placement, struct bte_environment *environment)
{
    const double megabyte = 1 << 20, chunks = 16 * 32 * megabyte;
    char share[32];
    snprintf(share, sizeof share, "%.0f", 0.8 * placement->gpu_memory / placement->ranks_per_gpu / megabyte);
    if (placement->ranks_per_gpu > 1)
        bte_set_default_variable(environment, "STARPU_LIMIT_CUDA_MEM", share);
    const int limit = starpu_getenv_number("STARPU_LIMIT_CUDA_MEM");
    if ((limit >= 0 ? limit * megabyte : placement->gpu_memory) > 8 * chunks)
        return chunks;
    bte_set_variable(environment, "STARPU_SUBALLOCATOR", "0");
    return 0;
}

/* StarPU would wait for ever for what other programs and libraries hold. */
void bte_measure_gpu_memory(struct bte_runtime *runtime)
{
    runtime->gpu_memory = INFINITY;
    for (int gpu = 0; gpu < runtime->n_gpus; gpu++) {
        const unsigned node =
            starpu_worker_get_memory_node(starpu_worker_get_by_type(STARPU_CUDA_WORKER, gpu));
        double room = (double)starpu_memory_get_total(node);
        if (!bte_is_simulated)
            room = fmin(room, bte_free_gpu_memory(runtime->placement.gpus[gpu]) +
                                  (double)starpu_memory_get_used(node));
        runtime->gpu_memory = fmin(runtime->gpu_memory, fmax(room - runtime->gpu_reserve, 0));
    }
    bte_choose_first_gpu();
}

static int start_starpu(struct bte_runtime *runtime, const struct bte_runtime_request *request,
                        struct starpu_conf *conf, struct bte_error *err)
{
    conf->precedence_over_environment_variables = true;
    conf->catch_signals = false;
    struct bte_environment *environment = &runtime->environment;
    bte_set_default_variable(environment, "STARPU_SILENT", "1");
    bte_spare_hwloc_devices(environment, conf->ncuda > 0);
    if (!runtime->bound)
        bte_set_variable(environment, "STARPU_WORKERS_NOBIND", "1");
    runtime->gpu_reserve = conf->ncuda > 0 ? limit_gpu_memory(&runtime->placement, environment) : 0;
    BTE_SCOPED_BUSES buses = {0};
    if (!bte_is_simulated && conf->bus_calibrate <= 0) /* which STARPU_BUS_CALIBRATE asks for */
        BTE_TRY(bte_describe_buses(&buses, &runtime->placement, environment, err));
    const int n_gpus = conf->ncuda, code = starpu_init(conf);
    if (code != 0)
        return BTE_FAIL(err, "cannot start StarPU: %s", strerror(-code));
    bte_let_workers_nap();
    bte_lead_workers_to_gpu();
    starpu_execute_on_each_worker(flush_subnormals, NULL, STARPU_CPU);
    starpu_malloc_set_align(64); /* a cache line, and the widest vector */
    if (runtime->gpu_reserve > 0 &&
        !request->shares_tiles) /* pinning is slow, and pays only if buffers keep moving */
        starpu_malloc_on_node_set_default_flags(STARPU_MAIN_RAM, STARPU_MALLOC_COUNT);
    starpu_pause();

    runtime->n_cpus = (int)starpu_cpu_worker_get_count();
    runtime->n_gpus = (int)starpu_cuda_worker_get_count();
    if (runtime->n_gpus > n_gpus)
        return BTE_REJECT(err, BTE_NOWHERE, "STARPU_NWORKER_PER_CUDA must be 1, since a sweep fills its GPU");
    runtime->policy = starpu_sched_get_sched_policy()->policy_name;
    bte_measure_gpu_memory(runtime);
    if (runtime->n_gpus < n_gpus)
        return BTE_FAIL(err, "StarPU started %d of the %d GPU workers", runtime->n_gpus, n_gpus);
    return BTE_OK;
}

/* StarPU writes the trace when it stops, and then converts it for ViTE. */
static int ask_for_fxt_trace(struct bte_runtime *runtime, const char *folder, struct bte_error *err)
{
    BTE_SCOPED char *own_folder = NULL;
    BTE_TRY(bte_format(&own_folder, err, "%s/starpu/rank-%d", folder, bte_rank(runtime->ranks)));
    if (!bte_make_folder(own_folder))
        return BTE_FAIL(err, "cannot write StarPU's trace to %s: %s", own_folder, strerror(errno));
    bte_set_variable(&runtime->environment, "STARPU_FXT_TRACE", "1");
    bte_set_variable(&runtime->environment, "STARPU_FXT_PREFIX", own_folder);
    bte_set_default_variable(&runtime->environment, "STARPU_GENERATE_TRACE", "1");
    return BTE_OK;
}

static int configure(struct bte_runtime *runtime, const struct bte_runtime_request *request,
                     struct starpu_conf *conf, struct bte_error *err)
{
    if (!bte_sweep_simd())
        return BTE_REJECT(err, BTE_NOWHERE, "STARBTE_SIMD must be sse2, avx2 or avx512");
    BTE_TRY(bte_find_model_folder(&runtime->environment, err));
    if (request->trace_folder && bte_starpu_has_fxt())
        BTE_TRY(ask_for_fxt_trace(runtime, request->trace_folder, err));
    BTE_TRY(bte_simulation_start(&runtime->placement, err));
    BTE_TRY(choose_workers(runtime, conf, err));
    for (int worker = 0; worker < conf->ncuda && !bte_is_simulated; worker++)
        BTE_TRY(bte_check_gpu(runtime->placement.gpus[worker], err));
    BTE_TRY(bte_require_threads(conf->ncpus + conf->ncuda, err));
    return bte_find_policy(request->policy ? request->policy : conf->sched_policy_name, conf->ncuda,
                           &conf->sched_policy, err);
}

static int start_workers(struct bte_runtime *runtime, const struct bte_runtime_request *request,
                         struct starpu_conf *conf, struct bte_error *err)
{
    int status = bte_ranks_agree(runtime->ranks, configure(runtime, request, conf, err), err);
    if (status == BTE_OK)
        status = bte_ranks_agree(runtime->ranks, start_starpu(runtime, request, conf, err), err);
    bte_swap_environment(&runtime->environment);
    return status;
}

static int find_speed(const struct bte_runtime *runtime, double *speed, struct bte_error *err)
{
    const char *stated = getenv("STARBTE_SPEED");
    char *end = NULL;
    *speed = stated ? strtod(stated, &end)
             : runtime->n_gpus == 0
                 ? runtime->n_cpus
                 : runtime->n_gpus * runtime->placement.gpu_speed / runtime->placement.ranks_per_gpu;
    if (stated && (*end || !(*speed >= 1e-6 && *speed <= 1e6)))
        return BTE_REJECT(err, BTE_NOWHERE, "STARBTE_SPEED must be from 1e-6 to 1e6 cores, not '%s'", stated);
    return BTE_OK;
}

static int join_ranks(struct bte_runtime *runtime, struct bte_ranks *ranks, enum bte_exchange_kind exchange,
                      struct bte_error *err)
{
    struct bte_rank_workers own = {runtime->n_cpus, .n_gpus = runtime->n_gpus};
    BTE_TRY(bte_ranks_agree(ranks, find_speed(runtime, &own.speed, err), err));
    BTE_TRY(bte_roster_init(&runtime->roster, ranks, own, err));
    return bte_exchange_create(ranks, exchange, &runtime->placement, &runtime->roster, &runtime->exchange,
                               err);
}

static int check_starpu_is_free(struct bte_error *err)
{
    return starpu_is_initialized() ? BTE_FAIL(err, "StarPU is already running in this process") : BTE_OK;
}

void bte_runtime_serve_setup(const struct bte_ranks *ranks, int n_cpus)
{
    const int asked = n_cpus == BTE_DEFAULT_COUNT ? starpu_getenv_number("STARPU_NCPU") : n_cpus,
              n_processors = bte_count_processors(ranks);
    const int n_threads = asked > 0 ? BTE_MIN(asked, n_processors) : n_processors;
    bte_set_loop_threads(n_threads);
    bte_set_lead_threads(bte_count_node_threads(ranks, n_threads));
    bte_simulate_clock();
}

int bte_runtime_start(struct bte_runtime *runtime, struct bte_ranks *ranks,
                      const struct bte_runtime_request *request, struct bte_error *err)
{
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    if (request->n_cpus != BTE_DEFAULT_COUNT)
        conf.ncpus = request->n_cpus;
    if (request->n_gpus != BTE_DEFAULT_COUNT)
        conf.ncuda = request->n_gpus;

    *runtime = (struct bte_runtime){.ranks = ranks};
    BTE_TRY(bte_ranks_agree(ranks, check_starpu_is_free(err), err));
    BTE_TRY(bte_place_rank(ranks, conf.ncuda != 0, &runtime->placement, err));

    /* The exchange comes last, since a StarPU that is asked to measure the buses resets the GPUs. */
    void *callers_context = bte_cuda_context();
    int status = start_workers(runtime, request, &conf, err);
    if (status == BTE_OK) {
        bte_choose_first_gpu();
        status = join_ranks(runtime, ranks, request->exchange, err);
    }
    if (status != BTE_OK)
        bte_runtime_stop(runtime);
    bte_restore_cuda_context(callers_context);
    return status;
}

void bte_runtime_stop(struct bte_runtime *runtime)
{
    void *callers_context = bte_cuda_context();
    bte_swap_environment(&runtime->environment);
    if (starpu_is_initialized()) {
        bte_choose_first_gpu();
        bte_exchange_destroy(runtime->exchange);
        runtime->exchange = NULL;
        starpu_resume();
        starpu_shutdown();
    }
    free(runtime->roster.workers);
    runtime->roster.workers = NULL;
    bte_restore_environment(&runtime->environment);
    bte_restore_cuda_context(callers_context);
    bte_simulation_stop();
}

void bte_runtime_wake(void)
{
    bte_borrow_thread();
    starpu_resume();
}

void bte_runtime_sleep(void)
{
    bte_return_thread();
    starpu_pause();
}

struct overlap {
    bte_job *first, *second;
    void *context;
};

static int run_first(void *overlap, struct bte_error *err)
{
    const struct overlap *o = overlap;
    bte_choose_first_gpu();
    return o->first(o->context, err);
}

static int run_second(void *overlap, struct bte_error *err)
{
    const struct overlap *o = overlap;
    return o->second(o->context, err);
}

/* SimGrid knows only the threads that it has started. */
int bte_runtime_overlap(bte_job *first, bte_job *second, void *context, struct bte_error *err)
{
    if (!bte_is_simulated)
        return bte_run_side_by_side(run_first, run_second, &(struct overlap){first, second, context}, err);
    BTE_TRY(first(context, err));
    return second(context, err);
}

int bte_runtime_wait(struct bte_error *err)
{
    starpu_task_wait_for_all();
    return bte_check_tasks(err);
}

int bte_check_tasks(struct bte_error *err)
{
    const char *fault = bte_take_fault();
    return fault ? BTE_FAIL(err, "a task failed: %s", fault) : BTE_OK;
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
