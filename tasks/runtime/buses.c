#include "tasks/runtime/buses.h"

#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <starpu.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/memory.h"

/* As StarPU counts it, which includes the devices that it is told not to use. */
struct hardware {
    int n_cores, n_numa_nodes, n_cuda, n_opencl;
};

/* These two ask the libraries that StarPU links, and StarBTE itself may not. */
static int count_cuda_devices(void)
{
    int count = 0;
#ifdef STARPU_USE_CUDA
    __typeof__(cudaGetDeviceCount) *get_count;
    *(void **)&get_count = dlsym(RTLD_DEFAULT, "cudaGetDeviceCount");
    if (!get_count || get_count(&count) != cudaSuccess)
        return 0;
#endif
    return BTE_MIN(count, STARPU_MAXCUDADEVS);
}

static int count_opencl_devices(void)
{
    int count = 0;
#ifdef STARPU_USE_OPENCL
    __typeof__(clGetPlatformIDs) *get_platforms;
    __typeof__(clGetDeviceIDs) *get_devices;
    *(void **)&get_platforms = dlsym(RTLD_DEFAULT, "clGetPlatformIDs");
    *(void **)&get_devices = dlsym(RTLD_DEFAULT, "clGetDeviceIDs");
    cl_platform_id platforms[4]; /* StarPU looks no further */
    cl_uint n_platforms, n_devices;
    if (!get_platforms || get_platforms(BTE_COUNT(platforms), platforms, &n_platforms) != CL_SUCCESS)
        return 0;
    for (int p = 0; p < BTE_MIN((int)n_platforms, BTE_COUNT(platforms)); p++)
        if (get_devices(platforms[p], CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR, 0, NULL, &n_devices) ==
            CL_SUCCESS)
            count += (int)n_devices;
#endif
    return BTE_MIN(count, STARPU_MAXOPENCLDEVS);
}

static void write_counts(FILE *file, const struct hardware *hardware)
{
    const int counts[STARPU_NRAM] = {[STARPU_CPU_RAM] = hardware->n_numa_nodes,
                                     [STARPU_CUDA_RAM] = hardware->n_cuda,
                                     [STARPU_OPENCL_RAM] = hardware->n_opencl};
    fprintf(file, "%d\n", hardware->n_cores);
    for (int kind = STARPU_CPU_RAM; kind < STARPU_NRAM; kind++)
        fprintf(file, "%d\n", counts[kind]);
}

/* The placement binds the workers, so StarPU need not know which cores are near a GPU. */
static void write_no_affinities(FILE *file, const struct hardware *hardware)
{
    (void)hardware;
    fputs("# GPU\tNUMA0\n", file);
}

/* From each memory to each other one. StarPU drops the last row and column that it reads. */
static void write_table(FILE *file, const struct hardware *hardware, int value)
{
    const int n = BTE_MIN(hardware->n_numa_nodes + hardware->n_cuda, STARPU_MAXNODES);
    for (int from = 0; from <= n; from++) {
        for (int to = 0; from < n && to < n; to++)
            fprintf(file, "%d\t", from == to ? 0 : value);
        fputs("NaN\n", file);
    }
}

/* Those of PCIe 4. */
static void write_latencies(FILE *file, const struct hardware *hardware)
{
    write_table(file, hardware, 10); /* us */
}

static void write_bandwidths(FILE *file, const struct hardware *hardware)
{
    write_table(file, hardware, 25000); /* MB/s */
}

static const struct bus_file {
    const char *suffix;
    void (*write)(FILE *file, const struct hardware *hardware); /* NULL if it need only exist */
} bus_files[] = {{"config", write_counts},     {"affinity", write_no_affinities},
                 {"latency", write_latencies}, {"bandwidth", write_bandwidths},
                 {"platform.xml", NULL},       {"platform.v4.xml", NULL}};

static bool write_files(const struct bte_buses *buses, const struct hardware *hardware)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bus", buses->folder);
    if (!bte_make_folder(path))
        return false;
    for (const struct bus_file *kind = bus_files; kind < bus_files + BTE_COUNT(bus_files); kind++) {
        snprintf(path, sizeof path, "%s/bus/%s.%s", buses->folder, buses->host, kind->suffix);
        FILE *file = fopen(path, "w");
        if (!file)
            return false;
        if (kind->write)
            kind->write(file, hardware);
        const bool written = !ferror(file);
        if (fclose(file) != 0 || !written)
            return false;
    }
    return true;
}

/* StarPU looks in its home first, where other programs may have left files under the machine's true name. */
static void name_host(char *name, size_t size)
{
    char machine[HOST_NAME_MAX + 1] = "";
    gethostname(machine, HOST_NAME_MAX);
    const char *chosen = getenv("STARPU_HOSTNAME"), *host = chosen && *chosen ? chosen : machine;
    snprintf(name, size, "%.*s-starbte", (int)BTE_MIN(strcspn(host, "./"), 48), host);
}

int bte_describe_buses(struct bte_buses *buses, const struct bte_placement *placement,
                       struct bte_environment *environment, struct bte_error *err)
{
    static const char *const would_mislead[] = {"STARPU_MPI_HOSTNAMES", "STARPU_HWLOC_INPUT",
                                                "STARPU_OPENCL_ON_CPUS", "STARPU_OPENCL_ONLY_ON_CPUS"};
    const struct hardware hardware = {placement->n_node_cores,
                                      BTE_MIN(placement->n_numa_nodes, STARPU_MAXNUMANODES),
                                      count_cuda_devices(), count_opencl_devices()};
    name_host(buses->host, sizeof buses->host);
    const char *place =
        access("/dev/shm", W_OK) == 0 ? "/dev/shm" : bte_temporary_folder(); /* the node's own */
    BTE_SCOPED char *folder = NULL;
    BTE_TRY(bte_format(&folder, err, "%s/starbte-XXXXXX", place));
    if (mkdtemp(folder))
        BTE_SWAP(buses->folder, folder);
    if (!buses->folder || !write_files(buses, &hardware))
        return BTE_FAIL(err, "cannot write StarPU's files in %s: %s", place, strerror(errno));

    BTE_SCOPED char *path = NULL;
    const char *more = getenv("STARPU_PERF_MODEL_PATH");
    BTE_TRY(bte_format(&path, err, "%s%s%s", buses->folder, more ? ":" : "", more ? more : ""));
    bte_set_variable(environment, "STARPU_PERF_MODEL_PATH", path);
    bte_set_variable(environment, "STARPU_HOSTNAME", buses->host);
    for (int v = 0; v < BTE_COUNT(would_mislead); v++)
        bte_set_variable(environment, would_mislead[v], NULL);
    return BTE_OK;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void bte_remove_buses(struct bte_buses *buses)
{
    if (buses->folder)
        nftw(buses->folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
    free(buses->folder);
    buses->folder = NULL;
}
