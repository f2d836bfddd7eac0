/* Data that tasks use. StarPU moves it to whichever worker needs it. */
#ifndef BTE_TASKS_RUNTIME_BUFFER_H
#define BTE_TASKS_RUNTIME_BUFFER_H

#include <stddef.h>

#include "base/error.h"

struct bte_buffer;

/* Room for doubles. On a rank with GPUs it takes memory only where and when a task first writes it. */
int bte_buffer_create(size_t count, struct bte_buffer **buffer, struct bte_error *err);

/* The same for each worker, to be used as STARPU_SCRATCH. */
int bte_scratch_create(size_t count, struct bte_buffer **buffer, struct bte_error *err);

/* Borrows host memory. What tasks write to it may stay on a GPU until it is brought home. */
int bte_buffer_borrow(const void *data, size_t bytes, struct bte_buffer **buffer, struct bte_error *err);

/* Waits for the tasks that write it, and updates the host memory that it borrows. */
void bte_buffer_bring_home(struct bte_buffer *buffer);

/* From the first call to the second, the caller fills the buffer on the first GPU, at the address returned.
 * There must be room for it there. */
void *bte_buffer_open_on_gpu(struct bte_buffer *buffer);
void bte_buffer_close_on_gpu(struct bte_buffer *buffer);

/* Waits for the tasks that write it, and moves nothing. */
void bte_buffer_await(struct bte_buffer *buffer);

/* Has it copied to the host once it is written. Returns at once. */
void bte_buffer_send_home(struct bte_buffer *buffer);

/* Waits for the tasks that use it. Accepts NULL. */
void bte_buffer_destroy(struct bte_buffer *buffer);
void bte_buffers_destroy(struct bte_buffer *const buffers[], int count);

/* Waits for the tasks that write it, and copies out some of its doubles. */
void bte_buffer_read(struct bte_buffer *buffer, size_t first, size_t count, double *values);

double bte_buffer_bytes(struct bte_buffer *buffer);

#endif
