/* Set-up work as CPU tasks. */
#include <starpu.h>
#include <stdatomic.h>
#include <string.h>

#include "base/memory.h"
#include "tasks/runtime/runtime.h"

struct loop {
    bte_loop_body *body;
    void *context;
    int count;
    atomic_int next, status;
    struct bte_error *err; /* written by the first to fail */
};

static void take_turns(void *buffers[], void *cl_arg)
{
    (void)buffers;
    struct loop *loop = cl_arg;
    const int turn = loop->count / 1024 + 1; /* long enough that workers seldom meet at the counter */
    for (int first; loop->status == BTE_OK && (first = atomic_fetch_add(&loop->next, turn)) < loop->count;) {
        struct bte_error err;
        int status = BTE_OK, none = BTE_OK;
        for (int index = first; status == BTE_OK && index < BTE_MIN(first + turn, loop->count); index++)
            status = loop->body(loop->context, index, &err);
        if (status != BTE_OK && atomic_compare_exchange_strong(&loop->status, &none, status))
            *loop->err = err;
    }
}

/* It runs in a simulation too, since its results shape the task graph. */
static struct starpu_codelet setup_codelet = {
    .name = "setup", .cpu_funcs = {take_turns}, .flags = STARPU_CODELET_SIMGRID_EXECUTE};

int bte_parallel_for(bte_loop_body *body, void *context, int count, struct bte_error *err)
{
    struct loop loop = {.body = body, .context = context, .count = count, .err = err};
    for (int cpu = 0; cpu < BTE_MIN(count, (int)starpu_cpu_worker_get_count()); cpu++)
        (void)starpu_task_insert(&setup_codelet, STARPU_CL_ARGS_NFREE, &loop, sizeof loop,
                                 STARPU_EXECUTE_ON_WORKER, starpu_worker_get_by_type(STARPU_CPU_WORKER, cpu),
                                 0);
    starpu_task_wait_for_all();
    take_turns(NULL, &loop); /* whatever no worker took: all of it, on a rank with GPU workers alone */
    return loop.status;
}
