#include "tasks/runtime/buffer.h"

#include <starpu.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "tasks/runtime/simulation.h"

enum { NO_HOME = -1, HANDLE_BYTES = 1 << 16 };

static int register_vector(int home, const void *data, size_t count, size_t element_size,
                           struct bte_buffer **buffer, struct bte_error *err)
{
    if (count > UINT32_MAX)
        return BTE_REJECT(err, BTE_NOWHERE,
                          "an array of %.3g GB is more than StarPU can index; use a smaller tile or case",
                          1e-9 * (double)(count * element_size));
    BTE_TRY(bte_require_memory(HANDLE_BYTES, "StarPU", err));
    starpu_data_handle_t handle;
    starpu_vector_data_register(&handle, home, (uintptr_t)data, (uint32_t)BTE_MAX(count, 1), element_size);
    *buffer = (struct bte_buffer *)handle;
    return BTE_OK;
}

/* StarPU would allocate a buffer when a task needs it, and try for ever if it cannot. So it is made to
 * allocate now, when there is known to be room. The pages stay untouched until a worker writes them. */
static bool lives_on_host(void)
{
    return starpu_cuda_worker_get_count() == 0 && !bte_is_simulated;
}

int bte_buffer_create(size_t count, struct bte_buffer **buffer, struct bte_error *err)
{
    if (lives_on_host())
        BTE_TRY(bte_require_memory((double)count * sizeof(double), "a field", err));
    BTE_TRY(register_vector(NO_HOME, NULL, count, sizeof(double), buffer, err));
    if (lives_on_host()) {
        starpu_data_acquire((starpu_data_handle_t)*buffer, STARPU_W);
        starpu_data_release((starpu_data_handle_t)*buffer);
    }
    return BTE_OK;
}

static void do_nothing(void *buffers[], void *cl_arg)
{
    (void)buffers, (void)cl_arg;
}

static struct starpu_codelet allocation_codelet = {
    .name = "setup", .cpu_funcs = {do_nothing}, .nbuffers = 1, .modes = {STARPU_SCRATCH}};

int bte_scratch_create(size_t count, struct bte_buffer **buffer, struct bte_error *err)
{
    const int n_copies = lives_on_host() ? (int)starpu_cpu_worker_get_count() : 0;
    BTE_TRY(bte_require_memory(n_copies * (double)count * sizeof(double), "the workers' scratch", err));
    BTE_TRY(register_vector(NO_HOME, NULL, count, sizeof(double), buffer, err));
    for (int cpu = 0; cpu < n_copies; cpu++)
        (void)starpu_task_insert(&allocation_codelet, STARPU_SCRATCH, (starpu_data_handle_t)*buffer,
                                 STARPU_EXECUTE_ON_WORKER, starpu_worker_get_by_type(STARPU_CPU_WORKER, cpu),
                                 0);
    if (n_copies > 0)
        starpu_task_wait_for_all();
    return BTE_OK;
}

int bte_buffer_borrow(const void *data, size_t bytes, struct bte_buffer **buffer, struct bte_error *err)
{
    const size_t element_size = BTE_MIN(bytes & -bytes, 16); /* StarPU counts elements in 32 bits */
    return register_vector(STARPU_MAIN_RAM, data, bytes / element_size, element_size, buffer, err);
}

double bte_buffer_bytes(struct bte_buffer *buffer)
{
    return (double)starpu_data_get_size((starpu_data_handle_t)buffer);
}

void bte_buffer_bring_home(struct bte_buffer *buffer)
{
    starpu_data_acquire((starpu_data_handle_t)buffer, STARPU_R);
    starpu_data_release((starpu_data_handle_t)buffer);
}

static int first_gpu_node(void)
{
    return (int)starpu_worker_get_memory_node(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0));
}

void *bte_buffer_open_on_gpu(struct bte_buffer *buffer)
{
    starpu_data_acquire_on_node((starpu_data_handle_t)buffer, first_gpu_node(), STARPU_W);
    return starpu_data_handle_to_pointer((starpu_data_handle_t)buffer, first_gpu_node());
}

void bte_buffer_close_on_gpu(struct bte_buffer *buffer)
{
    starpu_data_release_on_node((starpu_data_handle_t)buffer, first_gpu_node());
}

void bte_buffer_await(struct bte_buffer *buffer)
{
    starpu_data_acquire_on_node((starpu_data_handle_t)buffer, STARPU_ACQUIRE_NO_NODE, STARPU_R);
    starpu_data_release_on_node((starpu_data_handle_t)buffer, STARPU_ACQUIRE_NO_NODE);
}

static void release(void *handle)
{
    starpu_data_release(handle);
}

void bte_buffer_send_home(struct bte_buffer *buffer)
{
    starpu_data_acquire_cb((starpu_data_handle_t)buffer, STARPU_R, release, buffer);
}

void bte_buffer_destroy(struct bte_buffer *buffer)
{
    if (buffer)
        starpu_data_unregister_no_coherency((starpu_data_handle_t)buffer);
}

void bte_buffers_destroy(struct bte_buffer *const buffers[], int count)
{
    for (int b = 0; b < count; b++)
        bte_buffer_destroy(buffers[b]);
}

/* The host, or else a GPU that has its values. */
static int find_holder(starpu_data_handle_t handle)
{
    for (unsigned node = 0; !bte_is_simulated && node < starpu_memory_nodes_get_count(); node++)
        if (starpu_data_is_on_node(handle, node))
            return starpu_node_get_kind(node) == STARPU_CUDA_RAM ? (int)node : STARPU_MAIN_RAM;
    return STARPU_MAIN_RAM;
}

/* To bring a buffer to the host, StarPU would copy all of it, into new pages and on one thread. */
void bte_buffer_read(struct bte_buffer *buffer, size_t first, size_t count, double *values)
{
    starpu_data_handle_t handle = (starpu_data_handle_t)buffer;
    bte_buffer_await(buffer);
    const int node = find_holder(handle);
    starpu_data_acquire_on_node(handle, node, STARPU_R);
    const double *from = (const double *)starpu_data_handle_to_pointer(handle, node) + first;
    const size_t size = count * sizeof *values;
    if (node == STARPU_MAIN_RAM) {
        bte_parallel_copy(values, bte_is_simulated ? NULL : from, size); /* no simulated kernel writes */
    } else if (size > 0) {
        bte_parallel_copy(values, NULL, size); /* so that the driver's one thread meets no new page */
        starpu_interface_copy((uintptr_t)from, 0, node, (uintptr_t)values, 0, STARPU_MAIN_RAM, size, NULL);
    }
    starpu_data_release_on_node(handle, node);
}
