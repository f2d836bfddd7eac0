#include "tasks/runtime/submit.h"

#include <string.h>

#include "base/memory.h"

enum { URGENT_PRIORITY = STARPU_DEFAULT_PRIO + 1 };

static unsigned long long worker_kinds(enum bte_where where)
{
    if (where == BTE_ON_CPUS || starpu_cuda_worker_get_count() == 0)
        return STARPU_CPU;
    return where == BTE_ANYWHERE ? STARPU_CPU | STARPU_CUDA : STARPU_CUDA;
}

/* Other policies know no homes, and would move a part's buffers from GPU to GPU. */
static int pinned_worker(const struct bte_task *task)
{
    const int any = -1, n_gpus = (int)starpu_cuda_worker_get_count();
    if (task->where != BTE_PINNED && (task->where != BTE_AT_HOME || n_gpus < 2))
        return any;
    return n_gpus > 0 ? starpu_worker_get_by_type(STARPU_CUDA_WORKER, task->home)
                      : starpu_worker_get_by_type(STARPU_CPU_WORKER, 0);
}

static int insert(const struct bte_task *task, int priority, struct bte_error *err)
{
    struct bte_record *record;
    char *arguments;
    BTE_TRY(bte_record_task(task, &record, err));
    BTE_ALLOCATE(arguments, task->argument_size, err);
    memcpy(arguments, task->arguments, task->argument_size);

    /* clang-format off */
    struct starpu_task *built = starpu_task_build(task->codelet,
        STARPU_NAME, task->codelet->name,
        STARPU_DATA_MODE_ARRAY, task->buffers, task->n_buffers,
        STARPU_CL_ARGS, arguments, task->argument_size,
        STARPU_EXECUTE_WHERE, worker_kinds(task->where),
        STARPU_EXECUTE_ON_WORKER, pinned_worker(task),
        STARPU_PRIORITY, priority,
        STARPU_TAG_ONLY, (starpu_tag_t)task->home,
        STARPU_CALLBACK_WITH_ARG_NFREE, record ? bte_complete_record : NULL, record,
        0);
    /* clang-format on */
    const int code = starpu_task_submit(built);
    return code ? BTE_FAIL(err, "cannot submit a %s task: %s", task->codelet->name, strerror(-code)) : BTE_OK;
}

int bte_submit(const struct bte_task *task, struct bte_error *err)
{
    return insert(task, URGENT_PRIORITY, err);
}

int bte_submit_tile(const struct bte_task *task, struct bte_error *err)
{
    return insert(task, STARPU_DEFAULT_PRIO, err);
}

void bte_send_ahead(struct bte_buffer *buffer, int gpu, bool waits)
{
    const int worker = starpu_worker_get_by_type(STARPU_CUDA_WORKER, gpu);
    starpu_data_prefetch_on_node((starpu_data_handle_t)buffer, starpu_worker_get_memory_node(worker), !waits);
}

int bte_check_gpu_room(const struct bte_runtime *runtime, struct bte_buffer *const buffers[], int n_buffers,
                       size_t more_doubles, const char *task, struct bte_error *err)
{
    double bytes = (double)more_doubles * sizeof(double);
    for (int b = 0; b < n_buffers; b++)
        bytes += bte_buffer_bytes(buffers[b]);
    if (bytes > runtime->gpu_memory)
        return BTE_REJECT(err, BTE_NOWHERE, "%s needs %.3g GB, but the GPU offers %.3g GB", task,
                          1e-9 * bytes, 1e-9 * runtime->gpu_memory);
    return BTE_OK;
}
