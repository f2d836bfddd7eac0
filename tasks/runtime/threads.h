/* Keeps the workers and the thread that submits their tasks out of each other's way. StarPU must be running.
 */
#ifndef BTE_TASKS_THREADS_H
#define BTE_TASKS_THREADS_H

void bte_let_workers_nap(void);

/* For the calling thread, from the first call to the second. */
void bte_avoid_gpu_drivers(void);
void bte_restore_affinity(void);

#endif
