/* A team is the threads that work on one packet or system, and wait for each other: a single thread on a CPU,
 * and a block or a cluster of blocks on a GPU. */
#ifndef BTE_CODELETS_COMMON_TEAM_H
#define BTE_CODELETS_COMMON_TEAM_H

#include "codelets/common/codelet.h"

#ifdef __CUDACC__

#include <cooperative_groups.h>

enum { BTE_MAX_TEAM_BLOCKS = 16 };

/* The grid is [team][block of the team]. */
BTE_KERNEL int bte_team(void)
{
    return blockIdx.y + gridDim.y * blockIdx.z;
}

BTE_KERNEL int bte_team_member(void)
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

BTE_KERNEL int bte_team_size(void)
{
    return gridDim.x * blockDim.x;
}

BTE_KERNEL void bte_team_wait(void)
{
#if __CUDA_ARCH__ >= 900
    if (gridDim.x > 1)
        return cooperative_groups::this_cluster().sync();
#endif
    __syncthreads();
}

/* The same variable of shared memory in another of the team's blocks. */
template <class T> BTE_KERNEL const T *bte_in_block(const T *shared, int block)
{
#if __CUDA_ARCH__ >= 900
    if (gridDim.x > 1)
        return cooperative_groups::this_cluster().map_shared_rank(shared, block);
#endif
    return shared;
}

static inline int bte_n_multiprocessors(void)
{
    return starpu_cuda_get_device_properties(starpu_worker_get_id())->multiProcessorCount;
}

static inline bool bte_has_clusters(void)
{
    return starpu_cuda_get_device_properties(starpu_worker_get_id())->major >= 9;
}

static inline size_t bte_most_shared_memory(void)
{
    return starpu_cuda_get_device_properties(starpu_worker_get_id())->sharedMemPerBlockOptin;
}

/* The fewest blocks, as a power of two, that have `wanted` threads between them. */
static inline int bte_blocks_for(int wanted, int block_threads)
{
    int blocks = 1;
    while (blocks < BTE_MAX_TEAM_BLOCKS && blocks * block_threads < wanted)
        blocks *= 2;
    return blocks;
}

struct bte_teams {
    int count, blocks, block_threads;
    int at_once;         /* teams get fewer blocks until this many fit the GPU */
    size_t shared_bytes; /* of each block, beyond what the kernel declares */
};

/* The kernel must return at once in a team from `count` on, which only rounds up the grid. */
template <class... Parameters, class... Arguments>
void bte_launch_teams(void (*kernel)(Parameters...), bte_teams teams, const Arguments &...arguments)
{
    const unsigned most_rows = 65535, layers = (teams.count - 1) / most_rows + 1;
    cudaLaunchAttribute cluster = {.id = cudaLaunchAttributeClusterDimension};
    cudaLaunchConfig_t launch = {.gridDim = {1, (teams.count - 1) / layers + 1, layers},
                                 .blockDim = dim3(teams.block_threads),
                                 .dynamicSmemBytes = teams.shared_bytes,
                                 .stream = starpu_cuda_get_local_stream(),
                                 .attrs = &cluster,
                                 .numAttrs = 1};
    if (teams.shared_bytes > 0)
        bte_check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            (int)teams.shared_bytes));
    int blocks = teams.blocks;
    while (blocks > 1 && blocks * teams.at_once > bte_n_multiprocessors())
        blocks /= 2;

    /* Clusters need code that was compiled for them, and a GPU has room for fewer than its size suggests. */
    cudaFuncAttributes compiled;
    if (blocks > 1 && (cudaFuncGetAttributes(&compiled, kernel) != cudaSuccess || compiled.ptxVersion < 90))
        blocks = 1;
    if (blocks > 1)
        bte_check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, true));
    for (int room = 0; blocks > 1; blocks /= 2) {
        launch.gridDim.x = blocks;
        cluster.val.clusterDim = {(unsigned)blocks, 1, 1};
        bte_check_cuda(cudaOccupancyMaxActiveClusters(&room, kernel, &launch));
        if (room >= teams.at_once)
            break;
    }
    launch.gridDim.x = blocks;
    launch.numAttrs = blocks > 1;
    bte_check_cuda(cudaLaunchKernelEx(&launch, kernel, arguments...));
}

#else

BTE_KERNEL int bte_team_member(void)
{
    return 0;
}

BTE_KERNEL int bte_team_size(void)
{
    return 1;
}

BTE_KERNEL void bte_team_wait(void)
{
}

#endif

#define BTE_FOR_MY_SHARE(i, count)                                                                           \
    for (int32_t i = bte_team_member(); i < (count); i += bte_team_size()) // NOLINT(*-macro-parentheses)

#endif
