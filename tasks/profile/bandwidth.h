/* The memory bandwidth that tasks can reach. */
#ifndef BTE_TASKS_PROFILE_BANDWIDTH_H
#define BTE_TASKS_PROFILE_BANDWIDTH_H

#include "tasks/runtime/runtime.h"

/* Bytes read and written by y += a x, on a GPU if the rank has one and otherwise on all its CPU workers:
 * the best of several rounds. The workers must be awake. */
int bte_measure_bandwidth(const struct bte_runtime *runtime, double *bytes_per_second, struct bte_error *err);

#endif
