/* Usage: cuda_host GPU N_WORKERS CASE
 *
 * A program that holds memory on a GPU while StarBTE solves with that many GPU workers. Fails unless it still
 * has its memory and its current GPU afterwards. */
#include <cuda_runtime_api.h>
#include <stdlib.h>

#include "solver/starbte.h"

static int own_gpu;
static double *on_gpu;
static const double treasure = 42;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "cuda_host: %s\n", what);
    exit(EXIT_FAILURE);
}

static void check_gpu(void)
{
    int gpu = -1;
    double found = 0;
    require(cudaGetDevice(&gpu) == cudaSuccess && gpu == own_gpu, "the current GPU has changed");
    cudaMemcpy(&found, on_gpu, sizeof found, cudaMemcpyDeviceToHost);
    require(found == treasure, "the memory is lost");
}

int main(int argc, char **argv)
{
    require(argc == 4, "three arguments are needed");
    own_gpu = (int)strtol(argv[1], NULL, 10);
    cudaSetDevice(own_gpu);
    cudaMalloc((void **)&on_gpu, sizeof treasure);
    cudaMemcpy(on_gpu, &treasure, sizeof treasure, cudaMemcpyHostToDevice);
    check_gpu();

    struct starbte_options options = starbte_default_options();
    options.cpus = 1;
    options.gpus = (int)strtol(argv[2], NULL, 10);
    struct starbte_error error;
    struct starbte_context *context;
    struct starbte_model *model;
    struct starbte_result *result;
    require(starbte_context_create(&options, &context, &error) == STARBTE_OK, error.message);
    require(starbte_model_load(context, argv[3], NULL, 0, &model, &error) == STARBTE_OK, error.message);
    require(starbte_solve(model, &result, &error) == STARBTE_OK, error.message);
    check_gpu();
    starbte_result_destroy(result);
    starbte_model_destroy(model);
    starbte_context_destroy(context);
    check_gpu();
    cudaFree(on_gpu);
    return EXIT_SUCCESS;
}
