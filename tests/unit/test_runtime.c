/* A start of the workers leaves no trace in the process or on the machine. */
#include <starpu.h>

#include "tasks/runtime/buses.h"
#include "tasks/runtime/runtime.h"
#include "tests/unit/support.h"

static void start(struct bte_runtime *runtime, struct bte_ranks *ranks, int n_cpus)
{
    const struct bte_runtime_request request = {.n_cpus = n_cpus, .exchange = BTE_BEST_EXCHANGE};
    assert_ok(bte_runtime_start(runtime, ranks, &request, &err));
}

static void assert_environment_is_the_users(void)
{
    static const char *const unset[] = {"OMPI_MCA_btl", "STARPU_SILENT", "STARPU_PERF_MODEL_PATH",
                                        "HWLOC_COMPONENTS"};
    for (int v = 0; v < BTE_COUNT(unset); v++)
        assert_null(getenv(unset[v]));
    assert_string_equal(getenv("STARPU_HOSTNAME"), "mine");
    assert_string_equal(getenv("STARPU_OPENCL_ON_CPUS"), "1");
}

/* StarPU tells which files it has read. Had it measured the buses, it would have written a platform. */
static void starpu_takes_the_buses_as_described(void **state)
{
    (void)state;
    struct bte_ranks *ranks = NULL;
    struct bte_placement placement;
    struct bte_buses buses = {0};
    struct starpu_conf conf;
    BTE_SCOPED_ENVIRONMENT environment = {0};
    assert_ok(bte_ranks_create(NULL, &ranks, &err));
    assert_ok(bte_place_rank(ranks, true, &placement, &err));
    assert_ok(bte_describe_buses(&buses, &placement, &environment, &err));
    starpu_conf_init(&conf);
    conf.ncpus = 1;
    conf.ncuda = placement.n_gpus;
    conf.nopencl = 0;
    assert_int_equal(starpu_init(&conf), 0);
    for (unsigned from = 0; from < starpu_memory_nodes_get_count(); from++)
        for (unsigned to = 0; to < starpu_memory_nodes_get_count(); to++)
            assert_near(starpu_transfer_bandwidth(from, to), from == to ? 0 : 25000, 0);

    BTE_SCOPED char *path = NULL, *folder = strdup(buses.folder);
    char listed[2048] = "";
    FILE *list = fmemopen(listed, sizeof listed, "w");
    starpu_bus_print_filenames(list);
    fclose(list);
    assert_non_null(strstr(listed, folder));
    assert_ok(bte_format(&path, &err, "%s/bus/%s.platform.xml", folder, buses.host));
    FILE *platform = fopen(path, "r");
    assert_int_equal(fgetc(platform), EOF);
    fclose(platform);

    bte_remove_buses(&buses);
    assert_int_equal(access(folder, F_OK), -1);
    starpu_shutdown();
    bte_ranks_destroy(ranks);
}

static void the_environment_stays_the_users(void **state)
{
    (void)state;
    struct bte_ranks *ranks = NULL;
    assert_ok(bte_ranks_create(NULL, &ranks, &err));
    for (int n_cpus = 1; n_cpus <= 2; n_cpus++) {
        struct bte_runtime runtime;
        start(&runtime, ranks, n_cpus);
        assert_environment_is_the_users();
        bte_runtime_stop(&runtime);
        assert_environment_is_the_users();
    }
    bte_ranks_destroy(ranks);
}

static void a_second_runtime_is_refused_and_the_first_runs_on(void **state)
{
    (void)state;
    struct bte_ranks *ranks = NULL;
    struct bte_runtime first, second;
    assert_ok(bte_ranks_create(NULL, &ranks, &err));
    start(&first, ranks, 1);
    assert_int_equal(bte_runtime_start(&second, ranks, &(struct bte_runtime_request){.n_cpus = 1}, &err),
                     BTE_FAILED);
    assert_true(starpu_is_initialized());
    bte_runtime_stop(&first);
    bte_ranks_destroy(ranks);
}

int main(void)
{
    unsetenv("OMPI_MCA_btl");
    unsetenv("STARPU_SILENT");
    unsetenv("HWLOC_COMPONENTS");
    unsetenv("STARPU_PERF_MODEL_PATH");
    setenv("STARPU_HOSTNAME", "mine", true);
    setenv("STARPU_OPENCL_ON_CPUS", "1", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starpu_takes_the_buses_as_described),
        cmocka_unit_test(the_environment_stays_the_users),
        cmocka_unit_test(a_second_runtime_is_refused_and_the_first_runs_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
