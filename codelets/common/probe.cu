#include "codelets/common/probe.h"

/* It is compiled for the same GPUs as every other kernel. */
static __global__ void probe()
{
}

cudaError_t bte_probe_kernels(void)
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, probe);
}
