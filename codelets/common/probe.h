/* Whether this build's kernels can run on a GPU. */
#ifndef BTE_CODELETS_COMMON_PROBE_H
#define BTE_CODELETS_COMMON_PROBE_H

#include <cuda_runtime_api.h>

#include "codelets/common/portable.h"

/* Loads a kernel on the calling thread's GPU, without running it. */
BTE_EXTERN cudaError_t bte_probe_kernels(void);

#endif
