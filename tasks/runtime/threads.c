#include "tasks/runtime/threads.h"

#include <math.h>
#include <starpu.h>
#include <time.h>

#include "base/memory.h"
#include "tasks/runtime/runtime.h"
#include "tasks/runtime/simulation.h"

int bte_require_threads(int n_workers, struct bte_error *err)
{
    const double starpus_own = 4e6, for_each_worker = 0.5e6;
    size_t stack = 0;
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &stack);
    pthread_attr_destroy(&defaults);
    return bte_require_memory(starpus_own + n_workers * ((double)stack + for_each_worker),
                              "the workers' threads", err);
}

/* Idle CPU workers would spin, which slows the threads that submit tasks and drive GPUs by half. They nap
 * instead, for a small part of the time that they have been idle. */
static unsigned nap_when_idle(void *unused)
{
    const double shortest = 5e-6, longest = 5e-3, gap_of_a_task = 20e-6;
    static _Thread_local double idle_since, last_call;
    (void)unused;
    const double now = bte_now();
    if (now - last_call > gap_of_a_task)
        idle_since = now;
    const double nap = fmin((now - idle_since) / 32, longest);
    if (nap < shortest)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * nap)}, NULL);
    last_call = bte_now();
    return 1;
}

/* StarPU keeps its hooks from one start to the next, and would call each copy. */
void bte_let_workers_nap(void)
{
    static bool registered;
    if (!registered && !bte_is_simulated)
        registered = starpu_idle_hook_register(nap_when_idle, NULL) >= 0;
}

void bte_choose_first_gpu(void)
{
    if (starpu_cuda_worker_get_count() > 0 && !bte_is_simulated)
        bte_choose_gpu(starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0)));
}

static void choose_first_gpu(void *unused)
{
    (void)unused;
    bte_choose_first_gpu();
}

void bte_lead_workers_to_gpu(void)
{
    if (starpu_cuda_worker_get_count() > 0 && !bte_is_simulated)
        starpu_execute_on_each_worker(choose_first_gpu, NULL, STARPU_CPU);
}

static cpu_set_t callers_processors;
static void *callers_cuda_context;

/* Linux tends to wake a thread on the core of the one that woke it. Behind a GPU's driver, which never rests,
 * the submitting thread would then wait a time slice for each task. */
static void avoid_gpu_drivers(void)
{
    cpu_set_t others = callers_processors;
#ifdef STARPU_HAVE_HWLOC /* which a build for SimGrid lacks */
    for (int gpu = 0; !bte_is_simulated && gpu < (int)starpu_cuda_worker_get_count(); gpu++) {
        hwloc_cpuset_t taken =
            starpu_worker_get_hwloc_cpuset(starpu_worker_get_by_type(STARPU_CUDA_WORKER, gpu));
        if (hwloc_bitmap_weight(taken) == 1)
            CPU_CLR(hwloc_bitmap_first(taken), &others);
        hwloc_bitmap_free(taken);
    }
#endif
    sched_setaffinity(0, sizeof others, &others); /* which refuses an empty set */
}

void bte_borrow_thread(void)
{
    sched_getaffinity(0, sizeof callers_processors, &callers_processors);
    callers_cuda_context = bte_cuda_context();
    avoid_gpu_drivers();
    bte_choose_first_gpu();
}

void bte_return_thread(void)
{
    sched_setaffinity(0, sizeof callers_processors, &callers_processors);
    bte_restore_cuda_context(callers_cuda_context);
}
