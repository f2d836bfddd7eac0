/* Keeps the workers and the thread that submits their tasks out of each other's way, and off other ranks'
 * GPUs. StarPU must be running. */
#ifndef BTE_TASKS_RUNTIME_THREADS_H
#define BTE_TASKS_RUNTIME_THREADS_H

#include "base/error.h"

/* This alone comes before StarPU starts, which aborts if there is no room for its threads. */
int bte_require_threads(int n_workers, struct bte_error *err);

void bte_let_workers_nap(void);

/* On a rank with GPUs, has CUDA calls go to its first: the calling thread's, or those with which the CPU
 * workers pin memory. */
void bte_choose_first_gpu(void);
void bte_lead_workers_to_gpu(void);

/* From the first call to the second, the calling thread keeps off the cores that drive GPUs, and has chosen
 * the first GPU. */
void bte_borrow_thread(void);
void bte_return_thread(void);

#endif
