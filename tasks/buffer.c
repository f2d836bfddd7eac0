#include "tasks/buffer.h"

#include <starpu.h>
#include <string.h>

#include "base/memory.h"
#include "tasks/runtime/simulation.h"

enum { NO_HOME = -1 };

static int register_vector(int home, const void *data, size_t count, size_t element_size,
                           struct bte_buffer **buffer, struct bte_error *err)
{
    if (count > UINT32_MAX)
        return BTE_REJECT(err, BTE_NOWHERE,
                          "an array of %.3g GB is more than StarPU can index; use a smaller tile or case",
                          1e-9 * (double)(count * element_size));
    starpu_data_handle_t handle;
    starpu_vector_data_register(&handle, home, (uintptr_t)data, (uint32_t)BTE_MAX(count, 1), element_size);
    *buffer = (struct bte_buffer *)handle;
    return BTE_OK;
}

int bte_buffer_create(size_t count, struct bte_buffer **buffer, struct bte_error *err)
{
    return register_vector(NO_HOME, NULL, count, sizeof(double), buffer, err);
}

int bte_buffer_borrow(const void *data, size_t bytes, struct bte_buffer **buffer, struct bte_error *err)
{
    const size_t element_size = BTE_MIN(bytes & -bytes, 16); /* StarPU counts elements in 32 bits */
    return register_vector(STARPU_MAIN_RAM, data, bytes / element_size, element_size, buffer, err);
}

void bte_buffer_bring_home(struct bte_buffer *buffer)
{
    starpu_data_acquire((starpu_data_handle_t)buffer, STARPU_R);
    starpu_data_release((starpu_data_handle_t)buffer);
}

void bte_buffer_destroy(struct bte_buffer *buffer)
{
    if (buffer)
        starpu_data_unregister_no_coherency((starpu_data_handle_t)buffer);
}

void bte_buffer_read(struct bte_buffer *buffer, size_t first, size_t count, double *values)
{
    starpu_data_handle_t handle = (starpu_data_handle_t)buffer;
    starpu_data_acquire_on_node(handle, STARPU_MAIN_RAM, STARPU_R);
    if (bte_is_simulated) /* no kernel has written it */
        memset(values, 0, count * sizeof *values);
    else
        memcpy(values, (const double *)starpu_data_handle_to_pointer(handle, STARPU_MAIN_RAM) + first,
               count * sizeof *values);
    starpu_data_release_on_node(handle, STARPU_MAIN_RAM);
}
